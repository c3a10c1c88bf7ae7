"""What an op needs of its named sizes, and whether those needs can be met."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from shapegate.core.diagnostics import Diagnostic, cut, error, first_few, listed, note, warning
from shapegate.core.expressions import parse
from shapegate.core.polynomials import Polynomial, variable
from shapegate.core.size_solver import Constraint, Solver, Values, names_of
from shapegate.core.sizes import INT64_MAX

_WORK_PER_OP = 200_000
_MOST_ALIASES = 16
_MOST_LISTED = 32
# Examples start from a size that survives a network's downsampling.
_TYPICAL_SIZE = 56


class Condition(Struct, frozen=True):
    """`left relation right` must hold. One side at least is named, and neither is `?`."""

    left: int | str
    relation: Literal["==", ">="]
    right: int | str
    rule: str
    """The id of the error to report when no size meets the condition."""
    pointer: str
    claim: str
    """The condition in the op's words: `input 1 has size n on axis 0, but input 0 has 4`."""


class _Need(NamedTuple):
    condition: Condition
    left: Polynomial
    right: Polynomial

    @property
    def constraint(self) -> Constraint:
        return Constraint(self.left - self.right, self.condition.relation == "==")

    @property
    def related(self) -> bool:
        """When each side has a name that the other lacks, the two may well be meant as one."""
        return self.left.names <= self.right.names or self.right.names <= self.left.names

    def sides_at_least(self, size: int) -> list[Constraint]:
        return [Constraint(side - size) for side in (self.left, self.right) if side.names]


def check_conditions(
    conditions: Sequence[Condition], verifier: str | None, smallest: int = 0
) -> list[Diagnostic]:
    """Judge one op's conditions together. `smallest` is the least size the dialect allows."""
    found: list[Diagnostic] = []
    try:
        for diagnostic in _judge(conditions, smallest):
            found.append(diagnostic.missed_by(verifier, diagnostic.severity == "error"))
    except ArithmeticError:
        message = "the sizes are too many or too complex to compare, so not all were checked"
        found.append(note("size-dependent", conditions[0].pointer, message, "Give the sizes."))
    errors = [each for each in found if each.severity == "error"]
    return first_few(iter(errors or found))


def _judge(conditions: Sequence[Condition], smallest: int) -> Iterator[Diagnostic]:
    solver = Solver(_WORK_PER_OP)
    needs, aliases = _without_aliases(conditions)
    breakable: list[_Need] = []
    for need in needs:
        if not need.constraint.value.terms:
            continue
        if solver.impossible(_system([need], smallest)):
            yield _never([need])
        elif need.related and (found := _size_dependent(need, aliases, solver, smallest)):
            breakable.append(need)
            yield found
    for name in names_of([need.constraint for need in breakable]) if len(breakable) > 1 else ():
        rivals = [need for need in breakable if need.left.names | need.right.names == {name}]
        if len(rivals) > 1 and solver.impossible(_system(rivals, smallest)):
            yield _never(rivals)


def _without_aliases(conditions: Sequence[Condition]) -> tuple[list[_Need], dict[str, Polynomial]]:
    """`total == past + seq` only says what `total` is: put that into the other conditions."""
    distinct = {(each.left, each.relation, each.right): each for each in reversed(conditions)}
    needs = [_Need(each, parse(each.left), parse(each.right)) for each in distinct.values()][::-1]
    uses = Counter(name for need in needs for name in need.left.names | need.right.names)
    needs = [need for need in needs if need.related or uses[need.left.sole_name or ""] != 1]
    aliases: dict[str, Polynomial] = {}
    while len(aliases) < _MOST_ALIASES and (alias := next(_aliases(needs), None)):
        aliases = {name: value.substitute(alias) for name, value in aliases.items()} | alias
        needs = [_Need(c, a.substitute(alias), b.substitute(alias)) for c, a, b in needs]
    return needs, aliases


def _aliases(needs: Sequence[_Need]) -> Iterator[dict[str, Polynomial]]:
    for need in needs:
        if need.condition.relation == "==" and not need.related:
            for side, other in ((need.left, need.right), (need.right, need.left)):
                if side.sole_name:
                    yield {side.sole_name: other}


