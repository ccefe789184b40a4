"""Groups a nest's accesses into views, each an array at offsets from the point, and finds dependences."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from .aliases import key_of
from .memory import MAX_AXES, Axis, Element, Memory, Storage
from .program import INTEGER
from .values import COMPARISONS, Refusal, Terms, Value, reachable

# A subscript is a base, plus a step for each of some axes.
Subscript = tuple[Value, tuple[tuple[int, Value], ...]]
Offset = tuple[int, ...]
# This is an axis, "from" or "up_to", and an index.
Limit = tuple[int, str, Value]


@dataclass(eq=False)
class View:
    storage: Storage
    subscripts: tuple[Subscript, ...]
    writes: bool = False
    offsets: set[Offset] = field(default_factory=set)
    # The Fortran touches these offsets at every point, and not only under a condition.
    sure: set[Offset] = field(default_factory=set)
    # The value is used only at some indices of an axis that the view lacks, as at a clamped subscript.
    limits: tuple[Limit, ...] = ()

    @property
    def key(self) -> Hashable:
        return key_of(self.storage.symbol)

    @property
    def axes(self) -> list[int]:
        return sorted({axis for _, steps in self.subscripts for axis, _ in steps})


def find_views(
    memory: Memory, loads: list[Value], stores: dict[Element, Value], reads_first: bool
) -> tuple[dict[int, Axis], list[View], dict[Value, tuple[View, Offset]], list[tuple[View, Value]]]:
    """Returns the axes by their numbers in the stage, the views, and the view of each load and store."""
    elements = {load: (load.detail, load.operands) for load in loads if isinstance(load.detail, Storage)}
    numbers = _axis_numbers(memory, list(stores), list(elements.values()))
    axes = dict(sorted((numbers[depth], axis) for depth, axis in enumerate(memory.axes)))
    for value in reachable(
        [*stores.values(), *(memory.cells[e].value for e in memory.reductions if e in memory.cells)], "load"
    ):
        if value.operation == "axis" and numbers[min(value.axes)] > 2:
            raise Refusal("it computes with the index of a fourth loop")
    views: dict[object, View] = {}

    def add(element: Element, writes: bool) -> tuple[View, Offset]:
        subscripts, offset = _split(memory, element, numbers)
        limits = () if writes else tuple(_limits(memory, element, numbers))
        key = (element[0], subscripts, offset if writes else None, limits)
        view = views.setdefault(key, View(element[0], subscripts, writes, limits=limits))
        view.offsets.add(offset)
        view.sure |= {offset} if element in memory.sure else set()
        return view, offset

    written = [(add(element, True)[0], value) for element, value in stores.items()]
    read = {load: add(element, element in stores and not reads_first) for load, element in elements.items()}
    for view, _ in written:
        if view.axes != list(axes):
            raise Refusal(f"several iterations write the same element of {view.storage.name}", "dependence")
        for other in views.values():
            if other.storage is view.storage and other is not view and (other.writes or not reads_first):
                _check_apart(memory, axes, view, other)
    return axes, list(views.values()), read, written


def _limits(memory: Memory, element: Element, numbers: dict[int, int]) -> Iterator[Limit]:
    graph, own = memory.graph, {depth for subscript in element[1] for depth in subscript.axes}
    for test, holds in memory.read_under[element]:
        if (
            test.operation not in COMPARISONS
            or test.operands[0].type != INTEGER
            or len(test.axes) != 1
            or test.axes <= own
        ):
            continue
        [depth], difference = test.axes, graph.subtract(*test.operands)
        index = memory.axes[depth].index
        slope = difference.terms.get((index,), 0)
        # Both sides of the test are equal at this index.
        even = graph.subtract(index, graph.multiply(graph.integer(slope), difference))
        is_plain = all(value.operation != "load" for value in reachable([even]))
        if abs(slope) != 1 or not even.is_invariant or not is_plain or numbers[depth] > 2:
            continue
        below, at, above = (COMPARISONS[test.operation](slope * side, 0) == holds for side in (-1, 0, 1))
        if not below:
            yield numbers[depth], "from", graph.add(even, 0 if at else 1)
        if not above:
            yield numbers[depth], "up_to", graph.add(even, 0 if at else -1)


def _axis_numbers(memory: Memory, stores: list[Element], loads: list[Element]) -> dict[int, int]:
    """Numbers each axis after the dimension that it runs along, so that nests on one grid line up."""
    count = len(memory.axes)
    _, subscripts = max(
        [*stores, *loads], key=lambda e: (len({a for s in e[1] for a in s.axes}), len(e[1])), default=(None, ())
    )
    dimensions: dict[int, int] = {}
    for depth in reversed(range(count)):
        dimensions[depth] = next((n for n, s in enumerate(subscripts) if depth in s.axes), len(subscripts))
    # An array whose first subscript picks a variable has its grid in the later dimensions.
    leading = {s[0] for _, s in (*stores, *loads) if len(s) == len(subscripts) > 0 and s[0].constant is not None}
    is_packed = count > 1 and len(leading) > 2 and all(dimensions.values())
    if (
        is_packed
        or len(set(dimensions.values())) < count
        or max(dimensions.values(), default=0) >= MAX_AXES
        or min(dimensions.values(), default=0) > 2
    ):
        return {depth: number for number, depth in enumerate(sorted(dimensions, key=dimensions.__getitem__))}
    return dimensions


def _split(memory: Memory, element: Element, numbers: dict[int, int]) -> tuple[tuple[Subscript, ...], Offset]:
    graph, (storage, values) = memory.graph, element
    subscripts, offset = [], [0, 0, 0]
    for value in values:
        base: Terms = {}
        steps: dict[int, Terms] = {}
        for factors, times in value.terms.items():
            varying = [factor for factor in factors if not factor.is_invariant]
            if len(varying) > 1 or any(factor.operation != "axis" for factor in varying):
                raise Refusal(f"a subscript of {storage.name} is not an index plus an offset")
            terms = steps.setdefault(numbers[min(varying[0].axes)], {}) if varying else base
            terms[tuple(factor for factor in factors if factor.is_invariant)] = times
        is_alone = sum(1 for other in values if other.axes & value.axes) == 1
        if is_alone and list(steps.values()) == [{(): 1}] and min(steps) < 3 and abs(base.get((), 0)) < 2**20:
            offset[min(steps)] = base.pop((), 0)
        along = tuple((axis, graph.of_terms(terms, value.type)) for axis, terms in sorted(steps.items()))
        subscripts.append((graph.of_terms(base, value.type), along))
    return tuple(subscripts), tuple(offset)


def _check_apart(memory: Memory, axes: dict[int, Axis], written: View, other: View) -> None:
    """Refuses what is a dependence for all but the smallest loops. The rest is checked at run time."""
    graph = memory.graph
    [own] = written.offsets
    for offset in other.offsets:
        meets = True
        for (base, steps), (other_base, other_steps) in zip(written.subscripts, other.subscripts, strict=True):
            distance = graph.subtract(other_base, base)
            if len(steps) == 1 and steps[0][0] < 3:
                distance = graph.add(distance, -own[steps[0][0]])
            if len(other_steps) == 1 and other_steps[0][0] < 3:
                distance = graph.add(distance, offset[other_steps[0][0]])
            meets &= _may_meet(memory, axes, steps, other_steps, distance)
        if meets:
            name = written.storage.name
            raise Refusal(
                f"an iteration uses an element of {name} that another one writes; write to a second array", "dependence"
            )


def _may_meet(
    memory: Memory,
    axes: dict[int, Axis],
    steps: tuple[tuple[int, Value], ...],
    others: tuple[tuple[int, Value], ...],
    distance: Value,
) -> bool:
    graph = memory.graph
    if not steps and not others:
        return distance is graph.zero
    if len(steps) != 1 or len(others) > 1 or steps[0][1].constant is None:
        return steps == others and distance is graph.zero
    axis, step = axes[steps[0][0]], steps[0][1].constant
    if not others:
        below, above = (graph.subtract(distance, axis.first).constant, graph.subtract(axis.last, distance).constant)
        known = [side for side in (below, above) if side is not None]
        return step == 1 and bool(known) and min(known) >= 0
    length = graph.subtract(axis.last, axis.first).constant
    if others[0][1] is not steps[0][1] or distance.constant is None or distance.constant % step:
        return False
    if others[0][0] != steps[0][0]:
        return graph.subtract(axes[others[0][0]].first, axis.first) is distance is graph.zero
    return length is None or abs(distance.constant // step) <= length
