"""What a statement of the remaining Fortran does to the arrays that stages use."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from .aliases import key_of
from .calls import Site, closure
from .plan import Plan
from .program import INQUIRIES
from .symbols import Scope, Symbol
from .syntax import (
    Expression,
    Foreign,
    Keyword,
    Reference,
    Statement,
    Triplet,
    named,
    operands_of,
    references_in,
    text_of,
    walk,
)

CLOCKS = re.compile(r"cpu_time|system_clock|date_and_time|mpi_wtime|omp_get_wtime|[ed]?time|second|secnds|mclock")
HARMLESS = re.compile(r"mpi_.*|omp_.*|ieee_.*|exit|abort|flush|getarg|iargc|getenv|rand")

# For each buffer of an MPI call, these are the places of its count and its datatype.
MPI_BUFFERS = {
    **{
        f"mpi_{name}": {0: (1, 2)}
        for name in "send ssend bsend rsend isend issend recv irecv bcast sendrecv_replace".split()
    },
    "mpi_sendrecv": {0: (1, 2), 5: (6, 7)},
    "mpi_reduce": {0: (2, 3), 1: (2, 3)},
    "mpi_allreduce": {0: (2, 3), 1: (2, 3)},
}
# A default kind may be promoted, so these sizes are upper bounds.
MPI_TYPES = {"mpi_real4": 4, "mpi_byte": 1} | {
    f"mpi_{name}": 8 for name in "real real8 double_precision integer integer8 logical".split()
}


@dataclass(frozen=True)
class Effect:
    """The verb is that of the call that must come first. Without a reference, it concerns all arrays."""

    verb: str
    reference: Reference | None = None
    # A library that gets an element may use this many bytes, or with -1 the rest of the array.
    bytes: str = ""
    indices: tuple[str, ...] = ()


RELEASE_ALL, CLOCK = Effect("release_all"), Effect("clock")


@dataclass
class _Summary:
    """Says what an opaque procedure and its callees do to arrays that are not their arguments."""

    shared: dict[Symbol, str] = field(default_factory=dict)
    general: set[Effect] = field(default_factory=set)
    allocates: bool = False


class Effects:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.calls, self.program, self.aliases = (plan, plan.calls, plan.program, plan.aliases)
        self.holds_tracked = cache(self._holds_tracked)
        self._lends = not self.aliases.lent.isdisjoint(plan.viewed)
        self._summary = cache(self._summarise)
        self._extensions: dict[Scope, list[Scope]] = {}
        for scope in self.program.scopes:
            for base in self.program.names.lineage(scope) if scope.kind == "type" else ():
                self._extensions.setdefault(base, []).append(scope)

    def is_tracked(self, scope: Scope, expression: Expression) -> bool:
        key = self.aliases.key_in(scope, expression)
        return key in self.plan.tracked

    def is_tracked_symbol(self, symbol: Symbol) -> bool:
        return bool(symbol.shape) and key_of(symbol) in self.plan.tracked

    def owns_tracked(self, symbol: Symbol) -> bool:
        """Says whether the end of a variable may free one of the arrays."""
        return self.holds_tracked(symbol, any("final()" in derived.bindings for derived in self._extensions))

    def _holds_tracked(self, symbol: Symbol, through_pointers: bool = True) -> bool:
        """Says whether a variable is a structure that may have one of the arrays within it."""
        names = self.program.names

        def components(owner: Symbol) -> list[Symbol]:
            declared = names.type_of(owner)
            types = [*names.lineage(declared), *(self._extensions.get(declared, ()) if declared else ())]
            if owner.spec and owner.spec.name == "*":
                types = list(self._extensions)
            return [
                component
                for derived in types
                for component in derived.symbols()
                if through_pointers or not component.has("pointer")
            ]

        return any(self.is_tracked_symbol(part) for part in closure(components(symbol), components))

    def is_structure(self, scope: Scope, expression: Expression) -> bool:
        symbol = self.program.names.path(scope, expression)[-1] if isinstance(expression, Reference) else None
        return symbol is not None and self.holds_tracked(symbol)

    def of(self, statement: Statement) -> list[Effect]:
        """Leaves out the statements within a construct."""
        effects: list[Effect] = []
        for target in statement.targets:
            verb = {"point": "", "nullify": "", "allocate": "", "deallocate": "forget"}.get(statement.kind, "writes")
            symbols = self.calls.symbols_in(statement.scope, target)
            is_whole = isinstance(target, Reference) and not target.arguments
            if statement.kind == "assign" and is_whole and symbols and symbols[-1].has("allocatable"):
                # Only an array on the right can make the assignment allocate anew.
                verb = verb if self.program.rank_of(statement.scope, statement.operands[0]) == 0 else "release"
            effects += self._within(statement.scope, target, verb)
        for number, expression in enumerate(statement.expressions):
            is_named_only = statement.kind == "associate" or (statement.kind == "point" and number == 0)
            is_named_only = is_named_only and not self.aliases.is_picked(statement.scope, expression)
            effects += self._within(statement.scope, expression, "" if is_named_only else "reads")
        return effects

    def _within(self, scope: Scope, expression: Expression, verb: str, bytes_: str = "") -> Iterator[Effect]:
        """Yields the effects of the subscripts first, since later calls evaluate those."""
        if site := self.calls.site_of(expression):
            yield from self._of_call(site)
            return
        is_variable = isinstance(expression, Reference) and self.calls.symbols_in(scope, expression)
        passes_on = isinstance(expression, Keyword | Foreign) and verb
        for operand in operands_of(expression):
            for effect in self._within(scope, operand, verb if passes_on else "reads"):
                indices = expression.indices if isinstance(expression, Foreign) else ()
                yield replace(effect, indices=effect.indices + indices)
        if not verb or not is_variable or not isinstance(expression, Reference):
            return
        if self.is_structure(scope, expression):
            yield RELEASE_ALL
        elif self.is_tracked(scope, expression):
            yield (RELEASE_ALL if self.aliases.is_gathered(scope, expression) else Effect(verb, expression, bytes_))
        elif self._is_part_of_tracked(scope, expression):
            yield RELEASE_ALL

    def _is_part_of_tracked(self, scope: Scope, reference: Reference) -> bool:
        """Finds the real or imaginary part of a complex array that is also used as a real one."""
        return (
            len(reference.parts) > 1
            and reference.parts[-1].name in ("re", "im")
            and self.is_tracked(scope, Reference(reference.parts[:-1]))
        )

    def _of_call(self, site: Site) -> Iterator[Effect]:
        scope, pairs = site.statement.scope, site.pairs()
        opaque = [callee for callee in site.arguments if callee in self.plan.opaque]
        opaque += [p for a in site.actuals if site.is_foreign and (p := self.calls.procedure_value(scope, a))]
        objects = [actual for actual, _ in pairs if not any(actual is other for other in site.actuals)]
        for number, actual in enumerate([*site.actuals, *objects]):
            dummies = [dummy for given, dummy in pairs if given is actual]
            verb = self._verb_for(site, actual, number, dummies, bool(opaque))
            takes_rest = site.is_foreign or any(dummy.shape for dummy in dummies) or any(c.entries for c in opaque)
            yield from self._within(
                scope, actual, verb, self._bytes_for(site, number) if takes_rest and verb in ("reads", "writes") else ""
            )
        for callee in opaque:
            summary = self._summary(callee)
            yield from sorted(summary.general, key=lambda effect: effect.verb)
            for symbol, verb in summary.shared.items():
                name = self.program.names.name_in(scope, symbol)
                yield (Effect("release" if summary.allocates else verb, named(name)) if name else RELEASE_ALL)
        if CLOCKS.fullmatch(site.name) and not site.arguments:
            yield CLOCK
        elif site.is_foreign and not HARMLESS.fullmatch(site.name):
            # It may be a timer, or use an array whose address it has kept.
            yield (RELEASE_ALL if self.program.is_library or self._lends else CLOCK)

    def _verb_for(self, site: Site, actual: Expression, number: int, dummies: list[Symbol], is_opaque: bool) -> str:
        scope = site.statement.scope
        if site.is_intrinsic and site.name in INQUIRIES:
            return "" if number == 0 or site.name == "associated" else "reads"
        if site.is_intrinsic and site.name == "move_alloc":
            # The memory keeps its address under the new name, whose own memory ends.
            is_keyword = isinstance(site.reference.arguments[number], Keyword)
            return "release" if is_keyword else "forget" if number == 1 else ""
        verb = "writes" if self.calls.may_define(site, actual) else "reads"
        if self.is_structure(scope, actual) and not site.is_foreign and not site.is_intrinsic:
            return verb if any(dummy.has("intent(out)", "value") for dummy in dummies) else ""
        may_allocate = (
            site.is_foreign
            and not site.name.startswith("mpi_")
            or is_opaque
            and any(d.has("allocatable", "pointer") for d in dummies)
        )
        symbols = self.calls.symbols_in(scope, actual)
        is_whole = isinstance(actual, Reference) and not actual.arguments
        if is_whole and symbols and symbols[-1].has("allocatable", "pointer"):
            if may_allocate and verb == "writes" or any(d.has("allocatable") and d.has("intent(out)") for d in dummies):
                return "release"
        if is_opaque or site.is_foreign or site.is_intrinsic or not all(dummy.shape for dummy in dummies):
            return verb
        return (
            verb
            if any(self.copying(site, actual, dummy) and not self.encloses(site) for dummy in dummies)
            or any(self.copying(site, actual, d) == "always" for d in dummies)
            else ""
        )

    def encloses(self, site: Site) -> bool:
        """Says whether a line can follow the call that always runs after it."""
        return not site.is_function and not site.statement.destinations

    def copying(self, site: Site, actual: Expression, dummy: Symbol) -> str:
        """Says whether the compiler passes a copy of the argument: "always", "maybe" or never."""
        scope = site.statement.scope
        symbols = self.calls.symbols_in(scope, actual)
        if not dummy.shape or dummy.has("pointer", "allocatable"):
            return ""
        if not isinstance(actual, Reference) or not symbols or self.calls.site_of(actual) or dummy.has("value"):
            return "always"
        if (
            self.aliases.is_picked(scope, actual)
            or symbols[0].has("parameter")
            or self.aliases.is_gathered(scope, actual)
        ):
            return "always"
        if dummy.shape[-1].last is None and not dummy.has("contiguous"):
            return ""
        array = symbols[-1]
        is_assumed_shape = array.shape and array.shape[-1].last is None and not array.has("allocatable", "contiguous")
        ranges = [s for s in actual.arguments if isinstance(s, Triplet)]
        is_block = (
            list(actual.arguments[: len(ranges)]) == ranges
            and all(r == Triplet() for r in ranges[:-1])
            and not any(r.step for r in ranges)
        )
        is_element = actual.arguments and not ranges
        return "" if is_element or (is_block and not is_assumed_shape) else "maybe"

    def _bytes_for(self, site: Site, number: int) -> str:
        actual = [*site.actuals, None][min(number, len(site.actuals))]
        if not isinstance(actual, Reference) or not actual.arguments:
            return ""
        places = MPI_BUFFERS.get(site.name, {}).get(number)
        if (
            places
            and len(site.actuals) > places[1]
            and not any(isinstance(a, Keyword) for a in site.reference.arguments)
        ):
            count, datatype = (site.actuals[place] for place in places)
            has_functions = any((s := self.calls.site_of(r)) and not s.is_intrinsic for r in references_in(count))
            if text_of(datatype) in MPI_TYPES and not has_functions:
                symbol = self.calls.symbols_in(site.statement.scope, actual)[-1:]
                own = self.program.type_of(symbol[0]) if symbol else None
                is_default = text_of(datatype) in ("mpi_real", "mpi_integer", "mpi_logical")
                size = own.bytes if own and is_default else MPI_TYPES[text_of(datatype)]
                return f"{size}_suri_port_index*({text_of(count)})"
        return "" if any(isinstance(subscript, Triplet) for subscript in actual.arguments) else "-1"

    def _summarise(self, procedure: Scope) -> _Summary:
        summary, reached = _Summary(), self.calls.and_callees([procedure])
        for statement in (statement for callee in reached for statement in walk(callee.body)):
            scope = statement.scope
            defined = set(self.calls.defined_by(statement))
            summary.allocates |= any(symbol.has("allocatable", "pointer") for symbol in defined) and (
                statement.kind != "assign"
                or any(isinstance(t, Reference) and not t.arguments for t in statement.targets)
            )
            for site in self.calls.sites[statement]:
                if CLOCKS.fullmatch(site.name) or (site.is_foreign and not HARMLESS.fullmatch(site.name)):
                    is_lent = not CLOCKS.fullmatch(site.name) and self._lends
                    summary.general.add(RELEASE_ALL if is_lent else CLOCK)
            inquired = [
                site.actuals[0] for site in self.calls.sites[statement] if site.is_intrinsic and site.name in INQUIRIES
            ]
            passed = [actual for site in self.calls.sites[statement] for actual, _ in site.pairs()]
            for reference in references_in(*statement.targets, *statement.expressions):
                if any(reference is other for other in inquired):
                    continue
                if self.is_structure(scope, reference) and not any(reference is other for other in passed):
                    summary.general.add(RELEASE_ALL)
                if self.is_tracked(scope, reference):
                    root = self.calls.symbols_in(scope, reference)[0]
                    if len(reference.parts) > 1:
                        summary.general.add(RELEASE_ALL)
                    elif root.is_saved or root.scope.unit not in reached:
                        is_written = (
                            root in defined
                            or statement.kind in ("point", "associate")
                            or summary.shared.get(root) == "writes"
                        )
                        summary.shared[root] = "writes" if is_written else "reads"
        return summary
