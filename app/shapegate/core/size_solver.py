"""Finds values of names that meet integer constraints, or proves that there are none.

In one name, and with no product of names, the answer is exact: such an expression is a line plus
a periodic part, on each side of each `Min` and `Max`. Anything else is searched along one name at
a time. A solution is always a real one, and "none" is said only with a proof.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from shapegate.core.polynomials import Atom, Polynomial, TooComplexError
from shapegate.core.sizes import INT64_MAX

_MOST_PERIOD = 4096
_MOST_CHOICES = 4
_MOST_NAMES = 8
_SAMPLES = sorted({*range(70), *(2**power + step for power in range(7, 33) for step in (-1, 0, 1))})

Values = dict[str, int]


class Constraint(NamedTuple):
    """`value == 0`, or else `value >= 0`."""

    value: Polynomial
    equality: bool = False

    def holds(self, values: Mapping[str, int]) -> bool:
        try:
            found = self.value.evaluate(values)
        except ZeroDivisionError:
            return False
        return found == 0 if self.equality else found >= 0

    def opposites(self) -> list["Constraint"]:
        """It fails just where one of these holds."""
        below = Constraint(-self.value - 1)
        return [below, Constraint(self.value - 1)] if self.equality else [below]


class Solver:
    """Answers questions until its work runs out; then it raises TooComplexError."""

    def __init__(self, work: int) -> None:
        self._work = work

    def _spend(self, constraints: Sequence[Constraint], times: int) -> None:
        weight = sum(1 + sum(1 for _ in each.value.atoms()) for each in constraints)
        if weight * times > self._work:
            self._work -= weight
            raise TooComplexError
        self._work -= weight * times

    def solutions(self, constraints: Sequence[Constraint], name: str) -> list[range] | None:
        """All values from 0 up of the only name, as disjoint ranges. None when that is too hard."""
        try:
            cases = list(self._cases(constraints, _MOST_CHOICES))
            period = math.lcm(*(_period(each.value) for case in cases for each in case))
            if period > _MOST_PERIOD:
                return None
            self._spend([each for case in cases for each in case], period)
        except ArithmeticError:
            return None
        return [run for case in cases for run in _runs(case, name, period)]

    def _cases(
        self, constraints: Sequence[Constraint], choices: int
    ) -> Iterator[Sequence[Constraint]]:
        """Disjoint systems with no `Min` or `Max`, which together are the given one."""
        atoms = (atom for each in constraints for atom in each.value.atoms())
        choice = next((a for a in atoms if a.arguments and a.symbol in ("Min", "Max")), None)
        if choice is None:
            yield constraints
            return
        if not choices:
            raise TooComplexError
        self._spend(constraints, 40)
        left, right = choice.arguments
        lead = right - left if choice.symbol == "Min" else left - right
        for chosen, guard in ((left, lead), (right, -lead - 1)):
            case = [Constraint(v.replace({choice: chosen}.get), equal) for v, equal in constraints]
            yield from self._cases([*case, Constraint(guard)], choices - 1)

    def impossible(self, constraints: Sequence[Constraint]) -> bool:
        """True only with a proof."""
        if any(map(_out_of_reach, constraints)):
            return True
        return any(
            self.solutions([each for each in constraints if each.value.names == {name}], name) == []
            for name in names_of(constraints)[:_MOST_NAMES]
        )

    def find(self, constraints: Sequence[Constraint], near: Values, least: int) -> Values | None:
        """Values of `least` or more for the names in `near`, close to those if they can be."""
        starts = [near]
        if len(near) > 1:
            starts += [dict.fromkeys(near, size) for size in (least, 2, 3)]
            starts.append({name: 7 + 6 * position for position, name in enumerate(near)})
        for start, name in product(starts, list(near)[:_MOST_NAMES]):
            others = {other: size for other, size in start.items() if other != name}
            self._spend(constraints, 20)
            with suppress(ZeroDivisionError):
                line = [Constraint(value.substitute(others), equal) for value, equal in constraints]
                sizes = [size for size in self._along(line, name, near[name]) if size >= least]
                if sizes:
                    best = min(sizes, key=lambda size: (abs(size - near[name]), -size))
                    return start | {name: best}
        return None

    def _along(self, constraints: Sequence[Constraint], name: str, near: int) -> list[int]:
        """Some solutions in one name, the nearest among them."""
        runs = self.solutions(constraints, name)
        if runs is None:
            samples = {*_SAMPLES, *_landmarks(constraints)}
            self._spend(constraints, len(samples))
            return [n for n in samples if all(each.holds({name: n}) for each in constraints)]
        sizes: list[int] = []
        for run in runs:
            before = (min(max(near, run.start), run[-1]) - run.start) // run.step
            sizes += run[before : before + 2]
        return sizes


def names_of(constraints: Sequence[Constraint]) -> list[str]:
    return sorted({name for each in constraints for name in each.value.names})


def _period(value: Polynomial) -> int:
    """A step of the name that always changes the value by the same amount."""
    period = 1
    for monomial in value.terms:
        if len(monomial) > 1:
            raise TooComplexError
        if monomial and monomial[0].arguments:
            dividend, divisor = monomial[0].arguments
            if divisor.names:
                raise TooComplexError
            period = math.lcm(period, _period(dividend) * divisor.constant)
    return period


def _runs(constraints: Sequence[Constraint], name: str, period: int) -> Iterator[range]:
    """Within one residue each constraint is a line, so its solutions are an interval."""
    slopes = [v.evaluate({name: period}) - v.evaluate({name: 0}) for v, _ in constraints]
    for residue in range(period):
        first, last = 0, (INT64_MAX - 1 - residue) // period
        for (value, equality), slope in zip(constraints, slopes, strict=True):
            offset = value.evaluate({name: residue})
            for sign in (1, -1) if equality else (1,):
                if sign * slope > 0:
                    first = max(first, -(offset // slope))
                elif slope:
                    last = min(last, -offset // slope)
                elif sign * offset < 0:
                    last = -1
            if first > last:
                break
        else:
            yield range(residue + first * period, residue + last * period + 1, period)


def _landmarks(constraints: Sequence[Constraint]) -> Iterator[int]:
    """Sizes around the numbers that the constraints mention, and around their square roots."""
    values = [each.value for each in constraints]
    values += [part for value in values for atom in value.atoms() for part in atom.arguments]
    for number in {min(abs(value.constant), INT64_MAX - 1) for value in values}:
        yield from (size + step for size in (number, math.isqrt(number)) for step in (-1, 0, 1))


def _out_of_reach(constraint: Constraint) -> bool:
    """Whether signs or divisibility rule the constraint out."""
    value, equality = constraint
    if _at_most(value, -1):
        return True
    common = math.gcd(*(factor for monomial, factor in value.terms.items() if monomial))
    return equality and (_at_most(-value, -1) or (common > 0 and value.constant % common != 0))


def _at_most(value: Polynomial, limit: int) -> bool:
    return value.constant <= limit and all(
        factor < 0 and all(map(_never_negative, monomial))
        for monomial, factor in value.terms.items()
        if monomial
    )


def _never_negative(atom: Atom) -> bool:
    signs = map(never_negative, atom.arguments)
    return any(signs) if atom.arguments and atom.symbol == "Max" else all(signs)


def never_negative(value: Polynomial) -> bool:
    """True only with a proof."""
    return _at_most(-value, 0)
