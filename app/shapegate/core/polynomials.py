"""Integer polynomials over names and over `//`, `%`, `Min` and `Max` of other polynomials.

Arithmetic keeps them expanded and sorted, so most spellings of one size give one text.
"""

import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

NAME = r"[^\W\d][\w.]*+(?> [\w.]++)*+"
MOST_DEPTH = 24
_MOST_PRODUCTS = 256
_MOST_DEGREE = 16
_MOST_BITS = 128
_MOST_CHARACTERS = 4096
_FUNCTIONS: dict[str, Callable[[int, int], int]] = {
    "//": operator.floordiv,
    "%": operator.mod,
    "Min": min,
    "Max": max,
}


class TooComplexError(ArithmeticError):
    """The result would be past the bounds that keep every operation cheap."""


@dataclass(frozen=True, order=True)
class Atom:
    """A name, or a function of two polynomials. Its text identifies it."""

    text: str
    symbol: str = field(compare=False)
    arguments: tuple["Polynomial", ...] = field(compare=False, default=())
    depth: int = field(compare=False, default=0)


Monomial = tuple[Atom, ...]


class Polynomial:
    def __init__(self, terms: Iterable[tuple[Monomial, int]]) -> None:
        merged: dict[Monomial, int] = {}
        for monomial, factor in terms:
            merged[monomial] = merged.get(monomial, 0) + factor
        self.terms = {monomial: factor for monomial, factor in merged.items() if factor}

    @property
    def constant(self) -> int:
        return self.terms.get((), 0)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(atom.symbol for atom in self.atoms() if not atom.arguments)

    @property
    def sole_name(self) -> str | None:
        """The name that this is, if it is nothing more."""
        match list(self.terms.items()):
            case [((atom,), 1)] if not atom.arguments:
                return atom.symbol
        return None

    def atoms(self) -> Iterator[Atom]:
        """Every atom, inner ones first."""
        for monomial in self.terms:
            for atom in monomial:
                for argument in atom.arguments:
                    yield from argument.atoms()
                yield atom

    def evaluate(self, values: Mapping[str, int]) -> int:
        total = 0
        for monomial, product in self.terms.items():
            for atom in monomial:
                if atom.arguments:
                    left, right = atom.arguments
                    product *= _FUNCTIONS[atom.symbol](
                        left.evaluate(values), right.evaluate(values)
                    )
                else:
                    product *= values[atom.symbol]
            total += product
        return total

    def replace(self, replacement: Callable[[Atom], "Term | None"]) -> "Polynomial":
        """Rebuild with other values for some atoms."""

        def rebuilt(atom: Atom) -> Term:
            if (value := replacement(atom)) is not None:
                return value
            if not atom.arguments:
                return _of(atom)
            return call(atom.symbol, *(each.replace(replacement) for each in atom.arguments))

        return add(
            math.prod(map(rebuilt, monomial), start=lift(factor))
            for monomial, factor in self.terms.items()
        )

    def substitute(self, values: Mapping[str, "Term"]) -> "Polynomial":
        if not any(name in values for name in self.names):
            return self
        return self.replace(lambda atom: None if atom.arguments else values.get(atom.symbol))

    def __add__(self, other: "Term") -> "Polynomial":
        return add((self, other))

    __radd__ = __add__

    def __neg__(self) -> "Polynomial":
        return Polynomial((monomial, -factor) for monomial, factor in self.terms.items())

    def __sub__(self, other: "Term") -> "Polynomial":
        return self + -other

    def __rsub__(self, other: int) -> "Polynomial":
        return -self + other

    def __mul__(self, other: "Term") -> "Polynomial":
        mine, theirs = self.terms, lift(other).terms
        if len(mine) * len(theirs) > _MOST_PRODUCTS:
            raise TooComplexError
        terms = [
            (tuple(sorted(left + right)), a * b)
            for left, a in mine.items()
            for right, b in theirs.items()
        ]
        if any(len(atoms) > _MOST_DEGREE or n.bit_length() > _MOST_BITS for atoms, n in terms):
            raise TooComplexError
        if sum(len(atom.text) for atoms, _ in terms for atom in atoms) > _MOST_CHARACTERS:
            raise TooComplexError
        return Polynomial(terms)

    __rmul__ = __mul__

    def __floordiv__(self, other: "Term") -> "Polynomial":
        return call("//", self, lift(other))

    def __rfloordiv__(self, other: int) -> "Polynomial":
        return lift(other) // self

    def __str__(self) -> str:
        ordered = sorted(self.terms.items(), key=lambda term: (term[1] < 0, not term[0], term[0]))
        parts: list[str] = []
        for monomial, factor in ordered:
            factors = [str(abs(factor))] if abs(factor) != 1 or not monomial else []
            alone = len(factors) + len(monomial) == 1 and (factor > 0 or bool(parts))
            factors += [
                atom.text if alone or not _is_infix(atom) else f"({atom.text})" for atom in monomial
            ]
            sign = (" - " if factor < 0 else " + ") if parts else "-" * (factor < 0)
            parts.append(sign + "*".join(factors))
        return "".join(parts) or "0"


