"""Binds the arguments and the local variables of a procedure that a nest calls."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from .calls import Calls, Site
from .evaluation import Evaluator, Positions
from .memory import Memory, Storage
from .places import Place
from .symbols import Scope, Symbol
from .syntax import Expression, Statement, named, references_in
from .values import Refusal


class Inliner:
    def __init__(self, calls: Calls, scope: Scope, memory: Memory, run: Callable[[list[Statement]], object]) -> None:
        """`run` runs a procedure's body, and returns any jump other than a return."""
        self.calls, self.memory, self.graph, self.run = calls, memory, memory.graph, run
        self.evaluator = Evaluator(calls, scope, memory, self.inline)
        self.inlined: dict[Scope, None] = {}
        self._active = {scope.unit}

    def inline(self, site: Site, at: Positions) -> Place | None:
        if site.is_foreign or site.is_intrinsic:
            raise Refusal(f"it calls {site.name}, whose source is not among the files", "effect")
        if len(site.arguments) > 1 or (site.is_indirect and len(site.reference.parts) == 1):
            raise Refusal(f"{site.name} may be one of several procedures; call one by its own name")
        [(callee, actuals)] = site.arguments.items()
        if callee in self._active or callee.entries or "*" in callee.dummies:
            raise Refusal(f"{callee.name} is recursive, or has several entries or returns")
        evaluator = self.evaluator
        if "elemental" in callee.prefixes and not site.is_function and any(map(evaluator.shape, site.actuals)):
            raise Refusal(f"it gives arrays to the elemental subroutine {callee.name}; call that in a loop")
        dummies = [callee.declare(name) for name in callee.dummies]
        at = at if "elemental" in callee.prefixes else ()
        bindings = {d: self.associated(d, actuals[d.name], at) if d.name in actuals else None for d in dummies}
        self._active.add(callee)
        self.inlined[callee] = None
        try:
            with evaluator.within(callee, bindings):
                for dummy in sorted(dummies, key=lambda dummy: dummy.rank):
                    if isinstance(place := evaluator.bindings[dummy], Place):
                        evaluator.bindings[dummy] = self._as_dummy(dummy, place)
                self.add_locals(callee)
                if self.run(callee.body):
                    raise Refusal(f"{callee.name} exits a construct that is not a loop")
                return evaluator.place(named(callee.result)) if callee.result else None
        finally:
            self._active.remove(callee)

    def add_locals(self, scope: Scope) -> None:
        for symbol in scope.symbols():
            if (
                not symbol.has("dummy", "parameter", "associate", "associated value", "unknown")
                and not symbol.is_saved
                and symbol.formals is None
            ):
                try:
                    self.evaluator.bindings[symbol] = self.evaluator.local(symbol)
                except Refusal as refusal:
                    self.evaluator.bindings[symbol] = refusal

    def associated(self, symbol: Symbol, actual: Expression, at: Positions) -> Place | Refusal | None:
        """Returns what a dummy or an associate name stands for. A refusal waits until it is used."""
        evaluator = self.evaluator
        if evaluator.is_absent(actual):
            return None
        calls_function = any((site := self.calls.site_of(r)) and not site.is_intrinsic for r in references_in(actual))
        try:
            if evaluator.is_variable(actual) and not symbol.has("value"):
                place = evaluator.place(actual)
                if at and place.extents:
                    return Place(place.storage, tuple((s, None) for s in place.at(self.graph, at)))
                return place
            shape = () if at else evaluator.shape(actual)
            each = [(position, evaluator.value(actual, at or position)) for position in evaluator.positions(shape)]
            type_ = self.calls.program.type_of(symbol) if symbol.has("dummy") or not each else each[0][1].type
            ones = (self.graph.one,) * len(shape)
            place = Place(Storage(symbol, type_, is_local=True), tuple((one, one) for one in ones), ones, shape)
            for position, value in each:
                self.memory.write((place.storage, place.at(self.graph, position)), value)
            return place
        except Refusal as refusal:
            if calls_function:
                raise
            return refusal

    def _as_dummy(self, dummy: Symbol, place: Place) -> Place | Refusal:
        if dummy.rank != len(place.extents) or (place.storage.type != self.calls.program.type_of(dummy)):
            return Refusal(f"{dummy.scope.name} takes {dummy.name} with another rank or type than it is given")
        if dummy.has("pointer", "allocatable"):
            return place
        try:
            bounds = self.evaluator.declared_bounds(dummy)
            for (_, declared), given in zip(bounds[:-1], place.extents, strict=False):
                if declared:
                    self.memory.require(
                        self.graph.compare("==", declared, given),
                        f"{dummy.scope.name} takes {dummy.name} with another shape than it is given",
                    )
        except Refusal as refusal:
            return refusal
        extents = tuple(declared or given for (_, declared), given in zip(bounds, place.extents, strict=True))
        return replace(place, lower=tuple(first for first, _ in bounds), extents=extents)
