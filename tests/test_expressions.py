"""Sizes as expressions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapegate.core.errors import LimitError, UnreadableError
from shapegate.core.expressions import add_expressions, parse, read_expression
from tests.support import concat

BINARY = {
    "({} + {})": lambda a, b: a + b,
    "({} - {})": lambda a, b: a - b,
    "({}*{})": lambda a, b: a * b,
    "Min({}, {})": min,
    "max({}, {})": max,
}
BY_NUMBER = {
    "({}//{})": lambda a, b: a // b,
    "({} % {})": lambda a, b: a % b,
    "ceiling({}/{})": lambda a, b: -(-a // b),
    "(-{}//{})": lambda a, b: -a // b,
}


@st.composite
def expressions(draw, values, depth=3):
    """The text of an expression, and its value."""
    if depth == 0 or draw(st.integers(0, 4)) == 0:
        return draw(st.sampled_from([*values.items(), ("1", 1), ("2", 2), ("7", 7)]))
    form = draw(st.sampled_from([*BINARY, *BY_NUMBER]))
    left, a = draw(expressions(values, depth - 1))
    numbers = st.sampled_from([2, 3, 4, 8, -2]).map(lambda n: (f"({n})", n))
    right, b = draw(expressions(values, depth - 1) if form in BINARY else numbers)
    return form.format(left, right), (BINARY | BY_NUMBER)[form](a, b)


@given(st.data(), st.integers(0, 99), st.integers(0, 99))
def test_simplifying_and_printing_keep_the_value(data, m, n):
    values = {"m": m, "n": n}
    text, value = data.draw(expressions(values))
    assert read_expression(text, values) == value
    assert parse(read_expression(text, {})).evaluate(values) == value


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("seq+past", "past + seq"),
        ("2*(((height - 1)//8)) + 2", "2*((height - 1)//8) + 2"),
        ("floor(h/2 - 1/2) + 1", "(h - 1)//2 + 1"),
        ("CeilToInt(IntTrueDiv(h, 2))", "(h + 1)//2"),
        ("TruncToInt(2.0*ToFloat(h))", "2*h"),
        ("(h//2)//4", "h//8"),
        ("(n + 1)**2 - n*n", "2*n + 1"),
        ("Min(n, n + 1)", "n"),
        ("1 + batch size", "batch size + 1"),
        ("n - n + 3", 3),
    ],
)
def test_spellings(text, canonical):
    assert read_expression(text, {}) == canonical


@pytest.mark.parametrize(
    "text",
    ["", "n +", "(n", "n)", "2 n", "n/2", "1.5", "n//0", "f(n)", "2**n", "open('x')", "n[0]"],
)
def test_other_text_is_refused(text):
    with pytest.raises(UnreadableError, match="is no size"):
        read_expression(text, {})


@pytest.mark.parametrize(
    "text",
    ["(" * 900 + "n" + ")" * 900, "-" * 999 + "n", "(a+b+c+d)**40", "(9**60)**60", "n+" * 2000],
)
def test_costly_text_is_past_a_limit(text):
    with pytest.raises(LimitError):
        read_expression(text, {})


def test_a_sum_of_many_names_stays_symbolic():
    names = [f"n{position}" for position in range(5000)]
    assert parse(add_expressions([*names, 3, "n0"])).evaluate(dict.fromkeys(names, 1)) == 5004


def test_every_dialect_takes_expressions():
    inputs = [{"shape": [size], "dtype": "f32"} for size in ("seq", "past + 1", "seq")]
    assert concat("tosa.concat", inputs).result.shape == ["past + 2*seq + 1"]
