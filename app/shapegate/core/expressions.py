"""Sizes as text, such as `2*((height - 1)//8) + 2`. The text is parsed as data, never run."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, partial, reduce
from typing import NamedTuple

from shapegate.core.diagnostics import cut
from shapegate.core.errors import LimitError, UnreadableError
from shapegate.core.polynomials import (
    MOST_DEPTH,
    NAME,
    Polynomial,
    Term,
    TooComplexError,
    add,
    call,
    exact_quotient,
    lift,
    variable,
)

MOST_CHARACTERS = 2000
_TOKEN = re.compile(rf"([0-9]{{1,60}}(?:\.[0-9]{{1,20}})?)|({NAME})|`((?>[^`]|``)++)`|(//|\*\*|\S)")
_ONE = lift(1)


class _Ratio(NamedTuple):
    """Exporters divide exactly inside `floor` and `ceiling`."""

    top: Polynomial
    bottom: Polynomial = _ONE

    def whole(self) -> Polynomial:
        quotient = self.top if self.bottom is _ONE else exact_quotient(self.top, self.bottom)
        if quotient is None:
            raise UnreadableError("it may be a fraction: use `//`, floor() or ceiling()")
        return quotient

    def times(self, other: "_Ratio") -> "_Ratio":
        both_whole = self.bottom is _ONE and other.bottom is _ONE
        return _Ratio(self.top * other.top, _ONE if both_whole else self.bottom * other.bottom)

    def over(self, other: "_Ratio") -> "_Ratio":
        if not other.top.terms:
            raise ZeroDivisionError
        return self.times(_Ratio(other.bottom, other.top))

    def plus(self, other: "_Ratio") -> "_Ratio":
        return _Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def negated(self) -> "_Ratio":
        return _Ratio(-self.top, self.bottom)

    def floor(self) -> "_Ratio":
        return _Ratio(self.top // self.bottom)

    def ceiling(self) -> "_Ratio":
        if self.bottom.names or self.bottom.constant < 0:
            return self.negated().floor().negated()
        return _Ratio(self.top + self.bottom - 1, self.bottom).floor()


def _power(base: _Ratio, exponent: _Ratio) -> _Ratio:
    count = exponent.whole()
    if count.names or not 0 <= count.constant < 64:
        raise UnreadableError("an exponent must be a number from 0 to 63")
    return reduce(_Ratio.times, [base] * count.constant, _Ratio(_ONE))


def _apply(function: str, arguments: Sequence[_Ratio]) -> _Ratio:
    """Operators, and the functions that SymPy and PyTorch print."""
    match function.lower(), arguments:
        case "*", [left, right]:
            return left.times(right)
        case "/" | "inttruediv" | "floattruediv", [left, right]:
            return left.over(right)
        case "//" | "floordiv" | "cleandiv", [left, right]:
            return left.over(right).floor()
        case "ceildiv", [left, right]:
            return left.over(right).ceiling()
        case "%" | "mod" | "pythonmod", [left, right]:
            return _Ratio(call("%", left.whole(), right.whole()))
        case "floor" | "floortoint" | "trunctoint", [value]:
            return value.floor()
        case "ceil" | "ceiling" | "ceiltoint", [value]:
            return value.ceiling()
        case "tofloat", [value]:
            return value
        case "min" | "max", [_, _, *_]:
            return _Ratio(reduce(partial(call, function.title()), map(_Ratio.whole, arguments)))
    raise UnreadableError(f"there is no function {cut(function, 40)} of {len(arguments)} arguments")


class _Parser:
    """Recursive descent, with Python's precedence."""

    def __init__(self, text: str) -> None:
        self._tokens: list[tuple[str, str, str, str]] = _TOKEN.findall(text)[::-1]

    def parse(self) -> Polynomial:
        value = self._sum(0)
        if self._tokens:
            raise self._unexpected()
        return value.whole()

    def _take(self, *marks: str) -> str | None:
        return self._tokens.pop()[3] if self._tokens and self._tokens[-1][3] in marks else None

    def _close(self) -> None:
        if not self._take(")"):
            raise self._unexpected()

    def _unexpected(self) -> UnreadableError:
        if not self._tokens:
            return UnreadableError("it ends too soon")
        return UnreadableError(f"{cut(''.join(self._tokens[-1]), 40)!r} is out of place")

    def _sum(self, depth: int) -> _Ratio:
        terms = [self._product(depth)]
        while sign := self._take("+", "-"):
            term = self._product(depth)
            terms.append(term if sign == "+" else term.negated())
        if all(term.bottom is _ONE for term in terms):
            return _Ratio(add(term.top for term in terms))
        return reduce(_Ratio.plus, terms)

    def _product(self, depth: int) -> _Ratio:
        value = self._factor(depth)
        while mark := self._take("*", "/", "//", "%"):
            value = _apply(mark, [value, self._factor(depth)])
        return value

    def _factor(self, depth: int) -> _Ratio:
        if depth > 4 * MOST_DEPTH:
            raise TooComplexError
        if self._take("-"):
            return self._factor(depth + 1).negated()
        value = self._primary(depth + 1)
        return _power(value, self._factor(depth + 1)) if self._take("**") else value

    def _primary(self, depth: int) -> _Ratio:
        if self._take("("):
            value = self._sum(depth)
            self._close()
            return value
        if not self._tokens or self._tokens[-1][3]:
            raise self._unexpected()
        number, name, quoted, _ = self._tokens.pop()
        if number:
            top, bottom = Fraction(number).as_integer_ratio()
            return _Ratio(lift(top), _ONE if bottom == 1 else lift(bottom))
        if not (name and self._take("(")):
            return _Ratio(variable(name or quoted.replace("``", "`")))
        arguments = [self._sum(depth)]
        while self._take(","):
            arguments.append(self._sum(depth))
        self._close()
        return _apply(name, arguments)


@lru_cache(maxsize=1024)
def _parse_short(text: str) -> Polynomial:
    return _Parser(text).parse()


def parse(size: int | str) -> Polynomial:
    """A size that this module wrote, which as a sum of many may have any length."""
    if isinstance(size, int):
        return lift(size)
    return _parse_short(size) if len(size) <= MOST_CHARACTERS else _Parser(size).parse()


def as_size(term: Term) -> int | str:
    """An integer when no name is left."""
    if isinstance(term, int):
        return term
    return str(term) if term.names else term.constant


def read_expression(text: str, values: Mapping[str, int]) -> int | str:
    """Check a size's text and put in the given values; an integer when no name is left."""
    if len(text) > MOST_CHARACTERS:
        raise LimitError(f"a size has {len(text):,} characters, past the limit of 2,000")
    if text.isascii() and text.isidentifier():
        return values.get(text, text)
    try:
        size = as_size(parse(text).substitute(values))
        parse(size)  # Expanding may have taken it past a bound.
    except UnreadableError as fault:
        advice = 'Give an integer, "?", a name or an expression such as "past + 1"'
        raise UnreadableError(f"{cut(text)!r} is no size: {fault.detail}. {advice}") from None
    except ZeroDivisionError:
        raise UnreadableError(f"{cut(text)!r} is no size: it divides by 0") from None
    except TooComplexError:
        raise LimitError(f"the size {cut(text)!r} is too deeply nested or too large") from None
    return size


def add_expressions(sizes: Sequence[int | str]) -> int | str:
    try:
        return as_size(add(map(parse, sizes)))
    except TooComplexError:
        return "?"
