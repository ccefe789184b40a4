"""Sections of arrays, and the elements that subscripts pick from them."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .memory import Memory, Storage
from .values import Graph, Refusal, Value

# A periodic index may run this far beyond either end.
MAX_WRAP = 4


@dataclass(frozen=True)
class Place:
    """A variable or a section, as the current procedure sees it.

    Each subscript of the storage is `first + step * position`, where the position counts from 0
    along the next of the place's own dimensions. Without a step, the subscript is fixed.
    """

    storage: Storage
    subscripts: tuple[tuple[Value, Value | None], ...] = ()
    lower: tuple[Value, ...] = ()
    extents: tuple[Value, ...] = ()

    def at(self, graph: Graph, positions: tuple[Value, ...]) -> tuple[Value, ...]:
        if self.extents and len(positions) != len(self.extents):
            raise Refusal(f"it uses {self.storage.name} as an array of another rank")
        rest = iter(positions)
        return tuple(
            graph.add(first, graph.multiply(step, next(rest))) if step else first for first, step in self.subscripts
        )

    def section(self, graph: Graph, ranges: list[tuple[Value, Value | None, Value | None]]) -> Place:
        """Takes a subscript, or a first subscript with an extent and a step, for each dimension."""
        if len(ranges) != len(self.extents):
            raise Refusal(f"it uses {self.storage.name} as an array of another rank")
        firsts = self.at(graph, tuple(graph.subtract(r[0], lower) for r, lower in zip(ranges, self.lower, strict=True)))
        strides = iter(stride for _, _, stride in ranges)
        steps = [
            (stride := next(strides)) and graph.multiply(step, stride) if step else None for _, step in self.subscripts
        ]
        extents = tuple(extent for _, extent, _ in ranges if extent)
        return replace(
            self, subscripts=tuple(zip(firsts, steps, strict=True)), lower=(graph.one,) * len(extents), extents=extents
        )


def read_element(memory: Memory, storage: Storage, subscripts: tuple[Value, ...]) -> Value:
    """Reads an element. If the data choose a subscript, it reads each choice and selects one."""
    graph = memory.graph
    chosen = next((f for s in subscripts for f in factors_of(s) if f.axes and f.operation != "axis"), None)
    if chosen is None:
        return memory.read((storage, subscripts))
    condition, yes, no = _choices(memory, chosen, storage.name)

    def read(choice: Value) -> Value:
        return read_element(memory, storage, tuple(graph.substitute(s, chosen, choice) for s in subscripts))

    return memory.choose(condition, lambda: read(yes), lambda: read(no))


def factors_of(value: Value) -> list[Value]:
    return [factor for factors in value.terms for factor in factors]


def _choices(memory: Memory, value: Value, name: str) -> tuple[Value, ...]:
    graph, operands = memory.graph, value.operands
    if value.operation == "select":
        return operands
    if value.operation in ("min", "max"):
        return graph.compare("<=" if value.operation == "min" else ">=", *operands), *operands
    if value.operation == "convert" and operands[0].type.base == "integer":
        return graph.true, operands[0], operands[0]
    if value.operation in ("convert", "sign"):
        inner = operands[0].operands[0] if operands[0].operation == "round" else operands[0]
        signed = value if value.operation == "sign" else inner
        if signed.operation == "sign" and signed.operands[0].operation == "number":
            size = abs(float(str(signed.operands[0].detail)))
            if size == int(size):
                return (graph.compare(">", signed, graph.zero), graph.integer(int(size)), graph.integer(-int(size)))
    if value.operation in ("mod", "modulo") and (wrapped := _wrapped(memory, value)):
        return graph.true, wrapped, wrapped
    raise Refusal(f"a subscript of {name} is not an index plus an offset; it may be looked up or divided")


def _wrapped(memory: Memory, value: Value) -> Value | None:
    """Turns `modulo(i + 1, n)` into a choice between `i + 1` and the first subscript."""
    graph, (index, period) = memory.graph, value.operands
    loop = next((loop for loop in memory.loops if graph.subtract(index, loop.axis.index).is_invariant), None)
    if loop is None or not period.is_invariant:
        return None
    least, greatest = (graph.substitute(index, loop.axis.index, end) for end in (loop.first, loop.last))
    overruns = graph.negate(least), graph.add(graph.subtract(greatest, period), 1)
    # The loop's length and the period may be different variables that have the same value.
    below, above = (overrun.terms.get((), 0) for overrun in overruns)
    if max(below, above) > MAX_WRAP or (below > 0 and value.operation == "mod"):
        return None
    for overrun, most in zip(overruns, (below, above), strict=True):
        memory.require(graph.compare("<=", overrun, graph.integer(max(most, 0))), "a periodic subscript wraps too far")
    memory.require(graph.compare(">=", period, graph.integer(max(below, above, 1))), "a periodic axis is too short")
    wrapped = index
    for distance in range(above):
        wrapped = graph.select(
            graph.compare("==", index, graph.add(period, distance)), graph.integer(distance), wrapped
        )
    for distance in range(-below, 0):
        wrapped = graph.select(
            graph.compare("==", index, graph.integer(distance)), graph.add(period, distance), wrapped
        )
    return wrapped
