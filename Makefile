# Needs only Python 3.11 or newer. Each target installs what it needs from uv.lock into .venv.
NEW_ENOUGH = import sys; assert sys.version_info >= (3, 11); print(sys.executable)
PYTHON ?= $(shell for name in python3 python python3.14 python3.13 python3.12 python3.11; \
	do $$name -c '$(NEW_ENOUGH)' 2>/dev/null && break; done)
FOUND_PYTHON = "$(or $(PYTHON),$(error Python 3.11 or newer is needed: name it with PYTHON=PATH))"
UV ?= .tools/uv/bin/uv

SYNC = $(UV) sync --frozen --inexact --compile-bytecode
# Where PYTHONDONTWRITEBYTECODE is set, every start would compile the sources again.
COMPILE = .venv/bin/python -m compileall -q app schemas

.PHONY: help install develop serve test lint

help:
	@echo "make serve    start the service on http://127.0.0.1:8000 (ARGS='--port 9000')"
	@echo "make test     run the tests (ARGS='tests/cli -x')"
	@echo "make lint     run ruff, mypy and import-linter"
	@echo "make install  install the command as .venv/bin/shapegate"

install: .venv/pyvenv.cfg
	$(SYNC) --no-dev
	$(COMPILE)

develop: .venv/pyvenv.cfg
	$(SYNC)
	$(COMPILE)

serve: install
	@exec .venv/bin/shapegate serve $(ARGS)

test: develop
	.venv/bin/python -m pytest $(ARGS)

lint: develop
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

.venv/pyvenv.cfg: | $(filter .tools/%,$(UV))
	$(UV) venv --quiet --allow-existing --python $(FOUND_PYTHON) .venv

.tools/uv/bin/uv: .ci/install_uv.py
	$(FOUND_PYTHON) $< .tools/uv
