import re

import pytest

from tests.cli.running import shapegate
from tests.support import EXAMPLES, ROOT

RECIPES = sorted(path for path in (EXAMPLES / "recipes").iterdir() if ".mlir" not in path.name)


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda path: path.name)
def test_the_page_shows_the_recipe_that_ci_runs(recipe):
    assert recipe.read_text() in page("recipes.md")


def test_every_flag_is_documented():
    flags = set(re.findall(r"--[a-z][a-z-]+", shapegate("check", "--help").stdout)) - {"--help"}
    assert {flag for flag in flags if flag not in page("cli.md")} == set()


def test_the_library_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(re.search(r"```python\n(.*?)```", page("cli.md"), re.DOTALL)[1], {})
    assert "duplicate-index" in capsys.readouterr().out
