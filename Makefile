# Needs only Python 3.11 or newer. Each target installs what it needs from uv.lock into .venv.
PYTHON ?= python3
UV ?= .tools/uv/bin/uv

SYNC = $(UV) sync --frozen --inexact
PRIVATE_UV = $(filter .tools/%,$(UV))

.PHONY: help install develop serve test lint

help:
	@echo "make serve    start the service on http://127.0.0.1:8000 (ARGS='--port 9000')"
	@echo "make test     run the tests (ARGS='tests/cli -x')"
	@echo "make lint     run ruff, mypy and import-linter"
	@echo "make install  install the command as .venv/bin/shapegate"

install: $(PRIVATE_UV)
	$(SYNC) --no-dev

develop: $(PRIVATE_UV)
	$(SYNC)

serve: install
	@exec .venv/bin/shapegate serve $(ARGS)

test: develop
	.venv/bin/python -m pytest $(ARGS)

lint: develop
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

.tools/uv/bin/uv: .ci/install_uv.py
	$(PYTHON) $< .tools/uv
