"""Scopes, and what the names in them mean."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from .source import Source
from .syntax import Expression, Foreign, Line, Reference, Statement, Triplet, integer

KINDS = {"real32": 4, "real64": 8, "real128": 16, "int8": 1, "int16": 2, "int32": 4, "int64": 8}
C_KINDS = {"c_float": 4, "c_double": 8, "c_int": 4, "c_int32_t": 4, "c_int64_t": 8, "c_bool": 1}
INTRINSIC_MODULES = {"iso_fortran_env": KINDS, "iso_c_binding": C_KINDS}
# All names of these modules have a prefix that users avoid.
LIBRARY_MODULES = ("mpi", "mpi_f08", "omp_lib", "omp_lib_kinds", "ieee_arithmetic", "ieee_exceptions")
LIBRARY_PREFIXES = ("mpi_", "omp_", "ieee_")
# A binding to this is a pointer to a procedure. A binding to "%name" is generic.
ANY_PROCEDURE = "*"


@dataclass(frozen=True)
class TypeSpec:
    """`base` is real, double, integer, logical, complex, character, type or class."""

    base: str
    kind: Expression | None = None
    name: str = ""
    # The names are looked up here, if that is not in the symbol's own scope.
    scope: Scope | None = field(default=None, compare=False)


@dataclass(eq=False)
class Symbol:
    """A variable, a constant or a component. An assumed size has the upper bound `Foreign("*")`."""

    name: str
    scope: Scope
    spec: TypeSpec | None = None
    shape: tuple[Triplet, ...] | None = None
    attributes: set[str] = field(default_factory=set)
    initial: Expression | None = None
    common: tuple[str, int] | None = None
    # An associate name stands for its selector, and a statement function for its formula.
    selector: Expression | None = None
    formals: list[str] | None = None

    def has(self, *attributes: str) -> bool:
        return not self.attributes.isdisjoint(attributes)

    @property
    def rank(self) -> int:
        return len(self.shape or ())

    @property
    def layout(self) -> int:
        """Says what the run time must know beyond the array's descriptor. `Layout` in program.hpp has the meanings."""
        last = self.shape[-1] if self.shape and self.has("dummy") else Triplet()
        if last.last == Foreign("*") or last == Triplet(None, integer(1)):
            return 2
        return 1 if self.has("allocatable") else 3 if last.last else 0

    @property
    def is_derived(self) -> bool:
        return self.spec is not None and self.spec.base in ("type", "class")

    @property
    def is_saved(self) -> bool:
        """Says whether the variable outlives a call of its procedure."""
        scope = self.scope
        return (
            scope.kind in ("module", "program")
            or self.has("save")
            or self.initial is not None
            or self.common is not None
            or (scope.saves_all and not self.has("dummy", "result"))
        )


@dataclass(eq=False)
class Generic:
    name: str
    scope: Scope
    specifics: list[str] = field(default_factory=list)


@dataclass
class Use:
    module: str
    renames: dict[str, str]
    is_only: bool


@dataclass(eq=False)
class Scope:
    """`kind` is module, program, subroutine, function, type, or block for any construct."""

    kind: str
    name: str
    parent: Scope | None
    source: Source
    header: Line
    names: dict[str, Entity] = field(default_factory=dict)
    types: dict[str, Scope] = field(default_factory=dict)
    uses: list[Use] = field(default_factory=list)
    implicit: dict[str, TypeSpec] | None = None
    access: dict[str, bool] = field(default_factory=dict)
    is_public: bool = True
    saves_all: bool = False
    has_unknown_include: bool = False
    # These pairs of a name and an attribute wait until names can be looked up.
    marked: list[tuple[str, str]] = field(default_factory=list)
    # `prefixes` also holds "bind", "entry" and "interface".
    prefixes: set[str] = field(default_factory=set)
    dummies: list[str] = field(default_factory=list)
    result: str = ""
    entries: list[str] = field(default_factory=list)
    procedures: dict[str, Scope] = field(default_factory=dict)
    body: list[Statement] = field(default_factory=list)
    contains: Line | None = None
    end: Line | None = None
    # A type or a submodule extends `base`. Each binding has its procedures, and the dummy that gets the object.
    base: str = ""
    bindings: dict[str, tuple[list[str], str | None]] = field(default_factory=dict)

    @property
    def is_procedure(self) -> bool:
        return self.kind in ("subroutine", "function")

    @property
    def unit(self) -> Scope:
        """Returns the procedure, program or module in which a construct lies."""
        return self.parent.unit if self.kind in ("block", "type") and self.parent else self

    def outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def declare(self, name: str) -> Symbol:
        symbol = self.names.get(name)
        if not isinstance(symbol, Symbol):
            symbol = self.names[name] = Symbol(name, self)
        return symbol

    def symbols(self) -> list[Symbol]:
        return [entity for entity in self.names.values() if isinstance(entity, Symbol)]

    def implicit_type(self, name: str) -> TypeSpec | None:
        for scope in self.outwards():
            if scope.implicit is not None and (not scope.implicit or name[0] in scope.implicit):
                return scope.implicit.get(name[0])
        return TypeSpec("integer" if "i" <= name[0] <= "n" else "real")


