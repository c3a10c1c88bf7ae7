"""Which sizes an op holds for."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from shapegate.core.expressions import parse, read_expression
from shapegate.core.size_conditions import Condition, check_conditions
from tests.test_expressions import expressions


def judge(*texts, smallest=0):
    conditions = []
    for text in texts:
        left, relation, right = re.split(" (==|>=) ", text)
        sides = read_expression(left, {}), read_expression(right, {})
        conditions.append(Condition(sides[0], relation, sides[1], "size-mismatch", "/x", "claim"))
    return check_conditions(conditions, "upstream", smallest)


@pytest.mark.parametrize(
    "text",
    [
        "a == b",
        "past + seq == total",
        "a + b == a + c",
        "(n + 7)//8 == (n - 1)//8 + 1",
        "n//2 + (n + 1)//2 == n",
        "n % 4 == n - 4*(n//4)",
        "Min(a, b) + Max(a, b) == a + b",
        "Max(1, n) == n",
        "n >= 1",
    ],
)
def test_spellings_and_unrelated_names_raise_nothing(text):
    assert judge(text) == []


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("4*((h - 1)//8) + 4 == (h - 1)//2 + 1", "h % 8 in {0, 7}; fails at h = 57"),
        ("32*(h//32) == h", "h % 32 == 0; fails at h = 56"),
        ("N >= 12", "N >= 12; fails at N = 11"),
        ("batch == 1", "batch == 1; fails at batch = 2"),
        ("n//4 == 25", "100 <= n <= 103; fails at n = 56"),
        ("Min(n, 1000000) == n", "n <= 1000000; fails at n = 1000001"),
        ("n % 100000 == n", "n % 100000 == n; fails at n = 100001"),
        ("past + seq == seq", "past == 0; fails at past = 1, seq = 56"),
        ("n*n == 49", "n*n == 49; fails at n = 8"),
    ],
)
def test_some_sizes_give_a_warning_with_the_rule_and_an_example(text, ending):
    (found,) = judge(text)
    assert (found.rule, found.severity) == ("size-dependent", "warning")
    assert found.message == f"claim: needs {ending}"


@pytest.mark.parametrize(
    "texts",
    [
        ["n + 1 == n"],
        ["2*n == 7"],
        ["2*a == 2*b + 1"],
        ["a + b + 1 == a"],
        ["Min(n, 4) == n + 1"],
        ["n - 5 == 2*n - 7"],
        ["n == 3", "n >= 4"],
        ["a == b", "a == 3", "b == 4"],
        ["a + 1 == b", "b + 1 == a"],
    ],
)
def test_no_size_gives_the_error_of_the_condition(texts):
    (found,) = judge(*texts)
    assert (found.rule, found.severity, found.missed_upstream) == ("size-mismatch", "error", True)


def test_a_dialect_may_forbid_empty_sizes():
    assert [found.severity for found in judge("a + n == n", smallest=1)] == ["error"]


def test_an_unrelated_name_does_not_hide_a_conflict_between_others():
    (found,) = judge("2*(b//2) == a", "b == a")
    assert found.message.endswith("needs b % 2 == 0; fails at b = 57, a = 56")


def test_many_conditions_give_few_findings():
    assert judge(*(f"n{position} == n" for position in range(5000))) == []
    assert len(judge(*(f"n{position} == 4" for position in range(5000)))) == 10


@settings(max_examples=300)
@given(expressions({"n": 0}), expressions({"n": 0}), st.sampled_from(["==", ">="]))
def test_findings_agree_with_trying_each_size(left, right, relation):
    sides = parse(left[0]), parse(right[0])
    assume(sides[0].names or sides[1].names)
    assume(all(side.names or side.constant > 0 for side in sides))

    def outcome(n):
        a, b = (side.evaluate({"n": n}) for side in sides)
        return None if min(a, b, n) < 1 else a == b if relation == "==" else a >= b

    outcomes = set(map(outcome, range(200)))
    found = judge(f"{left[0]} {relation} {right[0]}")
    if not found:
        assert False not in outcomes
    elif found[0].severity == "error":
        assert True not in outcomes
    else:
        assert outcome(int(found[0].message.rpartition(" ")[2])) is False