Term = int | Polynomial


def lift(term: Term) -> Polynomial:
    return Polynomial([((), term)]) if isinstance(term, int) else term


def variable(name: str) -> Polynomial:
    text = name if re.fullmatch(NAME, name) else f"`{name.replace('`', '``')}`"
    return _of(Atom(text, name))


def add(terms: Iterable[Term]) -> Polynomial:
    return Polynomial(item for term in terms for item in lift(term).terms.items())


def call(symbol: str, left: Polynomial, right: Polynomial) -> Polynomial:
    """`//`, `%`, `Min` or `Max`, simplified where that holds for all integers."""
    if symbol in ("Min", "Max"):
        gap = left - right
        if not gap.names:
            return left if (gap.constant < 0) == (symbol == "Min") else right
        return _opaque(symbol, *sorted((left, right), key=str))
    if not right.terms:
        raise ZeroDivisionError
    if not left.names and not right.names:
        return lift(_FUNCTIONS[symbol](left.constant, right.constant))
    if (quotient := exact_quotient(left, right)) is not None:
        return quotient if symbol == "//" else lift(0)
    if symbol == "//" and not right.names and right.constant > 0:
        return _floor_divide(left, right.constant)
    return _opaque(symbol, left, right)


def exact_quotient(dividend: Polynomial, divisor: Polynomial) -> Polynomial | None:
    """The quotient, when a divisor of one term divides every term of the dividend."""
    if len(divisor.terms) != 1:
        return lift(1) if divisor.terms and dividend.terms == divisor.terms else None
    ((atoms, number),) = divisor.terms.items()
    terms = []
    for monomial, factor in dividend.terms.items():
        if factor % number or any(monomial.count(atom) < atoms.count(atom) for atom in atoms):
            return None
        rest = list(monomial)
        for atom in atoms:
            rest.remove(atom)
        terms.append((tuple(rest), factor // number))
    return Polynomial(terms)


def _floor_divide(dividend: Polynomial, divisor: int) -> Polynomial:
    whole = Polynomial((m, n // divisor) for m, n in dividend.terms.items() if n % divisor == 0)
    rest = dividend - whole * divisor
    if not rest.names:
        return whole + rest.constant // divisor
    for monomial, factor in rest.terms.items():
        if factor == 1 and len(monomial) == 1 and monomial[0].symbol == "//":
            inner, by = monomial[0].arguments or (rest, rest)
            if not by.names and by.constant > 0:
                return whole + (inner + (rest - _of(monomial[0])) * by) // (by * divisor)
    common = math.gcd(divisor, *(factor for atoms, factor in rest.terms.items() if atoms))
    rest = Polynomial((atoms, factor // common) for atoms, factor in rest.terms.items())
    return whole + _opaque("//", rest, lift(divisor // common))


def _opaque(symbol: str, left: Polynomial, right: Polynomial) -> Polynomial:
    if symbol in ("Min", "Max"):
        text = f"{symbol}({left}, {right})"
    else:
        text = f"{_grouped(left)}{' % ' if symbol == '%' else symbol}{_grouped(right)}"
    inner = (atom.depth for side in (left, right) for atoms in side.terms for atom in atoms)
    depth = 1 + max(inner, default=0)
    if depth > MOST_DEPTH or len(text) > _MOST_CHARACTERS:
        raise TooComplexError
    return _of(Atom(text, symbol, (left, right), depth))


def _grouped(operand: Polynomial) -> str:
    plain = operand.sole_name or (not operand.names and operand.constant >= 0)
    return str(operand) if plain else f"({operand})"


def _is_infix(atom: Atom) -> bool:
    return bool(atom.arguments) and atom.symbol in ("//", "%")


def _of(atom: Atom) -> Polynomial:
    return Polynomial([((atom,), 1)])
