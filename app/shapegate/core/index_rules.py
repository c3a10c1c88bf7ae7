"""The rules on a scatter's index values. A dialect says how grave each finding is."""

import math
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from shapegate.core.diagnostics import (
    Diagnostic,
    Severity,
    bracketed,
    error,
    first_few,
    listed,
    note,
)
from shapegate.core.limits import UnresolvedError
from shapegate.core.ops import FixedIndices, ScatterOp, UnknownIndices
from shapegate.core.report import IndexStatus
from shapegate.core.scatter_engine import Collision, IndexLayout, Miss, Position, Writes
from shapegate.core.size_conditions import Condition, check_conditions
from shapegate.core.sizes import DYNAMIC, is_static


class Consequence(Struct, frozen=True):
    severity: Severity
    help: str
    """What happens on the target, and the way out."""


LOST_UPDATE = Consequence(
    "warning", "Only one of those updates survives. Remove the repeats, or accumulate them."
)


def _element_is_written(element: Sequence[int]) -> str:
    return f"element {bracketed(element)} is written"


class IndexPolicy(Struct, frozen=True, kw_only=True):
    """None means that the dialect is content with such indices."""

    verifier: str | None
    """The upstream tool, named in the errors that it misses."""
    repeat: Consequence | None
    miss: Consequence | None
    partial_miss: Consequence | None = None
    """For a window that is partly inside `data`, where that differs from `miss`."""
    sorted: bool = False
    verifier_sees_direct_repeats: bool = False
    describe_write: Callable[[Sequence[int]], str] = _element_is_written


_BLOCKED = UnknownIndices("unresolved", "the op's other errors must be fixed first")


def check_indices(
    op: ScatterOp, layout: IndexLayout | None, policy: IndexPolicy
) -> tuple[IndexStatus, list[Diagnostic]]:
    """Judge the indices of each call site. `layout` is None when the op's faults leave none."""
    diagnostics: list[Diagnostic] = []
    unknown: list[UnknownIndices] = []
    for values in op.index_values:
        if isinstance(values, UnknownIndices):
            unknown.append(values)
        elif layout is None:
            unknown.append(_BLOCKED)
        else:
            try:
                diagnostics += _check_fixed(values, layout, policy)
            except UnresolvedError as obstacle:
                unknown.append(UnknownIndices("unresolved", str(obstacle)))
    if len(op.index_values) > 1:
        rules = dict.fromkeys(found.rule for found in diagnostics)
        diagnostics = [
            shown for rule in rules for shown in first_few(d for d in diagnostics if d.rule == rule)
        ]
    if not unknown:
        return "checked", diagnostics
    worst = min(unknown, key=lambda values: values.status != "unresolved")
    return worst.status, [*diagnostics, indices_unknown(worst, len(unknown), len(op.index_values))]


def _check_fixed(
    values: FixedIndices, layout: IndexLayout, policy: IndexPolicy
) -> list[Diagnostic]:
    writes = Writes(values.array, layout)
    diagnostics = [
        *duplicate_index(writes, layout, policy, values.direct),
        *index_out_of_range(writes, layout, policy),
        *unsorted_indices(writes, layout, policy),
        *(fits_dynamic_sizes(writes, layout, policy) if values.array.size else ()),
    ]
    if values.caller:
        for diagnostic in diagnostics:
            diagnostic.message += f", {values.caller}"
            diagnostic.origin = values.origin
    return diagnostics


def indices_unknown(values: UnknownIndices, calls: int, of: int) -> Diagnostic:
    scope = f" in {calls:,} of {of:,} cases" if calls < of else ""
    help = "Repeats and out-of-range indices are still possible. "
    if values.status == "runtime":
        help += "Check sample values as a JSON op with `values`, or guard them at run time."
    else:
        help += "Remove the obstacle, or check the values as a JSON op with `values`."
    message = f"the indices were not checked{scope}: {values.reason}"
    diagnostic = note("indices-unknown", "/indices", message, help)
    diagnostic.origin = values.origin
    return diagnostic


def duplicate_index(
    writes: Writes, layout: IndexLayout, policy: IndexPolicy, direct: bool
) -> Iterator[Diagnostic]:
    if policy.repeat is None:
        return
    count, collisions = writes.collisions()
    if not count:
        return
    message = "; ".join(_describe_collision(each, layout, policy) for each in collisions)
    if count > sum(each.writers - 1 for each in collisions):
        wide = any(extent > 1 for extent in layout.window or ())
        message += f" ({'at least ' if wide else ''}{count:,} repeated writes in all)"
    seen = direct and policy.verifier_sees_direct_repeats
    yield _finding("duplicate-index", message, policy.repeat, None if seen else policy.verifier)