def _system(needs: Sequence[_Need], smallest: int) -> list[Constraint]:
    system = [each for need in needs for each in (need.constraint, *need.sides_at_least(smallest))]
    if smallest:
        system += [Constraint(variable(name) - smallest) for name in names_of(system)]
    return system


def _never(needs: Sequence[_Need]) -> Diagnostic:
    last = needs[-1].condition
    claims = "; ".join(cut(need.condition.claim, 400) for need in needs[-3:])
    names = sorted({name for need in needs for name in need.left.names | need.right.names})
    subject = f"no value of {cut(listed(names))}" if names else "no size"
    message = f"{claims}: {subject} fits{' them all' if len(needs) > 1 else ''}"
    return error(last.rule, last.pointer, message, "Correct the sizes: every input size fails.")


def _size_dependent(
    need: _Need, aliases: dict[str, Polynomial], solver: Solver, smallest: int
) -> Diagnostic | None:
    """A warning, if the need fails somewhere. Empty tensors make no example: runtimes skip them."""
    constraint = need.constraint
    near = dict.fromkeys(sorted(need.left.names | need.right.names), _TYPICAL_SIZE)
    # The clearest example is next to a size that works, unless downsampling could empty it.
    if not any(atom.arguments for atom in constraint.value.atoms()):
        passing = solver.find(_system([need], smallest), near, smallest) or near
        near = {name: max(size, 1) for name, size in passing.items()}
    examples = [
        example
        for opposite in constraint.opposites()
        if (example := solver.find([opposite, *need.sides_at_least(1)], near, 1))
    ]
    if not examples:
        return None
    # The nearest, and of two the larger.
    failing = min(examples, key=lambda sizes: sum(abs(2 * (sizes[n] - near[n]) - 1) for n in sizes))
    condition = need.condition
    rule = _rule(constraint, solver) or f"{condition.left} {condition.relation} {condition.right}"
    shown = _example(condition, failing, aliases)
    message = f"{cut(condition.claim, 400)}: needs {cut(rule, 300)}; fails at {shown}"
    help = "Feed only such sizes, or make the op fit any: resize, pad or crop to the other operand."
    if condition.pointer == "/result":
        help = "Declare the size that the inputs give, or `?`."
    elif condition.rule == "index-out-of-range":
        help = "Feed only such sizes, or compute the indices from the size of data."
    return warning("size-dependent", condition.pointer, message, help)


def _example(condition: Condition, sizes: Values, aliases: dict[str, Polynomial]) -> str:
    written = parse(condition.left).names | parse(condition.right).names
    for name in sorted(written & aliases.keys()):
        sizes = dict.fromkeys(sorted(aliases[name].names), _TYPICAL_SIZE) | sizes
        sizes[name] = aliases[name].evaluate(sizes)
    return cut(", ".join(f"{name} = {size}" for name, size in sizes.items()), 400)


def _rule(constraint: Constraint, solver: Solver) -> str | None:
    """The sizes that work, when they are one interval or a set of remainders."""
    if len(constraint.value.names) != 1:
        return None
    (name,) = constraint.value.names
    runs = solver.solutions([constraint], name)
    if not runs:
        return None
    low, high, period = min(run[0] for run in runs), max(run[-1] for run in runs), runs[0].step
    endless = high + period >= INT64_MAX
    if sum(map(len, runs)) == high - low + 1:
        if endless:
            return f"{name} >= {low}"
        if low == high:
            return f"{name} == {low}"
        return f"{low} <= {name} <= {high}" if low else f"{name} <= {high}"
    if all(run[0] < period and run[-1] + period >= INT64_MAX for run in runs):
        return _remainders(name, {run[0] for run in runs}, period)
    return None


def _remainders(name: str, remainders: set[int], period: int) -> str | None:
    modulus = next(
        step
        for step in range(1, period + 1)
        if period % step == 0 and all((each + step) % period in remainders for each in remainders)
    )
    allowed = sorted({each % modulus for each in remainders})
    if len(allowed) == 1:
        return f"{name} % {modulus} == {allowed[0]}"
    if len(allowed) > _MOST_LISTED:
        return None
    return f"{name} % {modulus} in {{{', '.join(map(str, allowed))}}}"
