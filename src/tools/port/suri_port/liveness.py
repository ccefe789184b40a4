"""Says whether the value that a statement leaves in a variable may be read later."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from .aliases import key_of
from .calls import Calls
from .program import INQUIRIES
from .symbols import Scope, Symbol
from .syntax import Expression, Reference, Statement, operands_of, references_in, walk

ALWAYS_LIVE = ("target", "pointer", "equivalence", "namelist", "volatile", "associate", "bind", "cray pointer")


@dataclass
class _Summary:
    """`exposed` may be read before it is defined, and `killed` is defined on every path."""

    exposed: set[Hashable] = field(default_factory=set)
    killed: set[Hashable] = field(default_factory=set)
    jumps: bool = False


class Liveness:
    def __init__(self, calls: Calls) -> None:
        self.calls, self.names, self.uneven_blocks = calls, calls.names, calls.program.uneven_blocks
        self._summaries: dict[Statement, _Summary] = {}
        self._after: dict[Statement, set[Hashable]] = {}
        self._shared: set[Hashable] = set()
        self._at_entry: dict[Scope, set[Hashable]] = {}
        self.readers: dict[Hashable, list[tuple[Statement, Reference]]] = defaultdict(list)
        for unit in calls.program.units:
            self._labels = {d for s in walk(unit.body) if not s.is_loop for d in s.destinations}
            self._at_entry[unit] = self._summarise_all(unit.body).exposed
            for reference in references_in(*(bound for symbol in unit.symbols() for bound in symbol.shape or ())):
                self._at_entry[unit] |= self._read_by(Statement("other", unit.header, unit), reference)
            self._pass_back(unit.body, set(), set())
            self._shared |= {key for key in self._at_entry[unit] if not _is_local(key, unit)}
        for statement in calls.statements:
            if any(site.arguments for site in calls.sites[statement]):
                self._shared |= self._after[statement] | self._summaries[statement].exposed

    def is_live_after(self, statement: Statement, symbol: Symbol) -> bool:
        key, unit, after = key_of(symbol), statement.scope.unit, self._after[statement]
        if key in after or symbol.has(*ALWAYS_LIVE) or (symbol.common and symbol.common[0] in self.uneven_blocks):
            return True
        if symbol.has("dummy", "result"):
            return True
        if _is_local(key, unit):
            is_kept = symbol.is_saved and unit.kind != "program" and key in self._at_entry[unit]
            inner = (self._at_entry.get(procedure, ()) for procedure in unit.procedures.values())
            return is_kept or any(key in exposed for exposed in inner)
        return key in self._shared or self.calls.program.is_library

    def _reads(self, statement: Statement) -> set[Hashable]:
        found: set[Hashable] = set()
        pending = statement.expressions
        for target in statement.targets:
            is_overwritten = statement.kind in ("assign", "allocate", "deallocate") and isinstance(target, Reference)
            pending += operands_of(target) if is_overwritten else [target]
        while pending:
            expression = pending.pop()
            site = self.calls.site_of(expression)
            is_inquiry = site is not None and site.is_intrinsic and site.name in INQUIRIES
            pending += operands_of(expression)[1:] if is_inquiry else operands_of(expression)
            pending += [o for first in operands_of(expression)[:1] if is_inquiry for o in operands_of(first)]
            if isinstance(expression, Reference):
                found |= self._read_by(statement, expression)
        return found

    def _read_by(self, statement: Statement, reference: Reference) -> set[Hashable]:
        if symbol := self.names.variable(statement.scope, reference):
            self.readers[key_of(symbol)].append((statement, reference))
            return set() if symbol.shape or symbol.has("parameter") else {key_of(symbol)}
        formula = self.names.find(statement.scope, reference.name)
        if not isinstance(formula, Symbol) or formula.formals is None:
            return set()
        inner = (r for r in references_in(formula.selector) if r.name not in (formula.name, *formula.formals))
        return {key for reference in inner for key in self._read_by(statement, reference)}

    def _keys(self, scope: Scope, targets: list[Expression]) -> set[Hashable]:
        names = (target for target in targets if isinstance(target, Reference) and target.is_name)
        return {key_of(symbol) for name in names if (symbol := self.names.variable(scope, name))}

    def _summarise_all(self, statements: list[Statement]) -> _Summary:
        total, killed = _Summary(), set[Hashable]()
        for statement in statements:
            if statement.line.label in self._labels:
                killed = set()
            summary = self._summarise(statement)
            total.exposed |= summary.exposed - killed
            killed |= summary.killed
            total.jumps |= summary.jumps
            if not total.jumps:
                total.killed |= summary.killed
        return total

    def _summarise(self, statement: Statement) -> _Summary:
        if statement in self._summaries:
            return self._summaries[statement]
        inner = [self._summarise_all(branch.body) for branch in statement.branches]
        indices = self._keys(statement.scope, [index.variable for index in statement.indices])
        summary = _Summary(self._reads(statement))
        for each in inner:
            summary.exposed |= each.exposed - indices
        is_jump = statement.kind in ("cycle", "exit", "return") or (not statement.is_loop and statement.destinations)
        summary.jumps = bool(is_jump) or any(each.jumps for each in inner)
        if statement.kind == "assign":
            summary.killed = self._keys(statement.scope, statement.targets)
        elif statement.kind == "do":
            summary.killed = indices
        elif statement.kind in ("if", "select") and any(not branch.tests for branch in statement.branches):
            summary.killed = set.intersection(*(each.killed for each in inner))
        self._summaries[statement] = summary
        return summary

    def _pass_back(self, statements: list[Statement], live: set[Hashable], elsewhere: set[Hashable]) -> None:
        """`elsewhere` is live at some place to which a jump from these statements may go."""
        elsewhere = elsewhere | live
        if any(statement.line.label in self._labels for statement in statements):
            elsewhere |= self._summarise_all(statements).exposed
        for statement in reversed(statements):
            summary = self._summaries[statement]
            self._after[statement] = live
            for branch in statement.branches:
                again = summary.exposed if statement.is_loop else set()
                again = again | self._keys(statement.scope, [index.variable for index in statement.indices])
                self._pass_back(branch.body, live | again, elsewhere)
            live = summary.exposed | (live - summary.killed) | (elsewhere if summary.jumps else set())


def _is_local(key: Hashable, unit: Scope) -> bool:
    return isinstance(key, Symbol) and key.scope.unit is unit
