"""Chooses the nests that become stages, and the procedures that stay as they are."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable
from functools import cache

from .aliases import Aliases, key_of
from .calls import Calls, closure
from .evaluation import REDUCTIONS
from .liveness import Liveness
from .memory import Storage
from .private import Privacy
from .stage import Stage, translate
from .symbols import Scope, Symbol
from .syntax import Expression, Foreign, Reference, Statement, operands_of, references_in, walk
from .values import Refusal, reachable

# A nest of fewer points is worth a stage only if it saves a transfer.
FEW_POINTS = 16
# A loop that sets the row for this many nests is a loop over rows, whatever else it may call.
MANY_ROWS = 16
SERIAL_REGION = re.compile(r"target\s*data|parallel(?!\s*sections)|workshare|single|master|masked|critical")

Candidate = tuple[Statement, int]


class Plan:
    """An `opaque` procedure is left unchanged. Its callers bring to the host all that it may touch."""

    def __init__(self, calls: Calls) -> None:
        self.calls, self.program = calls, calls.program
        self.aliases = Aliases(calls)
        self.liveness = Liveness(calls)
        self.refusals: dict[Statement, Refusal] = {}
        self.opaque: dict[Scope, str] = {}
        self.launching: set[Scope] = set()
        self._translated: dict[Candidate, Stage | Refusal] = {}
        self._row_loops: set[Statement] = set()
        # For each procedure, these nests work on one row, whose place a caller sets in these variables.
        self._rows: dict[Scope, dict[Statement, set[Symbol]]] = {}
        lines = [line for file in self.program.files for line in file.lines if line.is_directive]
        listed = {
            name for line in lines if line.text.startswith("threadprivate") for name in re.findall(r"[\w$]+", line.text)
        }
        shared = (s for scope in self.program.scopes for s in scope.symbols() if s.common and s.common[0] in listed)
        self._thread_private = listed | {symbol.name for symbol in shared}
        self._offloads = [line for line in lines if re.match(r"target\s*(enter\s*)?data", line.text)]
        self._sweep_variables = self._find_sweep_variables()
        self.left_alone: list[tuple[Statement, str]] = []
        self._is_serial = cache(self._can_be_serial)
        self._choose_all()
        # Each stage that is dropped may leave a region parallel, or a procedure pure.
        while self._drop_unsound() or self._find_opaque():
            self._choose_all()
        self.viewed = {view.key for stage in self.stages for view in stage.views}
        self.tracked = self.aliases.names_for(self.viewed)
        for number, stage in enumerate(self.stages):
            stage.number = number

    def launches(self, statement: Statement) -> bool:
        return statement in self._launching_statements

    def is_sealed(self, statement: Statement) -> bool:
        """Says whether no call can be inserted within a construct, or is worth it there."""
        if statement.kind == "omp":
            return not self._is_serial(statement) or not self.launches(statement)
        has_directive = statement.first_line is not statement.line
        return statement.kind in ("where", "forall", "concurrent") or has_directive or statement in self._sweeps

    def _can_be_serial(self, region: Statement) -> bool:
        """Says whether the region means the same on one thread."""
        called = self.calls.and_callees(self.calls.called_within([region]))
        if not SERIAL_REGION.match(region.line.text) or (
            called and re.search(r"default\s*\(\s*\w*private", region.line.text)
        ):
            return False
        for statement in walk([region, *(statement for procedure in called for statement in procedure.body)]):
            names = {reference.name for reference in references_in(*statement.targets, *statement.expressions)}
            if "omp_get_thread_num" in names or not names.isdisjoint(self._thread_private):
                return False
        return True

    def _choose_all(self) -> None:
        self.refusals = {}
        self._sweeps = set(self._row_loops)
        self.stages: list[Stage] = []
        for unit in self.program.units:
            self.stages += self._choose(unit.body, []) if unit not in self.opaque else []
        written = self.aliases.names_for(view.key for s in self.stages if not _is_small(s) for view, _ in s.stores)
        busy: set[Statement | Scope] = set()
        for statement in (stage.statement for stage in self.stages if not _is_small(stage)):
            busy.update(statement.ancestors(), [statement.scope.unit])
        small = {stage for stage in self.stages if _is_small(stage) and not self._saves_transfer(stage, written, busy)}
        for statement in (stage.statement for stage in small if stage.statement.is_loop):
            self.refusals[statement] = Refusal(f"it has fewer than {FEW_POINTS} points")
        self.stages = [stage for stage in self.stages if stage not in small]
        self.stages_of: dict[Statement, list[Stage]] = {}
        for stage in self.stages:
            self.stages_of.setdefault(stage.statement, []).append(stage)
        procedures = self.calls.and_callers(stage.statement.scope.unit for stage in self.stages)
        self.launching = procedures - set(self.opaque)
        direct = [*self.stages_of, *(site.statement for callee in procedures for site in self.calls.callers[callee])]
        self._launching_statements = closure(direct, lambda statement: [statement.parent] if statement.parent else [])

    def _saves_transfer(self, stage: Stage, written: set[Hashable], busy: set[Statement | Scope]) -> bool:
        loop = next((around for around in stage.statement.ancestors() if around.is_loop), None)
        is_among_stages = (loop or stage.statement.scope.unit) in busy or (loop is None and bool(stage.axes))
        return is_among_stages and any(view.key in written for view, _ in stage.stores)

    def _choose(self, statements: list[Statement], loops: list[Statement]) -> list[Stage]:
        return [stage for statement in statements for stage in self._choose_in(statement, loops)]

    def _choose_in(self, statement: Statement, loops: list[Statement]) -> list[Stage]:
        if statement.kind == "omp" and not self._is_serial(statement):
            self.refusals[statement] = Refusal(
                "its OpenMP region needs its threads, for tasks, private data or their numbers"
            )
            return []
        if self._is_nest(statement):
            outcome = self._translate(statement, None)
            if isinstance(outcome, Stage):
                if not self._is_part_of_sweep(outcome, loops):
                    return [outcome]
                outcome = Refusal("it is one row or plane of a loop that stays Fortran")
            elif statement.kind == "do" and not self.is_sealed(statement):
                return self._choose_within(statement, outcome, loops)
            if statement.kind != "assign" or self.program.rank_of(statement.scope, statement.targets[0]):
                self.refusals[statement] = outcome
            if statement.kind != "assign":
                return []
        if statement.kind != "omp" and self.is_sealed(statement):
            return []
        stages = [self._translate(statement, call) for call in self._reductions_in(statement)]
        for outcome in stages:
            if isinstance(outcome, Refusal):
                self.refusals[statement] = outcome
        chosen = [s for s in stages if isinstance(s, Stage) and not self._is_part_of_sweep(s, loops)]
        return chosen + self._choose(statement.body, loops + [statement] * statement.is_loop)

    def _choose_within(self, loop: Statement, refusal: Refusal, loops: list[Statement]) -> list[Stage]:
        self.refusals[loop] = refusal
        stages = self._choose(loop.body, [*loops, loop])
        inner = [statement for statement in walk(loop.body) if statement in self.refusals]
        if loop in self._sweeps and all(len(stage.axes) < 2 for stage in stages):
            stages = []
        else:
            self._sweeps.discard(loop)
        if all(map(_is_small, stages)) and self._sweeps_an_array(loop):
            for statement in inner:
                del self.refusals[statement]
        else:
            del self.refusals[loop]
        return stages

    def _sweeps_an_array(self, loop: Statement) -> bool:
        """Says whether the loop's index is a subscript of an array in its innermost statements."""
        index = loop.indices[0].variable
        inner = [s for s in loop.body if s.is_loop] or [loop]
        arrays = (
            r for s in walk(inner) for r in references_in(*s.targets, *s.operands) if self.aliases.key_in(s.scope, r)
        )
        return any(index in references_in(*array.arguments) for array in arrays) or bool(
            self.calls.and_callees(self.calls.called_within([loop])) & set(self._rows)
        )

    def _is_nest(self, statement: Statement) -> bool:
        if statement.kind == "assign":
            target = statement.targets[0]
            is_array = self.aliases.key_in(statement.scope, target) is not None
            return is_array and (
                self.program.rank_of(statement.scope, target) != 0 or not self._reductions_in(statement)
            )
        if statement.kind not in ("do", "concurrent", "forall", "where"):
            return False
        return any(s.kind in ("assign", "call") for s in walk(statement.body))

    def _reductions_in(self, statement: Statement) -> list[Reference]:
        has_functions = any(site.is_function and not site.is_intrinsic for site in self.calls.sites[statement])
        if (
            statement.kind not in ("assign", "if", "call", "io")
            or has_functions
            or hasattr(statement.tree, "is_respelled")
        ):
            return []
        found = []
        pending: list[Expression] = list(statement.branches[0].tests if statement.kind == "if" else statement.operands)
        while pending:
            expression = pending.pop()
            site = self.calls.site_of(expression)
            if site and site.is_intrinsic and site.name in REDUCTIONS:
                found.append(site.reference)
            elif not isinstance(expression, Foreign):
                pending += operands_of(expression)
        return found

    def _translate(self, statement: Statement, call: Reference | None) -> Stage | Refusal:
        candidate = (statement, id(call))
        if candidate not in self._translated:
            try:
                self._check_directives(statement)
                stage = self._translated[candidate] = translate(self.calls, self.liveness, statement, call)
                for view in stage.views:
                    # The Fortran passes a scalar's value, which must not be an element that the stage writes.
                    for scalar in (
                        s for s in stage.used if view.writes and s.symbol.has("associate") and not s.symbol.shape
                    ):
                        if view.key in self.aliases.names_for([scalar.symbol]):
                            raise Refusal(f"{scalar.name} may be an element of {view.storage.name}, which it writes")
                    if view.writes and view.offsets != view.sure and view.key in self.aliases.read_only:
                        raise Refusal(f"it may write {view.storage.name}, for which a caller passes a constant")
                    if obstacle := self.aliases.obstacles.get(view.key):
                        raise Refusal(f"the uses of {view.storage.name} cannot all be followed, since {obstacle}")
            except Refusal as refusal:
                self._translated[candidate] = refusal
            except RecursionError:
                self._translated[candidate] = Refusal("it is too deeply nested")
        return self._translated[candidate]

    def _check_directives(self, statement: Statement) -> None:
        if self._offloads:
            raise Refusal(f"OpenMP keeps arrays on a device at {self._offloads[0].origin}; compile without -fopenmp")
        directive = statement.first_line
        if directive is statement.line:
            return
        if statement.line.label is not None or statement.kind == "assign":
            raise Refusal("it has both a label and a directive, or is atomic")
        is_orphaned = directive.text.startswith("do") and not any(s.kind == "omp" for s in statement.ancestors())
        if is_orphaned and self.program.is_library:
            raise Refusal("its `!$omp do` may belong to a parallel region in a caller that is not among the sources")

    def _find_sweep_variables(self) -> set[Hashable]:
        """Returns the variables that may hold the index of a row, in a procedure that a loop calls."""
        found: set[Hashable] = set()
        for statement in self.calls.statements:
            is_looked_up = statement.kind == "assign" and self.aliases.key_in(statement.scope, statement.operands[0])
            if statement.kind == "do" or (is_looked_up and statement.parent and statement.parent.is_loop):
                found |= {key_of(symbol) for symbol in self.calls.defined_by(statement) if not symbol.shape}
        passed: dict[Hashable, list[Hashable]] = {}
        for statement in self.calls.statements:
            for actual, dummy in (pair for site in self.calls.sites[statement] for pair in site.pairs()):
                for symbol in self.calls.symbols_in(statement.scope, actual)[:1] if not dummy.shape else ():
                    passed.setdefault(key_of(symbol), []).append(dummy)
        return closure(found, lambda key: passed.get(key, ()))

    def _is_part_of_sweep(self, stage: Stage, loops: list[Statement]) -> bool:
        """Says whether each call of the stage would do only a small part of what a loop round it does."""
        unit = stage.statement.scope.unit
        for view in stage.views:
            bases = [base for base, _ in view.subscripts[:3]] if len(view.subscripts) > min(len(stage.axes), 3) else []
            symbols = [v.detail.symbol for v in reachable(bases) if isinstance(v.detail, Storage)]
            for loop in reversed(loops):
                indices = [s for index in loop.indices for s in self.calls.symbols_in(loop.scope, index.variable)]
                is_swept = any(symbol in indices for symbol in symbols)
                if len(stage.axes) < 2 and is_swept:
                    if not view.writes and stage.axes:
                        self._sweeps.add(loop)
                    return True
                is_alone = len([s for s in loop.body if s.is_loop or s.kind in ("assign", "call")]) == 1
                if (
                    is_swept
                    and view.writes
                    and is_alone
                    and loop in self.refusals
                    and self.refusals[loop].kind == "dependence"
                ):
                    return True
            is_given = (s for s in symbols if s.has("dummy") or s.scope.unit is not unit or s.common)
            if len(stage.axes) == 1 and any(key_of(symbol) in self._sweep_variables for symbol in is_given):
                self._rows.setdefault(unit, {})[stage.statement] = set(symbols)
                return True
        return False

    def _find_opaque(self) -> bool:
        calls, reasons = self.calls, dict[Scope, str]()

        def add(procedures: set[Scope], reason: str) -> None:
            for procedure in calls.and_callees(procedures):
                reasons.setdefault(procedure, reason)

        add(calls.unseen_callees(), "an operator or an assignment calls it")
        for unit in self.program.units:
            is_known_elsewhere = (
                unit in calls.indirect or unit.parent is None or "module" in unit.prefixes or self.program.is_library
            )
            is_pure = "pure" in unit.prefixes and (is_known_elsewhere or unit not in self.launching)
            if is_pure or not unit.prefixes.isdisjoint(("elemental", "entry")):
                add({unit}, "it is pure or elemental, has an `entry`, or is called from such a procedure")
        add(self.aliases.called_by_declarations(), "a declaration calls it")
        grids = [
            stage
            for stage in self.stages
            if sum(length is None or length >= FEW_POINTS for length in stage.lengths) > 1
        ]
        for statement in (statement for statement in calls.statements if statement.scope.unit not in self.opaque):
            for site in calls.sites[statement]:
                given = {calls.procedure_value(statement.scope, actual) for actual in site.actuals if site.is_foreign}
                add(
                    {procedure for procedure in given if procedure},
                    f"{site.name} gets it, and may call it from anywhere",
                )
                if len(statement.branches) > 1 or statement.kind == "associate":
                    add(set(site.arguments), "an `if` with several tests calls it")
            is_stage = any(not stage.call for stage in self.stages_of.get(statement, ()))
            if is_stage or self.is_sealed(statement) or self._calls_per_row(statement, grids):
                add(
                    calls.called_within([statement]),
                    f"the loop or region at {statement.line.origin} calls it for each point or row",
                )
        added = {unit: reason for unit, reason in reasons.items() if unit.kind != "program" and unit not in self.opaque}
        self.opaque |= added
        lost = (
            stage.statement for stage in self.stages if stage.statement.scope.unit in added and not _is_small(stage)
        )
        self.left_alone += [(statement, added[statement.scope.unit]) for statement in lost]
        return bool(added)

    def _calls_per_row(self, loop: Statement, grids: list[Stage]) -> bool:
        """Tells a loop over points or rows from a time loop. A wrong guess costs only speed."""
        called = self.calls.and_callees(self.calls.called_within([loop])) if loop.is_loop else set()
        if not called:
            return False
        sweeps = sum(1 for s in grids if s.statement.scope.unit in called or loop in s.statement.ancestors())
        rows = [variables for procedure in called for variables in self._rows.get(procedure, {}).values()]
        defined = {
            symbol for s in (loop, *loop.body) if s.kind in ("do", "assign") for symbol in self.calls.defined_by(s)
        }
        if sweeps:
            if sum(not variables.isdisjoint(defined) for variables in rows) >= MANY_ROWS:
                self._row_loops.add(loop)
            return loop in self._row_loops
        if any(site.name.startswith("mpi_") for p in called for s in walk(p.body) for site in self.calls.sites[s]):
            return False
        is_deep = any(self.calls.called_within([inner]) for inner in walk(loop.body) if inner.is_loop)
        return bool(rows) or (is_deep and (bool(grids) or not self.launches(loop)))

    def _drop_unsound(self) -> bool:
        privacy, dropped = Privacy(self.calls, self.liveness, self.stages), {}
        received = self.aliases.names_for(
            key
            for statement in self.calls.statements
            for site in self.calls.sites[statement]
            if site.name == "mpi_irecv"
            and (statement.scope.unit in self.opaque or any(map(self.is_sealed, statement.ancestors())))
            if (key := self.aliases.key_in(statement.scope, site.actuals[0]))
        )
        for stage in self.stages:
            for storage in stage.private:
                if reader := privacy.reader_of(storage):
                    dropped[stage] = f"each iteration sets {storage.name} anew, but its last value may be used {reader}"
            for view in stage.views:
                if view.key in received:
                    dropped[stage] = f"MPI receives into {view.storage.name} where that cannot be followed"
        for stage, reason in dropped.items():
            self._translated[stage.statement, id(stage.call)] = Refusal(reason)
        return bool(dropped)


def _is_small(stage: Stage) -> bool:
    return None not in stage.lengths and math.prod(filter(None, stage.lengths)) < FEW_POINTS
