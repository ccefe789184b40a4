"""Finds the names under which the Fortran can pass a stage's variables."""

from .memory import Element, Storage
from .symbols import Names, Scope
from .syntax import Expression, Operation, Part, Reference, integer
from .values import Refusal, Value


class Passing:
    """An inlined procedure may use variables that only its own module can name. That module passes them."""

    def __init__(self, names: Names, scope: Scope) -> None:
        self.names, self.scope = names, scope

    def reference(self, element: Element) -> tuple[Scope, Reference]:
        """Returns the scope that passes the element, and its name there."""
        storage, subscripts = element
        root = storage.chain[0].symbol
        name, scope = self.names.name_in(self.scope, root), self.scope
        if name is None:
            name, scope = root.name, root.scope
            has_subscripts = subscripts or any(part.within for part in storage.chain)
            if storage.is_local or has_subscripts or not self._can_use(scope):
                raise Refusal(
                    f"{storage.name} of {scope.unit.name} cannot be named where the nest stands; pass it as an argument"
                )
        for part in storage.chain[1:]:
            derived = part.symbol.scope
            if not derived.access.get(part.symbol.name, derived.is_public) and derived.unit not in scope.outwards():
                raise Refusal(f"the component {part.name} is private to {derived.unit.name}")
        names = [name, *(part.symbol.name for part in storage.chain[1:])]
        each = [*(part.within for part in storage.chain[1:]), subscripts]
        parts = (Part(n, tuple(map(self._expression, s)) or None) for n, s in zip(names, each, strict=True))
        return scope, Reference(tuple(parts))

    def visible(self, element: Element) -> Reference:
        scope, reference = self.reference(element)
        if scope is not self.scope:
            raise Refusal(
                f"it sets {element[0].name}, which cannot be named where the nest stands; make it a local variable"
            )
        return reference

    def can_name(self, element: Element) -> bool:
        try:
            self.visible(element)
        except Refusal:
            return False
        return True

    def _can_use(self, module: Scope) -> bool:
        if module.kind != "module" or module.base or self.names.modules.get(module.name) is not module:
            return False
        outermost = list(self.scope.outwards())[-1]
        if module is outermost or module in self.names.modules_used_by(self.scope):
            return True
        if module.source is outermost.source:
            return module.header.first < outermost.header.first
        return not any(other.source is outermost.source for other in self.names.modules.values())

    def _expression(self, value: Value) -> Expression:
        if value.constant is not None:
            return integer(value.constant)
        if value.operation in ("input", "load") and isinstance(value.detail, Storage):
            if not any(part.symbol.has("optional", "pointer", "allocatable") for part in value.detail.chain):
                return self.visible((value.detail, value.operands))
        elif value.operation == "sum":
            total = None
            for factors, times in value.terms.items():
                term = None if times == 1 and factors else integer(times)
                for factor in map(self._expression, factors):
                    term = Operation("*", (term, factor)) if term else factor
                total = Operation("+", (total, term)) if total and term else term
            if total:
                return total
        raise Refusal("a subscript in it is too involved to pass; compute it before the nest")