Entity = Symbol | Scope | Generic


class Names:
    """Looks names up through hosts and modules."""

    def __init__(self, scopes: list[Scope]) -> None:
        self.scopes = scopes
        self.modules = {scope.name: scope for scope in scopes if scope.kind == "module"}
        self.externals = {s.name: s for s in scopes if s.is_procedure and s.parent is None}
        self._found: dict[tuple[Scope, str, bool], Entity | None] = {}
        for name, constants in INTRINSIC_MODULES.items():
            if name not in self.modules and scopes:
                module = self.modules[name] = Scope("module", name, None, scopes[0].source, scopes[0].header)
                for constant, value in constants.items():
                    module.names[constant] = Symbol(
                        constant, module, TypeSpec("integer"), None, {"parameter"}, integer(value)
                    )

    def find(self, scope: Scope, name: str, is_type: bool = False) -> Entity | None:
        for host in scope.outwards():
            if entity := self._find_within(host, name, is_type):
                return entity
        return None

    def _find_within(self, scope: Scope, name: str, is_type: bool) -> Entity | None:
        own = scope.types.get(name) if is_type else scope.names.get(name)
        if own or not scope.uses:
            return own
        key = (scope, name, is_type)
        if key not in self._found:
            self._found[key] = None
            for use in scope.uses:
                module = self.modules.get(use.module)
                is_hidden = use.is_only or any(
                    name in other.renames.values() for other in scope.uses if other.module == use.module
                )
                remote = use.renames.get(name, None if is_hidden else name)
                found = None
                if module and remote and module.access.get(remote, module.is_public):
                    found = self._find_within(module, remote, is_type)
                elif not module and name in use.renames and not is_type:
                    found = Symbol(name, scope, attributes={"unknown"})
                if found:
                    self._found[key] = found
                    break
        return self._found[key]

    def variable(self, scope: Scope, reference: Reference) -> Symbol | None:
        """Returns the variable with which a reference begins, or None for a function."""
        name, has_arguments = reference.name, reference.parts[0].arguments is not None
        entity = self.find(scope, name)
        if entity is None and (not has_arguments or len(reference.parts) > 1):
            entity = scope.unit.declare(name)
            if name.startswith(LIBRARY_PREFIXES) or self.has_unknown_names(scope):
                entity.attributes.add("unknown")
            else:
                entity.spec = scope.implicit_type(name)
        if not isinstance(entity, Symbol) or entity.formals is not None:
            return None
        is_scalar = entity.shape is None and not entity.has("associate", "assumed rank")
        is_substring = any(isinstance(a, Triplet) for a in reference.parts[0].arguments or ())
        is_function = has_arguments and is_scalar and not is_substring and len(reference.parts) == 1
        return None if is_function else entity

    def has_unknown_names(self, scope: Scope, seen: set[Scope] | None = None) -> bool:
        seen = set() if seen is None else seen
        for host in scope.outwards():
            if host in seen:
                continue
            seen.add(host)
            for use in host.uses:
                module = self.modules.get(use.module)
                if not use.is_only and use.module not in LIBRARY_MODULES:
                    if not module or self.has_unknown_names(module, seen):
                        return True
            if host.has_unknown_include:
                return True
        return False

    def type_of(self, symbol: Symbol) -> Scope | None:
        if not symbol.spec or not symbol.is_derived:
            return None
        found = self.find(symbol.spec.scope or symbol.scope, symbol.spec.name, True)
        return found if isinstance(found, Scope) else None

    def lineage(self, derived: Scope | None) -> Iterator[Scope]:
        """Yields a type and the types that it extends."""
        while derived:
            yield derived
            base = self.find(derived, derived.base, True) if derived.base else None
            derived = base if isinstance(base, Scope) and base is not derived else None

    def component(self, owner: Symbol | None, name: str) -> Symbol | None:
        for derived in self.lineage(self.type_of(owner) if owner else None):
            if isinstance(found := derived.names.get(name), Symbol):
                return found
        return None

    def path(self, scope: Scope, reference: Reference) -> list[Symbol | None]:
        """Returns the symbol of each part of a reference, or None where it is not known."""
        symbols = [self.variable(scope, reference)]
        for part in reference.parts[1:]:
            symbols.append(self.component(symbols[-1], part.name))
        return symbols

    def name_in(self, scope: Scope, symbol: Symbol) -> str | None:
        """Returns a name by which the scope knows the symbol."""
        if self.find(scope, symbol.name) is symbol:
            return symbol.name
        for host in scope.outwards():
            for other in host.symbols():
                is_same = symbol.common and (other.common, other.name, other.spec, other.shape) == (
                    symbol.common,
                    symbol.name,
                    symbol.spec,
                    symbol.shape,
                )
                if is_same and self.find(scope, other.name) is other:
                    return other.name
        return None

    def modules_used_by(self, scope: Scope) -> set[Scope]:
        used: set[Scope] = set()
        pending = list(scope.outwards())
        while pending:
            for use in pending.pop().uses:
                if (module := self.modules.get(use.module)) and module not in used:
                    used.add(module)
                    pending.append(module)
        return used