def index_out_of_range(
    writes: Writes, layout: IndexLayout, policy: IndexPolicy
) -> Iterator[Diagnostic]:
    if policy.miss is None and policy.partial_miss is None:
        return
    count, misses = writes.misses(only_partial=policy.miss is None)
    if not count:
        return
    message = "; ".join(_describe_miss(miss, layout) for miss in misses)
    if count > len(misses):
        message += f" ({count:,} out of range in all)"
    partial = any(miss.partly_inside for miss in misses)
    if consequence := (policy.partial_miss if partial else None) or policy.miss:
        yield _finding("index-out-of-range", message, consequence, policy.verifier)


def unsorted_indices(
    writes: Writes, layout: IndexLayout, policy: IndexPolicy
) -> Iterator[Diagnostic]:
    if not policy.sorted:
        return
    count, descents = writes.descents()
    if not count:
        return
    message = "indices_are_sorted is true, but " + "; ".join(
        f"{_value(writes.start_at(each.after))} at {_place(each.after, layout)} follows "
        f"{_value(writes.start_at(each.before))} at {_place(each.before, layout)}"
        for each in descents
    )
    if count > len(descents):
        message += f" (at least {count:,} descents in all)"
    help = "A broken promise is undefined behaviour. Sort the indices, or drop the promise."
    yield error("unsorted-indices", "/indices", message, help).missed_by(policy.verifier)


def fits_dynamic_sizes(
    writes: Writes, layout: IndexLayout, policy: IndexPolicy
) -> Iterator[Diagnostic]:
    """Fixed indices into an axis whose size is known only at run time."""
    conditions = []
    for component, axis in enumerate(layout.target_axes):
        size, (least, greatest) = layout.data_shape[axis], writes.ranges[component]
        if isinstance(size, int):
            continue
        reach = greatest + (layout.window[component] if layout.window else 1)
        index, needed = (least, -least) if layout.wraps and -least > reach else (greatest, reach)
        if policy.miss and needed > 1:
            claim = f"index {index} needs axis {axis} of data to have size {needed} or more"
            if size == DYNAMIC:
                message = f"{claim}; that size is known only at run time, so it was not checked"
                yield note("size-dependent", "/indices", message, "Give the size to check it.")
            else:
                conditions.append(
                    Condition(size, ">=", needed, "index-out-of-range", "/indices", claim)
                )
        if policy.repeat and layout.wraps and least < 0 <= greatest:
            message = (
                f"axis {axis} of data has size {size}, so it was not checked whether a negative "
                "index names the same element as a positive one"
            )
            yield note("size-dependent", "/indices", message, "Give the size to check it.")
    if conditions:
        yield from check_conditions(conditions, policy.verifier)


def too_many_updates(op: ScatterOp, layout: IndexLayout, verifier: str | None) -> list[Diagnostic]:
    """More updates than places to put them means a repeat, whatever the indices are."""
    skipped = {*layout.batch_axes, layout.vector_axis}
    updates = [size for axis, size in enumerate(op.indices.shape or ()) if axis not in skipped]
    places = [layout.data_shape[axis] for axis in layout.target_axes]
    if not is_static(updates + places):
        return []
    count, room = (math.prod(map(int, sizes)) for sizes in (updates, places))
    if count <= room:
        return []
    message = (
        f"{count:,} updates go to {room:,} positions, so an index must repeat or be out of range"
    )
    help = f"Send at most {room:,} updates, or enlarge data."
    return [error("too-many-updates", "/indices", message, help).missed_by(verifier)]


def _finding(rule: str, message: str, consequence: Consequence, missed: str | None) -> Diagnostic:
    diagnostic = Diagnostic(rule, consequence.severity, message, consequence.help, "/indices")
    return diagnostic.missed_by(missed, consequence.severity == "error")


def _place(position: Position, layout: IndexLayout) -> str:
    subscripts: list[object] = list(position)
    if layout.vector_axis is not None and layout.vector_axis < len(position):
        subscripts.insert(layout.vector_axis, ":")
    return f"indices{bracketed(subscripts)}" if subscripts else "indices"


def _value(start: Sequence[int]) -> str:
    return str(start[0]) if len(start) == 1 else bracketed(start)


def _describe_collision(collision: Collision, layout: IndexLayout, policy: IndexPolicy) -> str:
    places = [_place(position, layout) for position in collision.positions]
    if collision.writers > len(places):
        places.append(f"{collision.writers - len(places):,} more")
    times = "twice" if collision.writers == 2 else f"a total of {collision.writers:,} times"
    return f"{policy.describe_write(collision.element)} {times}: {listed(places)}"


def _describe_miss(miss: Miss, layout: IndexLayout) -> str:
    axis = layout.target_axes[miss.component]
    size, extent = layout.data_shape[axis], layout.window[miss.component] if layout.window else 1
    found = f"{_place(miss.position, layout)} is {_value(miss.start)}"
    if extent > 1:
        how = "partly" if miss.partly_inside else "wholly"
        return f"{found}, so its window of {extent} lies {how} outside axis {axis} of size {size}"
    if not isinstance(size, int):
        return f"{found}, below 0 on axis {axis}"
    if size == 0:
        return f"{found}, but axis {axis} is empty"
    return f"{found}, outside [{-size if layout.wraps else 0}, {size - 1}] on axis {axis}"
