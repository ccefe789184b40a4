"""Finds the names under which an array can be reached, and the arrays that must stay on the host.

Memory flows from an actual argument to its dummy, and from a target to its pointer. Two names may stand for the same
memory if some memory flows to both.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable

from .calls import Calls, Site, closure
from .program import INQUIRIES
from .symbols import Scope, Symbol
from .syntax import Constructor, Expression, Foreign, Reference, Statement, Triplet, operands_of, references_in, walk

# The inserted lines call these intrinsics.
NEEDED = ("lbound", "allocated", "associated", "present")
SHARED = ("equivalence", "namelist", "cray pointer", "volatile", "codimension", "assumed rank")
KEEPS_ADDRESS = re.compile(
    r"(c_)?loc$|c_f_pointer$|mpi_(win_|get_address|address|\w+_init$|file_i|file_\w+_begin|imrecv"
    r"|i(all|bcast|gather|scatter|reduce|scan|exscan|neighbor))|\w*fftw\w*plan"
)


def key_of(symbol: Symbol) -> Hashable:
    return f"%{symbol.name}" if symbol.scope.kind == "type" else symbol.common or symbol


class Aliases:
    def __init__(self, calls: Calls) -> None:
        self.calls, self.program, self.names = calls, calls.program, calls.names
        self._sources: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._names: dict[Hashable, set[Hashable]] = defaultdict(set)
        # The first of these concerns a name's memory under all its names, and the second only what flows from the name.
        self._pinned: dict[Hashable, str] = {}
        self._odd: dict[Hashable, str] = {}
        self._given_constants: list[Hashable] = []
        # A library may keep the address of these, and use it in a later call.
        lent: list[Hashable] = []
        for scope in self.program.scopes:
            lent += [key_of(symbol) for symbol in scope.symbols() if symbol.common or symbol.has("bind")]
            self._check_declarations(scope)
        self._check_common_blocks()
        for statement in calls.statements:
            self._add_statement(statement)
            for site in calls.sites[statement]:
                lent += self._add_site(site)
        for procedure in calls.and_callees(calls.unseen_callees() | self.called_by_declarations()):
            self._pin_all(procedure, "an operator, a finaliser or a function in a declaration uses it", False)
        for unit in self.program.units:
            if any(self.names.find(scope, name) for scope in self._scopes_of(unit) for name in NEEDED):
                self._pin_all(unit, f"{unit.name} redefines one of {', '.join(NEEDED)}", True)
        self.obstacles = _spread(_spread(self._pinned, self._sources) | self._odd, self._names)
        constants = [symbol for scope in self.program.scopes for symbol in scope.symbols() if symbol.has("parameter")]
        self.read_only = closure([*constants, *self._given_constants], self._names.__getitem__)
        self.lent = self.names_for(lent)

    def names_for(self, keys: Iterable[Hashable]) -> set[Hashable]:
        """Returns the keys that may stand for the same memory as any of these."""
        return closure(closure(keys, self._sources.__getitem__), self._names.__getitem__)

    def key_in(self, scope: Scope, expression: Expression) -> Hashable | None:
        """Returns the key of the array of which an expression is a part."""
        if not isinstance(expression, Reference) or self.calls.site_of(expression):
            return None
        symbol = self.names.path(scope, expression)[-1]
        if symbol is None:
            return f"%{expression.parts[-1].name}" if len(expression.parts) > 1 else None
        return key_of(symbol) if symbol.shape or symbol.has("associate", "unknown") else None

    def is_gathered(self, scope: Scope, reference: Reference) -> bool:
        """Says whether a reference may take a component from each element of an array."""
        return len(reference.parts) > 1 and self.program.rank_of(scope, Reference(reference.parts[:-1])) != 0

    def is_picked(self, scope: Scope, expression: Expression) -> bool:
        """Says whether an array may be among the subscripts of a variable."""
        subscripts = expression.arguments if isinstance(expression, Reference) else ()
        return any(not isinstance(s, Triplet) and self.program.rank_of(scope, s) != 0 for s in subscripts)

    def _scopes_of(self, unit: Scope) -> set[Scope]:
        return {unit, *(statement.scope for statement in walk(unit.body))}

    def _flow(self, name: Hashable | None, source: Hashable | None, is_mutual: bool = False) -> None:
        if name is not None and source is not None:
            self._sources[name].add(source)
            self._names[source].add(name)
            if is_mutual:
                self._flow(source, name)

    def _pin(self, key: Hashable | None, reason: str) -> None:
        if key is not None:
            self._pinned.setdefault(key, f"{reason} (see {self._origin})")

    def _pin_all(self, unit: Scope, reason: str, with_dummies: bool) -> None:
        self._origin = unit.header.origin
        for statement in walk(unit.body):
            for reference in references_in(*statement.targets, *statement.expressions):
                key = self.key_in(statement.scope, reference)
                is_own = isinstance(key, Symbol) and key.scope.unit is unit
                if with_dummies or not (
                    is_own or len(reference.parts) > 1 and self._is_dummy(statement.scope, reference)
                ):
                    self._pin(key, reason)
        for symbol in unit.symbols() if with_dummies else ():
            self._pin(key_of(symbol), reason)

    def _is_dummy(self, scope: Scope, reference: Reference) -> bool:
        symbol = self.names.variable(scope, reference)
        return symbol is not None and symbol.has("dummy")

    def _formulas_of(self, symbol: Symbol) -> list[Expression]:
        formulas: list[Expression] = [*(symbol.shape or ())]
        return formulas + ([symbol.selector] if symbol.selector and symbol.formals is not None else [])

    def called_by_declarations(self) -> set[Scope]:
        return {
            procedure
            for scope in self.program.scopes
            for symbol in scope.symbols()
            for reference in references_in(*self._formulas_of(symbol))
            if not reference.is_name and not self.names.variable(scope, reference)
            for procedure in self.calls.procedures_named(scope, reference.name)
            if procedure
        }

    def _check_declarations(self, scope: Scope) -> None:
        self._origin = scope.header.origin
        for symbol in scope.symbols():
            if shared := next((word for word in SHARED if symbol.has(word)), None):
                self._pin(key_of(symbol), f"{symbol.name} is declared with `{shared}`")
            if scope.kind == "block" and not symbol.selector:
                self._pin(symbol, f"{symbol.name} is declared in a `block`; declare it in the procedure")
            if symbol.is_derived and (symbol.has(*SHARED) or (scope.kind == "block" and not symbol.selector)):
                for component in closure([symbol], self._components) - {symbol}:
                    self._pin(
                        key_of(component), f"the structure {symbol.name} is in a `block`, a `namelist` or the like"
                    )
            if symbol.has("result") and symbol.has("pointer"):
                self._pin(symbol, f"the function {scope.name} returns a pointer to it")
            if symbol.has("dummy") and (scope.entries or symbol.is_derived or symbol.rank > 7):
                self._pin(symbol, f"{scope.name} takes it in a way that cannot be followed")
            if symbol.has("pointer") and symbol.initial and not symbol.has("external"):
                self._flow(key_of(symbol), self.key_in(scope, symbol.initial))
            pending = self._formulas_of(symbol)
            while pending:
                expression = pending.pop()
                is_inquiry = isinstance(expression, Reference) and expression.name in INQUIRIES
                pending += operands_of(expression)[1 if is_inquiry else 0 :]
                self._pin(self.key_in(scope, expression), f"the declaration of {symbol.name} reads it")

    def _components(self, owner: Symbol) -> list[Symbol]:
        return [
            component for derived in self.names.lineage(self.names.type_of(owner)) for component in derived.symbols()
        ]

    def _check_common_blocks(self) -> None:
        for scope in self.program.scopes:
            self._origin = scope.header.origin
            for symbol in scope.symbols():
                if symbol.common and symbol.common[0] in self.program.uneven_blocks:
                    self._pin(symbol.common, f"the common block /{symbol.common[0]}/ is not declared alike everywhere")

    def _bind(self, scope: Scope, name: Hashable | None, target: Expression, what: str) -> None:
        """Makes a dummy argument, a pointer or an associate name stand for an expression."""
        is_mutual = isinstance(name, Symbol) and name.has("dummy") and name.has("pointer", "allocatable")
        self._flow(name, self.key_in(scope, target), is_mutual)
        if isinstance(target, Reference) and not self.calls.site_of(target):
            symbol = self.names.path(scope, target)[-1]
            is_odd = not symbol or not symbol.spec or symbol.is_derived or symbol.spec.base == "character"
            if name and (is_odd or self.is_gathered(scope, target)):
                self._odd[name] = f"at {self._origin}, {what} gets a part of a structure, text or a library's variable"

    def _add_statement(self, statement: Statement) -> None:
        scope, self._origin = statement.scope, statement.line.origin
        if statement.kind == "point":
            pointer, target = self.key_in(scope, statement.targets[0]), statement.operands[0]
            site = self.calls.site_of(target)
            self._bind(scope, pointer, target, "a pointer")
            if pointer is None:
                self._pin(self.key_in(scope, target), "a scalar pointer points into it")
            elif site and site.name != "null":
                self._pin(pointer, "it points to what a function returns")
        for branch in statement.branches if statement.kind == "associate" else ():
            for symbol in branch.scope.symbols():
                if symbol.selector:
                    self._bind(scope, symbol, symbol.selector, symbol.name)
                    is_value = self.is_picked(scope, symbol.selector) or not self.key_in(scope, symbol.selector)
                    if symbol.has("associate") and symbol.shape and is_value:
                        self._odd[symbol] = f"the associate name {symbol.name} stands for an array expression"
                    elif symbol.has("associate") and self.program.rank_of(scope, symbol.selector) is None:
                        self._pin(symbol, f"the associate name {symbol.name} stands for an array expression")
        for reference in references_in(*statement.targets, *statement.expressions):
            # A structure's pointer may take any array that its constructor gets.
            if len(reference.parts) == 1 and not reference.is_name and self.names.find(scope, reference.name, True):
                for inner in references_in(*reference.arguments):
                    if any(symbol.has("target", "pointer") for symbol in self.calls.symbols_in(scope, inner)):
                        self._pin(self.key_in(scope, inner), f"a constructor of {reference.name} gets it")
        for expression in (*statement.targets, *statement.expressions):
            if isinstance(expression, Foreign) and re.search(
                r"\w\s*\[|\)\s*\[", re.sub("'.*?'|\".*?\"", "", expression.text)
            ):
                for reference in references_in(expression):
                    self._pin(self.key_in(scope, reference), "it is used with a coarray")

    def _add_site(self, site: Site) -> list[Hashable]:
        scope, lent = site.statement.scope, []
        for actual, dummy in site.pairs():
            if dummy.shape:
                self._bind(scope, dummy, actual, f"the argument {dummy.name} of {dummy.scope.name}")
                self._given_constants += [dummy] if isinstance(actual, Constructor) else []
            elif dummy.has("pointer", "target"):
                self._pin(self.key_in(scope, actual), "a scalar pointer may point into it")
        keys = [self.key_in(scope, actual) for actual in site.actuals]
        if site.name == "move_alloc" and site.is_intrinsic:
            self._flow(keys[0], keys[-1], True)
        for actual, key in zip(site.actuals, keys, strict=True):
            if not site.arguments and KEEPS_ADDRESS.match(site.name):
                self._pin(key, f"{site.name} keeps its address")
            elif site.is_foreign and key and not re.match("mpi_|h5|nf(90)?_", site.name):
                symbols = self.calls.symbols_in(scope, actual)
                lent += [key] if any(symbol.has("target", "pointer") for symbol in symbols) else []
        return lent


def _spread(reasons: dict[Hashable, str], following: dict[Hashable, set[Hashable]]) -> dict[Hashable, str]:
    reached, pending = dict(reasons), list(reasons)
    for key in pending:
        for other in following[key]:
            if other not in reached:
                reached[other] = reached[key]
                pending.append(other)
    return reached
