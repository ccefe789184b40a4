"""Turns a nest into a stage: its axes, its views of arrays, and what the Fortran passes to it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from .calls import Calls
from .evaluation import MAX_UNROLLED, REDUCTIONS
from .execution import ALWAYS_UNROLLED, Executor
from .liveness import Liveness
from .memory import Axis, Element, Memory, NeedsMask, Storage
from .passing import Passing
from .program import LOGICAL, LONG, Type
from .symbols import Scope
from .syntax import Reference, Statement, walk
from .values import Refusal, Value, reachable
from .views import View, find_views

# A GPU's kernel takes 4096 bytes of arguments.
MAX_BYTES, VIEW_BYTES = 3800, 56
MAX_REDUCTIONS = 16
INPUTS = ("input", "present", "allocated", "associated")


@dataclass
class Total:
    kind: str
    term: Value
    initial: Value
    type: Type


@dataclass(eq=False)
class Stage:
    statement: Statement
    # If the stage is one reduction within the statement, this is the intrinsic's call.
    call: Reference | None
    passing: Passing
    axes: dict[int, Axis] = field(default_factory=dict)
    views: list[View] = field(default_factory=list)
    loads: dict[Value, tuple[View, tuple[int, ...]]] = field(default_factory=dict)
    stores: list[tuple[View, Value]] = field(default_factory=list)
    totals: list[Total] = field(default_factory=list)
    # The totals, and then the values in `left`, go to these variables.
    results: list[tuple[Reference, Type]] = field(default_factory=list)
    left: list[Value] = field(default_factory=list)
    requirements: dict[Value, str] = field(default_factory=dict)
    arrays: list[Storage] = field(default_factory=list)
    numbers: list[Value] = field(default_factory=list)
    # The stage sets these only as values of a point, so nothing else may read them.
    private: list[Storage] = field(default_factory=list)
    used: set[Storage] = field(default_factory=set)
    # These statements run only if the stage leaves its call to the Fortran.
    skipped: set[Statement] = field(default_factory=set)
    inlined: list[Scope] = field(default_factory=list)
    reads_first: bool = False
    # These are the lengths of the axes, where they are constants.
    lengths: list[int | None] = field(default_factory=list)
    number: int = -1

    @property
    def name(self) -> str:
        return f"{self.statement.scope.unit.name[:40].replace('$', 's')}_{self.number}"

    @property
    def outputs(self) -> list[Value]:
        return [value for _, value in self.stores] + [total.term for total in self.totals]

    @property
    def invariants(self) -> list[Value]:
        """Returns what the stage needs before it starts."""
        bounds = [bound for axis in self.axes.values() for bound in (axis.first, axis.last)]
        subscripts = [
            part for view in self.views for base, steps in view.subscripts for part in (base, *(s for _, s in steps))
        ]
        bounds += [index for view in self.views for _, _, index in view.limits]
        return [*bounds, *subscripts, *self.requirements, *self.left, *(total.initial for total in self.totals)]


def translate(calls: Calls, liveness: Liveness, statement: Statement, call: Reference | None = None) -> Stage:
    """Tries the ways to treat short loops and loops of unequal lengths, and keeps the first refusal."""
    first: Refusal | None = None
    lengths: set[int] = set()
    tried: list[int] = []
    for unrolled in (ALWAYS_UNROLLED, 12, MAX_UNROLLED, 0) if statement.is_loop else (0, ALWAYS_UNROLLED, MAX_UNROLLED):
        if any(all((length <= unrolled) == (length <= other) for length in lengths) for other in tried):
            continue
        tried.append(unrolled)
        masked: set[int] | None = set()
        while True:
            executor = Executor(calls, statement, Memory(masked), unrolled)
            try:
                return _Builder(executor, liveness).build(call)
            except NeedsMask as need:
                masked = {need.depth, *(masked or ())}
            except Refusal as refusal:
                first = first or refusal
                lengths |= executor.short_lengths
                if not masked:
                    break
                masked = None
    assert first
    raise first


def _private_by_directive(nest: Statement) -> set[str]:
    """Returns the variables to which an OpenMP loop gives copies, so that it leaves them as they were."""
    text = nest.first_line.text if nest.first_line.is_directive else ""
    if not re.match(r"(parallel\s*)?do(?!\s*simd)", text) or re.search("lastprivate|linear", text):
        return set()
    names = {name for listed in re.findall(r"private\s*\(([^)]*)\)", text) for name in re.findall(r"[\w$]+", listed)}
    return names | {index.variable.name for statement in walk([nest]) for index in statement.indices}


class _Builder:
    def __init__(self, executor: Executor, liveness: Liveness) -> None:
        self.executor, self.memory, self.graph, self.liveness = (executor, executor.memory, executor.graph, liveness)
        self.passing = Passing(executor.calls.names, executor.nest.scope)

    def build(self, call: Reference | None) -> Stage:
        executor, memory = self.executor, self.memory
        stage = Stage(executor.nest, call, self.passing)
        if call:
            self._add_intrinsic(stage, call, *executor.run_reduction(call))
        else:
            executor.run()
            self._add_variables(stage)
        stores = {element: cell.value for element, cell in memory.cells.items() if element[0] in memory.outputs}
        self._check([*stores.values(), *stage.outputs])
        if not stores and not stage.totals:
            raise Refusal("its iterations all set the same variables", "dependence")
        stage.requirements, stage.inlined, stage.reads_first = (
            memory.requirements,
            list(executor.inliner.inlined),
            executor.reads_first,
        )
        if stage.reads_first and len(memory.outputs) > 1:
            raise Refusal("a function in it writes an array; call that function before the statement")
        stage.skipped = executor.skipped
        stage.axes = dict(enumerate(memory.axes))
        subscripts = [subscript for _, each in (*stores, *memory.inputs) for subscript in each]
        needed = {value for value in reachable([*stage.invariants, *subscripts]) if value.is_invariant}
        loads = [
            v
            for v in reachable([*stores.values(), *stage.outputs], "load")
            if v.operation == "load" and v not in needed and not self._is_number(v)
        ]
        stage.axes, stage.views, stage.loads, stage.stores = find_views(memory, loads, stores, stage.reads_first)
        self._add_arguments(stage)
        stage.lengths = [
            self.graph.add(self.graph.subtract(axis.last, axis.first), 1).constant for axis in stage.axes.values()
        ]
        return stage

    def _add_intrinsic(self, stage: Stage, call: Reference, element: Element, type_: Type) -> None:
        kind, graph = REDUCTIONS[call.name], self.graph
        initial = self.memory.neutral(kind)
        if call.name == "count":
            type_ = Type("integer", stage.statement.scope.source.options.integer_bytes)
        elif type_.base == "integer" and any(
            storage.type and storage.type.bytes < 4 for storage, _ in self.memory.inputs
        ):
            raise Refusal(f"it takes {call.name} of integers of 1 or 2 bytes")
        if type_.base == "integer":
            starts = {"maxval": -(2**31), "minval": 2**31 - 1, "all": 1}
            initial = graph.make("number", initial.type, (), f"{starts.get(call.name, 0)}.0")
        stage.totals = [Total(kind, self.memory.cells[element].value, initial, type_)]
        stage.results = [(call, LOGICAL if call.name in ("any", "all") else type_)]

    def _add_variables(self, stage: Stage) -> None:
        memory = self.memory
        reduced = [element for element in memory.reductions if element in memory.cells]
        for element in reduced:
            type_ = memory.type_of(element[0])
            if (
                any(storage is element[0] for storage, _ in memory.inputs - set(reduced))
                or element[0] in memory.outputs
            ):
                raise Refusal(f"it uses {element[0].name} while it is still adding to it", "dependence")
            for storage, subscripts in reduced:
                differences = [self.graph.subtract(a, b).constant for a, b in zip(subscripts, element[1], strict=False)]
                if storage is element[0] and subscripts != element[1] and not any(differences):
                    raise Refusal(f"it adds to elements of {storage.name} that may be the same", "dependence")
            stage.totals.append(
                Total(memory.reductions[element], memory.cells[element].value, memory.initial(element), type_)
            )
            stage.results.append((self.passing.visible(element), type_))
        private_by_directive = _private_by_directive(stage.statement)
        for element, cell in memory.cells.items():
            storage, subscripts = element
            if (
                storage.is_local
                or storage in memory.outputs
                or element in memory.reductions
                or storage in stage.private
            ):
                continue
            if not storage.owner and storage.symbol.name in private_by_directive:
                continue
            if (
                not subscripts
                and not storage.owner
                and not self.liveness.is_live_after(stage.statement, storage.symbol)
            ):
                continue
            if not subscripts and cell.value.is_invariant:
                stage.left.append(cell.value)
                if cell.value.type == LONG:
                    size = self.graph.make("abs", LONG, (cell.value,))
                    memory.require(
                        self.graph.compare("<", size, self.graph.integer(2**53)), "it leaves a very large integer"
                    )
                stage.results.append((self.passing.visible(element), memory.type_of(storage)))
            else:
                stage.private.append(storage)

    def _check(self, outputs: list[Value]) -> None:
        memory = self.memory
        for value in reachable(outputs):
            if value.operation == "stale":
                raise Refusal(
                    f"it may read a value of {value.detail} from another iteration, or from before the nest",
                    "dependence",
                )
        for storage, _ in memory.inputs:
            if storage in memory.private:
                raise Refusal(
                    f"several iterations update the same elements of {storage.name}, as a sum along an axis does",
                    "dependence",
                )
        for element, depth in memory.depths.items():
            if depth < len(memory.axes):
                raise Refusal(
                    f"it sets {element[0].name} outside its innermost loop; give that statement a nest of its own"
                )
        changed = {storage for storage, _ in memory.cells if not storage.is_local and storage not in memory.outputs}
        for storage in changed:
            for other in {
                other for other, _ in (*memory.inputs, *memory.cells) if other is not storage and not other.is_local
            }:
                if storage.may_alias(other) and (storage.symbol.has("pointer", "target", "associate") or storage.owner):
                    raise Refusal(f"{storage.name} and {other.name} may be the same variable")
        if len(self.memory.reductions) > MAX_REDUCTIONS:
            raise Refusal(f"it has more than {MAX_REDUCTIONS} reductions; split it")

    def _is_unchanged(self, storage: Storage) -> bool:
        return not any(output is storage or output.may_alias(storage) for output in self.memory.outputs)

    def _is_number(self, load: Value) -> bool:
        """Says whether the Fortran passes the value of an element, and not its array."""
        storage = load.detail
        assert isinstance(storage, Storage)
        is_safe = (storage, load.operands) in self.memory.sure or self._is_declared(storage, load.operands)
        is_small = storage.symbol.rank == 1 or storage.symbol.has("parameter")
        return (
            load.is_invariant
            and is_safe
            and is_small
            and self._is_unchanged(storage)
            and self.passing.can_name((storage, load.operands))
        )

    def _is_declared(self, storage: Storage, subscripts: tuple[Value, ...]) -> bool:
        """Says whether an element lies within bounds that are constants."""
        place = self.executor.evaluator.whole(storage)
        for subscript, lower, extent in zip(subscripts, place.lower, place.extents, strict=True):
            position = self.graph.subtract(subscript, lower).constant
            if position is None or not 0 <= position < (extent.constant or 0):
                return False
        return True

    def _add_arguments(self, stage: Stage) -> None:
        arrays = [view.storage for view in stage.views]
        for storage in arrays:
            if storage.symbol.has("parameter"):
                raise Refusal(f"it picks from the constant {storage.name} by a varying subscript; make that a variable")
        for value in reachable([*stage.invariants, *stage.outputs], "load"):
            if value.operation == "bound" and isinstance(value.detail, tuple):
                arrays.append(value.detail[0])
                stage.numbers.append(value)
            elif (
                value.operation in (*INPUTS, "load") and value not in stage.loads and isinstance(value.detail, Storage)
            ):
                if value.operation == "load":
                    self.passing.visible((value.detail, value.operands))
                    if not self._is_unchanged(value.detail):
                        raise Refusal(
                            f"its bounds or subscripts depend on {value.detail.name}, which it may change", "dependence"
                        )
                self.passing.reference((value.detail, value.operands))
                stage.numbers.append(value)
        stage.arrays = list(dict.fromkeys(arrays))
        for storage in stage.arrays:
            self.passing.reference((storage, ()))
        stage.used = {storage for storage, _ in self.memory.inputs} | self.memory.outputs
        if VIEW_BYTES * len(stage.views) + 8 * len(stage.numbers) > MAX_BYTES:
            raise Refusal(f"it uses {len(stage.views)} arrays or slices, which is too many; split it")
