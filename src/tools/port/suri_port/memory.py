"""The variables of a nest, as they are at one point of its loops.

The translator runs a nest once, with symbols for the indices. Loops at the same depth share an
axis, and both sides of an `if` run and are then merged.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from .program import DOUBLE, INTEGER, Type
from .symbols import Symbol
from .values import Graph, Refusal, Value

T = TypeVar("T")

MAX_AXES = 7


@dataclass(eq=False)
class Storage:
    """A variable, or a component of the element `within` of its `owner`."""

    symbol: Symbol
    type: Type | None
    owner: Storage | None = None
    within: tuple[Value, ...] = ()
    # A local variable of an inlined procedure does not exist outside the nest.
    is_local: bool = False

    @property
    def name(self) -> str:
        return f"{self.owner.name}%{self.symbol.name}" if self.owner else self.symbol.name

    @property
    def chain(self) -> list[Storage]:
        return [*self.owner.chain, self] if self.owner else [self]

    def may_alias(self, other: Storage) -> bool:
        def has(storage: Storage, *attributes: str) -> bool:
            return any(part.symbol.has(*attributes) for part in storage.chain)

        named = ("pointer", "associate")
        return any(
            has(a, "associate") or has(a, *named) and has(b, *named, "target")
            for a, b in ((self, other), (other, self))
        )


Element = tuple[Storage, tuple[Value, ...]]


@dataclass
class Axis:
    index: Value
    name: str
    first: Value
    last: Value


@dataclass(eq=False)
class Loop:
    """A parallel loop that is open. Its bounds are values of its axis."""

    axis: Axis
    first: Value
    last: Value
    exposed: set[Element] = field(default_factory=set)
    written: dict[Element, None] = field(default_factory=dict)


@dataclass(frozen=True)
class Cell:
    value: Value
    loops: tuple[Loop, ...]


class NeedsMask(Exception):
    """Loops at this depth differ in length, so each must run under a test of the index."""

    def __init__(self, depth: int) -> None:
        self.depth = depth


class Memory:
    def __init__(self, masked: set[int] | None) -> None:
        """Without `masked`, loops at one depth are required to have equal lengths."""
        self.graph = Graph()
        self.masked = masked
        self.axes: list[Axis] = []
        self.loops: tuple[Loop, ...] = ()
        self.cells: dict[Element, Cell] = {}
        self.known: dict[Value, bool] = {}
        self.requirements: dict[Value, str] = {}
        # The stage writes these arrays, and keeps those only as values of a point.
        self.outputs: set[Storage] = set()
        self.private: dict[Storage, set[tuple[Value, ...]]] = {}
        self.reductions: dict[Element, str] = {}
        self.depths: dict[Element, int] = {}
        self.inputs: set[Element] = set()
        self.sure: set[Element] = set()
        # These tests and their outcomes hold wherever an element is read.
        self.read_under: dict[Element, list[tuple[Value, bool]]] = {}

    def require(self, condition: Value, otherwise: str) -> None:
        if condition is self.graph.false or not condition.is_invariant:
            raise Refusal(otherwise)
        if condition is not self.graph.true:
            self.requirements.setdefault(condition, otherwise)

    def type_of(self, storage: Storage) -> Type:
        if storage.type is None:
            raise Refusal(f"{storage.name} is not known to be a real of 4 or 8 bytes, an integer or a logical")
        return INTEGER if storage.type.base == "integer" and storage.type.bytes < 4 else storage.type

    def read(self, element: Element) -> Value:
        storage = element[0]
        if element in self.reductions:
            raise Refusal(f"it reads {storage.name} while it is still adding to it", "dependence")
        cell = self.cells.get(element)
        if storage not in self.outputs and not (cell is None and element[1] and storage not in self.private):
            for loop in self.loops[_shared(cell.loops if cell else (), self.loops) :]:
                loop.exposed.add(element)
        if cell:
            return self.assuming_known(cell.value)
        if storage.is_local or storage in self.private:
            return self._stale(storage)
        if not self.known:
            self.sure.add(element)
        return self.initial(element)

    def initial(self, element: Element) -> Value:
        """Returns the value from before the nest."""
        storage, subscripts = element
        self.inputs.add(element)
        known = self.read_under.get(element, list(self.known.items()))
        self.read_under[element] = [(test, holds) for test, holds in known if self.known.get(test) == holds]
        type_ = self.type_of(storage)
        type_ = self.graph.true.type if type_.base == "logical" else type_
        return self.graph.make("load" if subscripts else "input", type_, subscripts, storage)

    def _stale(self, storage: Storage) -> Value:
        return self.graph.make("stale", self.type_of(storage), (), storage.name)

    def write(self, element: Element, value: Value) -> None:
        storage, subscripts = element
        if element in self.reductions:
            raise Refusal(f"it sets {storage.name} while it is still adding to it", "dependence")
        value = self.graph.convert(value, self.type_of(storage))
        if subscripts and storage not in self.outputs and storage not in self.private:
            is_per_point = not self.loops or any(0 in subscript.axes for subscript in subscripts)
            if is_per_point and not storage.is_local:
                self.outputs.add(storage)
            else:
                self.private[storage] = set()
        if storage in self.outputs:
            self._note_depth(element)
            if not self.known:
                self.sure.add(element)
        else:
            self._check_private(element)
            for loop in self.loops:
                loop.written[element] = None
            if value.operation not in ("number", "input", "axis"):
                value.name = value.name or storage.symbol.name
        self.cells[element] = Cell(value, self.loops)

    def _note_depth(self, element: Element) -> None:
        self.depths[element] = min(self.depths.get(element, MAX_AXES), len(self.loops))

    def _check_private(self, element: Element) -> None:
        storage, subscripts = element
        if not subscripts or subscripts in self.private[storage]:
            return
        is_plain = all(
            len(s.axes) <= 1
            and all(len(f) == 1 and f[0].operation == "axis" for f in s.terms if any(x.axes for x in f))
            for s in subscripts
        )
        for other in self.private[storage]:
            pairs = zip(subscripts, other, strict=True)
            is_plain &= any(not a.axes and self.graph.subtract(a, b).constant for a, b in pairs)
        if not is_plain or any(subscript.is_stale for subscript in subscripts):
            raise Refusal(f"several iterations write the same elements of {storage.name}", "dependence")
        self.private[storage].add(subscripts)

    def can_reduce(self, element: Element, kind: str) -> bool:
        storage, subscripts = element
        if element in self.reductions:
            return self.reductions[element] == kind
        is_fixed = all(subscript.is_invariant for subscript in subscripts) and storage not in self.private
        return bool(self.loops) and is_fixed and not storage.is_local and element not in self.cells

    def contribute(self, element: Element, kind: str, value: Value) -> None:
        if element in self.inputs:
            raise Refusal(f"it reads {element[0].name} while it is still adding to it", "dependence")
        self.reductions[element] = kind
        self._note_depth(element)
        graph = self.graph
        value = graph.convert(value, DOUBLE)
        earlier = self.cells[element].value if element in self.cells else None
        if kind != "sum":
            # With the value first, a NaN is skipped.
            value = graph.make(kind, DOUBLE, (value, earlier or self.neutral(kind)))
        elif earlier:
            value = graph.arithmetic("+", earlier, value)
        self.cells[element] = Cell(value, self.loops)

    def neutral(self, kind: str) -> Value:
        return self.graph.make("number", DOUBLE, (), {"sum": "0.0", "min": "inf", "max": "-inf"}[kind])

    def assuming_known(self, value: Value) -> Value:
        """Leaves out the choices that the enclosing tests have already made."""
        if value.operation != "select":
            return value
        condition, yes, no = value.operands
        if condition in self.known:
            return self.assuming_known(yes if self.known[condition] else no)
        if not value.is_stale:
            return value
        return self.graph.select(condition, self.assuming_known(yes), self.assuming_known(no))

    @contextmanager
    def assuming(self, condition: Value, holds: bool = True) -> Iterator[None]:
        before, pending = self.known, [(condition, holds)]
        self.known = dict(before)
        while pending:
            condition, holds = pending.pop()
            self.known[condition] = holds
            if condition.operation == "not":
                pending.append((condition.operands[0], not holds))
            elif condition.operation == ("and" if holds else "or"):
                pending += [(operand, holds) for operand in condition.operands]
        try:
            yield
        finally:
            self.known = before

    def choose(self, condition: Value, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
        return self.graph.select(condition, *self._either(condition, yes, no))

    def _either(self, condition: Value, yes: Callable[[], T], no: Callable[[], T]) -> tuple[T, T]:
        decided = self.known.get(condition, condition.constant)
        if decided is not None:
            result = yes() if decided else no()
            return result, result
        with self.assuming(condition):
            first = yes()
        with self.assuming(condition, False):
            return first, no()

    def branch(self, condition: Value, yes: Callable[[], T], no: Callable[[], T]) -> tuple[T, T]:
        """Runs both sides, and gives each variable the value of the side that the condition picks."""
        before = self.cells

        def side(run: Callable[[], T]) -> tuple[T, dict[Element, Cell]]:
            self.cells = dict(before)
            try:
                return run(), self.cells
            finally:
                self.cells = before

        (first, if_so), (second, if_not) = self._either(condition, lambda: side(yes), lambda: side(no))
        self.cells = dict(if_so)
        for element in {**if_so, **if_not}:
            if if_so.get(element) is not if_not.get(element):
                merged = self.graph.select(condition, *(self._held(element, s.get(element)) for s in (if_so, if_not)))
                if element[0] not in self.outputs and merged.operation == "select":
                    merged.name = merged.name or element[0].symbol.name
                self.cells[element] = Cell(merged, self.loops)
        return first, second

    def _held(self, element: Element, cell: Cell | None) -> Value:
        if element in self.reductions:
            return cell.value if cell else self.neutral(self.reductions[element])
        if element[0] in self.outputs:
            return cell.value if cell else self.initial(element)
        if cell is None:
            return self._stale(element[0])
        # An earlier iteration of a loop that was opened since may have replaced the value.
        opened = range(_shared(cell.loops, self.loops), len(self.loops))
        is_own = all(any(depth in subscript.axes for subscript in element[1]) for depth in opened)
        return cell.value if is_own else self._stale(element[0])

    def loop(self, first: Value, last: Value, name: str, body: Callable[[Value], object]) -> None:
        """Runs the body for an index from `first` to `last`, in any order."""
        graph, depth = self.graph, len(self.loops)
        if not first.is_invariant or not last.is_invariant:
            raise Refusal(f"the bounds of the loop over {name} change within the nest; make the nest rectangular")
        if depth == MAX_AXES:
            raise Refusal(f"it has more than {MAX_AXES} loops within each other")
        if depth == len(self.axes):
            self.axes.append(Axis(graph.make("axis", INTEGER, (), depth), name, first, last))
        axis, inside = self.axes[depth], graph.true
        if self.masked is not None and depth in self.masked:
            axis.first, axis.last = (graph.extreme("min", axis.first, first), graph.extreme("max", axis.last, last))
            inside = graph.both(graph.compare(">=", axis.index, first), graph.compare("<=", axis.index, last))
            loop, index = Loop(axis, first, last), axis.index
        else:
            lengths = graph.subtract(last, first), graph.subtract(axis.last, axis.first)
            is_equal = graph.compare("==", *lengths)
            are_alike = (lengths[0].constant is None) == (lengths[1].constant is None)
            if is_equal is not graph.true and self.masked is not None and are_alike:
                raise NeedsMask(depth)
            if not are_alike and not any(f.operation == "bound" for length in lengths for f in length.operands):
                is_equal = graph.false
            self.require(is_equal, "its inner loops differ in length")
            loop, index = (Loop(axis, axis.first, axis.last), graph.add(axis.index, graph.subtract(first, axis.first)))
        self.loops += (loop,)
        try:
            self.branch(inside, lambda: body(index), lambda: None)
        finally:
            self.loops = self.loops[:-1]
        self._leave(loop, depth)

    def _leave(self, loop: Loop, depth: int) -> None:
        for element in loop.written:
            storage, subscripts = element
            if element not in self.cells:
                continue
            value = self.cells[element].value
            if not any(depth in subscript.axes for subscript in subscripts):
                if element in loop.exposed:
                    raise Refusal(f"an iteration reads the {storage.name} that an earlier one has set", "dependence")
                value = self._stale(storage) if depth in value.axes or value.is_stale else value
            self.cells[element] = Cell(value, self.loops)


def _shared(a: tuple[Loop, ...], b: tuple[Loop, ...]) -> int:
    return sum(1 for first, second in zip(a, b, strict=False) if first is second)
