"""Real exporter output against its expected findings."""

import json
import re
import subprocess

import pytest

import shapegate
from tests.support import ROOT, SHARED, require_tool

FOLDER = SHARED / "cases/exports" if SHARED else ROOT / "tests/cases/exports"
EXPECTED = {
    name: entry
    for name, entry in json.loads((FOLDER / "expected.json").read_text()).items()
    if name.endswith(".mlir")
}
NAMED_KINDS = {"duplicate-index", "index-out-of-range", "unsorted-indices", "unsupported-op"}


def findings(report):
    def kinds(severity):
        rules = {d.rule for op in report.ops for d in op.diagnostics if d.severity == severity}
        return sorted({rule if rule in NAMED_KINDS else "shape" for rule in rules})

    return {
        "ops": report.summary.ops - report.summary.unchecked,
        "fixed": sum(op.indices in ("checked", "unresolved") for op in report.ops),
        "errors": kinds("error"),
        "warnings": kinds("warning"),
    }


def expected(name):
    return {key: EXPECTED[name][key] for key in ("ops", "fixed", "errors", "warnings")}


@pytest.mark.parametrize("name", EXPECTED)
def test_findings_are_as_expected(name):
    report = shapegate.check_file(FOLDER / name)
    assert findings(report) == expected(name)
    assert any(op.indices == "unresolved" for op in report.ops) == (".elided" in name)


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " "),
        lambda text: text.replace(", ", ",\n\t").replace(" : ", "  :\n").replace("\n", " // a\n"),
    ],
    ids=["windows", "one-line", "respaced"],
)
def test_layout_does_not_matter(name, saved):
    # Spaces inside strings must stay as they are.
    text = re.sub(
        r'"[^"]*"', lambda string: string[0].replace(" ", "_"), (FOLDER / name).read_text()
    )
    assert findings(shapegate.check_source(saved(text))) == expected(name)


@pytest.mark.parametrize(
    "name", [name for name in EXPECTED if "tosa_" in name and "report" not in name]
)
def test_generic_form_gives_the_same(name):
    command = [require_tool("mlir-opt-22"), "--allow-unregistered-dialect", FOLDER / name]
    flags = ["--mlir-print-op-generic", "--mlir-print-debuginfo"]
    generic = subprocess.run([*command, *flags], capture_output=True, check=True).stdout
    assert findings(shapegate.check_source(generic)) == expected(name)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_file_cut_short_is_refused(name):
    text = (FOLDER / name).read_text()
    body_end = text.partition("{-#")[0].rindex("}")
    for length in range(3, body_end, max(1, body_end // 23)):
        try:
            verdict = shapegate.check_source(text[:length]).verdict
        except shapegate.UnreadableError:
            verdict = "refused"
        assert verdict == "refused", text[:length][-200:]
