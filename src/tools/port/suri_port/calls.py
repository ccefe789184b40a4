"""Which procedures each statement may call, and which variables the program may define."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from .program import INTRINSICS, SUBROUTINES, Program
from .symbols import ANY_PROCEDURE, Generic, Scope, Symbol
from .syntax import Expression, Foreign, Keyword, Literal, Reference, Statement, named, references_in, walk

T = TypeVar("T")

# These only read their buffer.
READING_MPI = ("mpi_send", "mpi_ssend", "mpi_bsend", "mpi_rsend", "mpi_isend", "mpi_issend")


def closure(roots: Iterable[T], following: Callable[[T], Iterable[T]]) -> set[T]:
    reached = set(roots)
    pending = list(reached)
    while pending:
        for item in following(pending.pop()):
            if item not in reached:
                reached.add(item)
                pending.append(item)
    return reached


@dataclass(eq=False)
class Site:
    """A call. It `is_foreign` if it may reach a procedure whose source we lack."""

    statement: Statement
    reference: Reference
    is_foreign: bool = False
    is_intrinsic: bool = False
    is_indirect: bool = False
    arguments: dict[Scope, dict[str, Expression]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.reference.parts[-1].name

    @property
    def is_function(self) -> bool:
        return self.statement.kind != "call" or self.statement.operands[0] is not self.reference

    @property
    def actuals(self) -> list[Expression]:
        return [a.value if isinstance(a, Keyword) else a for a in self.reference.arguments]

    def pairs(self) -> list[tuple[Expression, Symbol]]:
        return [
            (actual, callee.declare(dummy))
            for callee, arguments in self.arguments.items()
            for dummy, actual in arguments.items()
        ]


class Calls:
    def __init__(self, program: Program) -> None:
        self.program, self.names = program, program.names
        self.sites: dict[Statement, list[Site]] = defaultdict(list)
        self.callers: dict[Scope, list[Site]] = defaultdict(list)
        self.callees: dict[Scope, set[Scope]] = defaultdict(set)
        self._site_of: dict[int, Site] = {}
        self._generics: dict[str, list[Generic]] = defaultdict(list)
        self._bindings: dict[str, list[Scope]] = defaultdict(list)
        self._separate = {unit.name: unit for unit in program.units if "module" in unit.prefixes}
        self._entries = {name: unit for unit in program.units for name in unit.entries}
        for scope in program.scopes:
            for entity in scope.names.values():
                if isinstance(entity, Generic):
                    self._generics[entity.name].append(entity)
            for name in scope.bindings:
                self._bindings[name].append(scope)
        self.statements = [statement for unit in program.units for statement in walk(unit.body)]
        self.address_taken = self._find_address_taken()
        for statement in self.statements:
            for reference in references_in(*statement.targets, *statement.expressions):
                self._add_site(statement, reference)
        for scope in program.scopes:
            self._add_intrinsics_in_declarations(scope)
        self.defined = self._find_defined()

    def _add_intrinsics_in_declarations(self, scope: Scope) -> None:
        declaration = Statement("other", scope.header, scope)
        for symbol in scope.symbols():
            formula = symbol.selector if symbol.formals is not None else None
            for reference in references_in(*symbol.shape or (), symbol.initial, formula):
                if self.program.is_intrinsic(scope, reference):
                    self._site_of[id(reference)] = Site(declaration, reference, is_intrinsic=True)

    def site_of(self, reference: Expression) -> Site | None:
        return self._site_of.get(id(reference))

    def called_within(self, statements: list[Statement]) -> set[Scope]:
        return {callee for s in walk(statements) for site in self.sites[s] for callee in site.arguments}

    def and_callees(self, procedures: Iterable[Scope]) -> set[Scope]:
        return closure(procedures, self.callees.__getitem__)

    def and_callers(self, procedures: Iterable[Scope]) -> set[Scope]:
        return closure(procedures, lambda callee: (site.statement.scope.unit for site in self.callers[callee]))

    def unseen_callees(self) -> set[Scope]:
        """Returns what operators, assignments and the ends of objects call without naming it."""
        found = [p for name in self._generics if "(" in name for p in self._specifics(name)]
        found += [p for name in self._bindings if "(" in name for p, _ in self._bound(name, set())]
        return {procedure for procedure in found if procedure}

    @cached_property
    def indirect(self) -> set[Scope]:
        """Returns the procedures that may be called through a binding or a pointer."""
        return {p for name in self._bindings for p, _ in self._bound(name, set()) if p} | set(self.address_taken)

    @cached_property
    def specifics(self) -> set[Scope]:
        return {procedure for name in self._generics for procedure in self._specifics(name) if procedure}

    def procedures_named(self, scope: Scope, name: str, is_specific: bool = False) -> list[Scope | None]:
        """Returns what a name may call, with None for a procedure whose source we lack."""
        entity = self.names.find(scope, name)
        if isinstance(entity, Generic):
            if not is_specific:
                return self._specifics(entity.name)
            entity = entity.scope.procedures.get(name)
        if isinstance(entity, Symbol) and entity.has("dummy", "pointer"):
            return [*self.address_taken, None]
        if isinstance(entity, Symbol) and entity.has("result"):
            entity = entity.scope
        if isinstance(entity, Scope) and "interface" not in entity.prefixes:
            return [entity]
        name = entity.name if entity else name
        return [self._separate.get(name) or self.names.externals.get(name) or self._entries.get(name)]

    def _specifics(self, name: str) -> list[Scope | None]:
        return [
            procedure
            for generic in self._generics[name]
            for specific in generic.specifics
            for procedure in self.procedures_named(generic.scope, specific, True)
        ]

    def _bound(self, name: str, seen: set[str]) -> list[tuple[Scope | None, str | None]]:
        found: list[tuple[Scope | None, str | None]] = []
        seen.add(name)
        for derived in self._bindings.get(name, ()):
            targets, passed = derived.bindings[name]
            for target in targets:
                if target == ANY_PROCEDURE:
                    found += [(procedure, passed) for procedure in (*self.address_taken, None)]
                elif target.startswith("%"):
                    found += self._bound(target[1:], seen) if target[1:] not in seen else []
                else:
                    found += [(p, passed) for p in self.procedures_named(derived.unit, target, True) if p]
        return found

    def procedure_value(self, scope: Scope, expression: Expression) -> Scope | None:
        """Returns the procedure that an argument or a pointer's target names."""
        if not isinstance(expression, Reference) or not expression.is_name:
            return None
        entity = self.names.find(scope, expression.name)
        if isinstance(entity, Symbol) and (not entity.has("external") or entity.has("dummy", "pointer")):
            return None
        return self.procedures_named(scope, expression.name, True)[0] if entity else None

    def _find_address_taken(self) -> list[Scope]:
        self.address_taken = []
        mentions = [(s.scope, r) for s in self.statements for r in references_in(*s.operands)]
        mentions += [
            (scope, named(name))
            for scope in self.program.scopes
            for name, mark in scope.marked
            if mark == "address taken"
        ]
        found = (self.procedure_value(scope, reference) for scope, reference in mentions)
        return [procedure for procedure in dict.fromkeys(found) if procedure]

    def _add_site(self, statement: Statement, reference: Reference) -> None:
        site, scope = Site(statement, reference), statement.scope
        if reference.parts[-1].arguments is None:
            return
        targets: list[tuple[Scope | None, str | None]] = []
        symbol = self.names.path(scope, reference)[-1]
        if len(reference.parts) > 1:
            if symbol or (site.is_function and site.name not in self._bindings):
                return
            targets, site.is_indirect = self._bound(site.name, set()) or [(None, None)], True
        elif symbol or (statement.kind != "call" and any(reference is t for t in statement.targets)):
            return
        elif self.program.is_intrinsic(scope, reference) and (site.is_function or site.name in SUBROUTINES):
            site.is_intrinsic = True
        else:
            entity = self.names.find(scope, site.name)
            is_formula = isinstance(entity, Symbol) and entity.formals is not None
            is_constructor = not isinstance(entity, Generic) and self.names.find(scope, site.name, True)
            if is_formula or is_constructor:
                return
            site.is_indirect = isinstance(entity, Symbol) and entity.has("dummy", "pointer")
            targets = [(procedure, None) for procedure in self.procedures_named(scope, site.name)]
        for procedure, passed in targets:
            if procedure is None:
                site.is_foreign |= not site.is_indirect or self.program.is_library
            elif (arguments := self._associate(site, procedure, passed)) is not None:
                site.arguments[procedure] = arguments
                self.callers[procedure].append(site)
                self.callees[scope.unit].add(procedure)
        # A generic name may extend an intrinsic, which is then one more candidate.
        site.is_foreign |= site.name in INTRINSICS and isinstance(self.names.find(scope, site.name), Generic)
        site.is_foreign |= not site.arguments and not site.is_intrinsic
        self.sites[statement].append(site)
        self._site_of[id(reference)] = site

    def _associate(self, site: Site, procedure: Scope, passed: str | None) -> dict[str, Expression] | None:
        """Pairs dummies with actual arguments, unless the call cannot mean this procedure."""
        dummies, arguments = list(procedure.dummies), dict[str, Expression]()
        if procedure.entries:
            return arguments
        if passed is not None and dummies:
            arguments[passed or dummies[0]] = Reference(site.reference.parts[:-1])
            dummies = [dummy for dummy in dummies if dummy not in arguments]
        if len(site.reference.arguments) > len(dummies) or site.is_function != (procedure.kind == "function"):
            return None
        for dummy, actual in zip(dummies, site.reference.arguments, strict=False):
            if isinstance(actual, Keyword):
                dummy, actual = actual.name, actual.value
            arguments[dummy] = actual
        if not set(arguments) <= set(procedure.dummies):
            return None
        if site.is_indirect or isinstance(self.names.find(site.statement.scope, site.name), Generic):
            for name in procedure.dummies:
                if not self._fits(
                    site.statement.scope, arguments.get(name), procedure.declare(name), not site.is_indirect
                ):
                    return None
        return arguments

    def _fits(self, scope: Scope, actual: Expression | None, dummy: Symbol, is_generic: bool) -> bool:
        if actual is None:
            return dummy.has("optional")
        rank = self.program.rank_of(scope, actual)
        takes_any_rank = dummy.has("assumed rank") or "elemental" in dummy.scope.prefixes
        # Only a generic name forbids passing an element or an array to an array of another rank.
        is_sequence = not is_generic and dummy.shape is not None and dummy.shape[-1].last is not None
        if rank is not None and rank != dummy.rank and not takes_any_rank and not is_sequence:
            return False
        symbol = self.names.path(scope, actual)[-1] if isinstance(actual, Reference) else None
        given = (
            self.program.type_of_literal(scope, actual)
            if isinstance(actual, Literal)
            else symbol and self.program.type_of(symbol)
        )
        if symbol and (own := self.names.type_of(symbol)) and (declared := self.names.type_of(dummy)):
            return declared in self.names.lineage(own) or own in self.names.lineage(declared)
        wanted = self.program.type_of(dummy)
        return not given or not wanted or given == wanted

    def may_define(self, site: Site, actual: Expression) -> bool:
        if site.is_intrinsic:
            return not site.is_function
        if site.is_foreign or any(callee.entries for callee in site.arguments):
            is_sent = site.name in (*READING_MPI, "mpi_sendrecv") and actual is site.actuals[0]
            return not is_sent
        return any(given is actual and dummy in self.defined for given, dummy in site.pairs())

    def symbols_in(self, scope: Scope, expression: Expression) -> list[Symbol]:
        """Returns the variable that an expression designates, and its components."""
        if not isinstance(expression, Reference):
            return []
        return [symbol for symbol in self.names.path(scope, expression) if symbol]

    def defined_by(self, statement: Statement) -> list[Symbol]:
        targets = [*statement.targets, *(index.variable for index in statement.indices)]
        targets += [
            named(name) for e in statement.targets + statement.operands if isinstance(e, Foreign) for name in e.indices
        ]
        targets += [o for t in statement.targets if not isinstance(t, Reference) for o in references_in(t)]
        for site in self.sites[statement]:
            given = [*site.actuals, *(actual for actual, _ in site.pairs())]
            targets += [actual for actual in given if self.may_define(site, actual)]
        return [symbol for target in targets for symbol in self.symbols_in(statement.scope, target)]

    def _find_defined(self) -> set[Symbol]:
        self.defined = set()
        direct = [symbol for statement in self.statements for symbol in self.defined_by(statement)]
        direct += [
            symbol
            for scope in self.program.scopes
            for symbol in scope.symbols()
            if symbol.common
            or symbol.has("target", "namelist", "equivalence", "volatile", "bind", "data", "intent(out)")
            or (self.program.is_library and scope.kind == "module" and not symbol.has("parameter"))
        ]
        reaches: dict[Symbol, list[Symbol]] = defaultdict(list)
        for statement in self.statements:
            for site in self.sites[statement]:
                for actual, dummy in site.pairs():
                    if not dummy.has("value") and (
                        not dummy.has("intent(in)") or dummy.has("pointer") or dummy.is_derived
                    ):
                        reaches[dummy] += self.symbols_in(statement.scope, actual)
            for branch in statement.branches if statement.kind == "associate" else ():
                for symbol in branch.scope.symbols():
                    reaches[symbol] += self.symbols_in(statement.scope, symbol.selector) if symbol.selector else []
        return closure(direct, lambda symbol: reaches.get(symbol, ()))
