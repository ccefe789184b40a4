"""Evaluates expressions at one point of a nest. An array expression gives one element."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache, reduce

from . import intrinsics
from .aliases import key_of
from .calls import Calls, Site
from .memory import Memory, Storage
from .places import Place, read_element
from .program import INQUIRIES, INTEGER, LOGICAL, Type
from .symbols import Scope, Symbol
from .syntax import Constructor, Expression, Foreign, Keyword, Literal, Operation, Reference, Triplet, named, text_of
from .values import COMPARISONS, Refusal, Value

Positions = tuple[Value, ...]

MAX_UNROLLED = 32

# The keywords of each intrinsic that is not elemental, or that takes a kind.
KEYWORDS = {
    **dict.fromkeys(("sum", "product", "maxval", "minval"), ("array", "dim", "mask")),
    **dict.fromkeys(("any", "all", "count"), ("mask", "dim")),
    **dict.fromkeys(("size", "lbound", "ubound"), ("array", "dim", "kind")),
    **dict.fromkeys(("real", "int", "nint", "floor", "ceiling"), ("a", "kind")),
    "dot_product": ("vector_a", "vector_b"),
    "merge": ("tsource", "fsource", "mask"),
    "cshift": ("array", "shift", "dim"),
    "spread": ("source", "dim", "ncopies"),
    "reshape": ("source", "shape"),
}
REDUCTIONS = {
    "sum": "sum",
    "dot_product": "sum",
    "count": "sum",
    "maxval": "max",
    "any": "max",
    "minval": "min",
    "all": "min",
}


class Evaluator:
    def __init__(
        self, calls: Calls, scope: Scope, memory: Memory, inline: Callable[[Site, Positions], Place | None]
    ) -> None:
        self.calls, self.program, self.names = calls, calls.program, calls.names
        self.site_scope = self.scope = scope
        self.memory, self.graph, self.inline = memory, memory.graph, inline
        # An optional argument that is absent has no place.
        self.bindings: dict[Symbol, Place | Refusal | None] = {}
        # These are the results of the functions that the current statement has called.
        self.results: dict[int, Place] = {}
        self.whole = cache(self._whole)
        self._storages: dict[Hashable, Storage] = {}

    @contextmanager
    def within(self, scope: Scope, bindings: dict[Symbol, Place | Refusal | None] | None = None) -> Iterator[None]:
        before = self.scope, self.bindings, self.results
        self.scope, self.results = scope, {}
        self.bindings = self.bindings if bindings is None else self.bindings | bindings
        try:
            yield
        finally:
            self.scope, self.bindings, self.results = before

    def local(self, symbol: Symbol) -> Place:
        """Makes a variable that exists only within the nest."""
        if symbol.has("pointer", "allocatable", "equivalence"):
            raise Refusal(f"the local variable {symbol.name} of {symbol.scope.unit.name} is a pointer or allocatable")
        return self.whole(Storage(symbol, self.program.type_of(symbol), is_local=True))

    def declared_bounds(self, symbol: Symbol) -> list[tuple[Value, Value | None]]:
        """Returns the lower bound and, if it is explicit, the extent of each dimension."""
        bounds = []
        with self.within(symbol.scope):
            for bound in symbol.shape or ():
                first = self.integer(bound.first) if bound.first else self.graph.one
                last = self.integer(bound.last) if bound.last and bound.last != Foreign("*") else None
                bounds.append((first, last and self.extent(first, last, self.graph.one)))
        return bounds

    def _whole(self, storage: Storage) -> Place:
        graph, symbol = self.graph, storage.symbol
        lower, extents = [], []
        if storage.is_local:
            for first, extent in self.declared_bounds(symbol):
                if extent is None:
                    raise Refusal(f"the size of {storage.name} is not known")
                lower.append(first)
                extents.append(extent)
        for number, bound in enumerate(symbol.shape or () if not storage.is_local else (), 1):
            least = self.program.constant(symbol.scope, bound.first) if bound.first else 1
            least = None if symbol.has("allocatable", "pointer", "associate") else least
            greatest = self.program.constant(symbol.scope, bound.last)
            lower.append(
                graph.make("bound", INTEGER, (), (storage, "lbound", number)) if least is None else graph.integer(least)
            )
            if least is None or greatest is None:
                extents.append(graph.make("bound", INTEGER, (), (storage, "size", number)))
            else:
                extents.append(graph.integer(max(greatest - least + 1, 0)))
        return Place(storage, tuple((first, graph.one) for first in lower), tuple(lower), tuple(extents))

    def _storage(self, symbol: Symbol, owner: Storage | None = None, within: Positions = ()) -> Storage:
        key = (symbol if owner else key_of(symbol), owner, within)
        if key not in self._storages:
            is_local = owner is not None and owner.is_local
            self._storages[key] = Storage(symbol, self.program.type_of(symbol), owner, within, is_local)
        if symbol.has("volatile", "equivalence") or self._storages[key].symbol.rank != symbol.rank:
            raise Refusal(f"{symbol.name} is volatile, or shares its memory with another variable")
        if symbol.common and symbol.common[0] in self.program.uneven_blocks:
            raise Refusal(f"the common block /{symbol.common[0]}/ is not declared alike everywhere")
        return self._storages[key]

    def is_absent(self, expression: Expression) -> bool:
        is_name = isinstance(expression, Reference) and expression.is_name
        symbols = self.calls.symbols_in(self.scope, expression) if is_name else []
        return any(self.bindings.get(symbol, symbol) is None for symbol in symbols)

    def is_variable(self, expression: Expression) -> bool:
        return (
            isinstance(expression, Reference)
            and not self.calls.site_of(expression)
            and bool(self.calls.symbols_in(self.scope, expression))
        )

    def place(self, reference: Expression) -> Place:
        symbol = self.names.variable(self.scope, reference) if isinstance(reference, Reference) else None
        if not isinstance(reference, Reference) or symbol is None:
            raise Refusal(f"{text_of(reference)[:60]} is not a variable whose declaration is among the sources")
        place = self.bindings[symbol] if symbol in self.bindings else self.whole(self._storage(symbol))
        if not isinstance(place, Place):
            raise place or Refusal(f"it may use the absent argument {symbol.name}")
        for number, part in enumerate(reference.parts):
            if number > 0:
                owner, within = place.storage, tuple(first for first, _ in place.subscripts)
                component = self.names.component(owner.symbol, part.name)
                if component is None:
                    raise Refusal(f"{owner.name} is complex, or of a type that is not among the sources")
                if place.extents or not all(subscript.is_invariant for subscript in within):
                    raise Refusal(f"{owner.name} is an array of structures; make it a structure of arrays")
                place = self.whole(self._storage(component, owner, within))
            if part.arguments is not None:
                place = self._section(place, part.arguments)
        return place

    def _section(self, place: Place, subscripts: tuple[Expression, ...]) -> Place:
        graph = self.graph
        if len(subscripts) != len(place.extents):
            raise Refusal(f"it uses {place.storage.name} as an array of another rank, or as text")
        ranges: list[tuple[Value, Value | None, Value | None]] = []
        for subscript, lower, extent in zip(subscripts, place.lower, place.extents, strict=True):
            if isinstance(subscript, Triplet):
                first = self.integer(subscript.first) if subscript.first else lower
                last = self.integer(subscript.last) if subscript.last else graph.add(graph.add(lower, extent), -1)
                step = self.integer(subscript.step) if subscript.step else graph.one
                ranges.append((first, self.extent(first, last, step), step))
            elif self.shape(subscript):
                raise Refusal(f"a subscript of {place.storage.name} is an array")
            else:
                ranges.append((self.integer(subscript), None, None))
        return place.section(graph, ranges)

    def extent(self, first: Value, last: Value, step: Value) -> Value:
        extent = self.graph.arithmetic("/", self.graph.add(self.graph.subtract(last, first), step), step)
        return self.graph.zero if (extent.constant or 0) < 0 else extent

    def integer(self, expression: Expression) -> Value:
        value = self.value(expression)
        if value.type.base != "integer":
            raise Refusal(f"{text_of(expression)[:60]} is used as an integer, but is none")
        return value

    def constant(self, expression: Expression) -> int:
        number = self.integer(expression).constant
        if number is None:
            raise Refusal(f"{text_of(expression)[:60]} is not a constant")
        return number

    def arguments(self, call: Reference) -> dict[str, Expression]:
        keywords = KEYWORDS[intrinsics.OLD_NAMES.get(call.name, call.name)]
        given = {}
        for number, argument in enumerate(call.arguments):
            if isinstance(argument, Keyword) and argument.name in keywords:
                given[argument.name] = argument.value
            elif isinstance(argument, Keyword) or number >= len(keywords):
                raise Refusal(f"it gives {call.name} an argument that a stage does not know")
            else:
                is_mask = keywords[number:] == ("dim", "mask") and self.program.rank_of(self.scope, argument) != 0
                given["mask" if is_mask else keywords[number]] = argument
        return given

    def shape(self, expression: Expression) -> Positions:
        match expression:
            case Keyword(_, value):
                return self.shape(value)
            case Operation(_, operands):
                return self._common_shape(operands)
            case Constructor(items):
                return (self.graph.integer(sum(len(list(self.positions(self.shape(item)))) for item in items)),)
            case Reference():
                site = self.calls.site_of(expression)
                if site is None:
                    return self.place(expression).extents if not self._formula(expression) else ()
                if site.is_intrinsic:
                    return self._intrinsic_shape(expression)
                if any("elemental" in callee.prefixes for callee in site.arguments):
                    return self._common_shape(expression.arguments)
                return self._result(site, ()).extents
        return ()

    def _common_shape(self, operands: tuple[Expression, ...]) -> Positions:
        shapes = [shape for operand in operands if not self.is_absent(operand) and (shape := self.shape(operand))]
        return max(shapes, key=lambda shape: sum(extent.constant is not None for extent in shape), default=())

    def _intrinsic_shape(self, call: Reference) -> Positions:
        name = intrinsics.OLD_NAMES.get(call.name, call.name)
        if name in intrinsics.ELEMENTALS or name == "merge":
            return self._common_shape(call.arguments)
        given = self.arguments(call) if name in KEYWORDS else {}
        if name == "cshift":
            return self.shape(given["array"])
        if name == "reshape":
            return tuple(self.value(given["shape"], at) for at in self.positions(self.shape(given["shape"])))
        if name == "spread":
            shape, dimension = self.shape(given["source"]), self.constant(given["dim"]) - 1
            return (*shape[:dimension], self.integer(given["ncopies"]), *shape[dimension:])
        if name in (*REDUCTIONS, "product") and "dim" in given:
            shape, dimension = self.reduced_shape(call), self.constant(given["dim"]) - 1
            return shape[:dimension] + shape[dimension + 1 :]
        if (
            name not in (*REDUCTIONS, "product", *INQUIRIES)
            or name == "shape"
            or (name.endswith("bound") and "dim" not in given)
        ):
            raise Refusal(f"a stage does not know the intrinsic {name}")
        return ()

    def positions(self, shape: Positions) -> Iterator[Positions]:
        """Yields the positions of a small array, in Fortran's order."""
        extents = [extent.constant for extent in shape if extent.constant is not None]
        if len(extents) < len(shape) or math.prod(extents) > 4 * MAX_UNROLLED:
            raise Refusal("it reduces or builds a large array at each point; only small arrays of constant size can be")
        for reversed_at in itertools.product(*map(range, extents[::-1])):
            yield tuple(map(self.graph.integer, reversed_at[::-1]))

    def value(self, expression: Expression, at: Positions = ()) -> Value:
        graph = self.graph
        match expression:
            case Literal("logical", text):
                return graph.truth(text == ".true.")
            case Literal(_, text) if type_ := self.program.type_of_literal(self.scope, expression):
                if type_.base == "integer":
                    return (
                        graph.convert(graph.integer(int(text)), type_) if type_.bytes > 4 else graph.integer(int(text))
                    )
                return graph.make("number", type_, (), text.replace("d", "e"))
            case Keyword(_, value):
                return self.value(value, at)
            case Operation(operator, operands):
                return self._operation(operator, operands, at)
            case Constructor(items) if len(at) == 1 and at[0].constant is not None:
                flat = [(item, position) for item in items for position in self.positions(self.shape(item))]
                if 0 <= at[0].constant < len(flat):
                    return self.value(*flat[at[0].constant])
            case Reference():
                if site := self.calls.site_of(expression):
                    return (
                        self._intrinsic(expression, at)
                        if site.is_intrinsic
                        else self.element(self._result(site, at), at)
                    )
                if formula := self._formula(expression):
                    return self._apply_formula(formula, expression)
                return self.element(self.place(expression), at)
        raise Refusal(f"a stage cannot compute {text_of(expression)[:60]}")

    def element(self, place: Place, at: Positions) -> Value:
        storage, subscripts = place.storage, place.at(self.graph, at)
        symbol, type_ = storage.symbol, self.memory.type_of(storage)
        is_fixed = (
            symbol.initial and not storage.owner and (symbol.has("parameter") or symbol not in self.calls.defined)
        )
        if (
            is_fixed
            and symbol.initial
            and not symbol.has("pointer")
            and all(s.constant is not None for s in subscripts)
        ):
            # The Fortran passes a real constant that it can name, so that the bits are its own.
            is_named = self.names.name_in(self.site_scope, symbol) is not None
            try:
                with self.within(symbol.scope):
                    lower = self.whole(storage).lower
                    positions = tuple(map(self.graph.subtract, subscripts, lower))
                    value = self.graph.convert(self.value(symbol.initial, positions), type_)
                if type_.base != "real" or value.operation == "number" or not is_named:
                    value.name = value.name or (symbol.name if value.operation != "number" else "")
                    return value
            except Refusal:
                pass
        return read_element(self.memory, storage, subscripts)

    def _operation(self, operator: str, operands: tuple[Expression, ...], at: Positions) -> Value:
        graph, a = self.graph, self.value(operands[0], at)
        if len(operands) == 1 and operator in ("()", "+", "-", ".not."):
            return graph.negate(a) if operator == "-" else graph.negation(a) if operator == ".not." else a
        if operator in (".and.", ".or.") and a.type.base == "logical":
            # Codes count on the second operand not being looked at if the first decides.
            is_and = operator == ".and."
            if a is graph.truth(not is_and):
                return a
            with self.memory.assuming(a, is_and):
                b = self.value(operands[1], at)
            return graph.both(a, b) if is_and else graph.either(a, b)
        b = self.value(operands[-1], at)
        if operator in (".eqv.", ".neqv."):
            return graph.select(a if operator == ".eqv." else graph.negation(a), b, graph.negation(b))
        if operator in COMPARISONS:
            return graph.compare(operator, a, b)
        if operator == "**":
            return intrinsics.power(graph, a, b)
        if operator in ("+", "-", "*", "/"):
            return graph.arithmetic(operator, a, b)
        raise Refusal(f"a stage does not know the operator {operator}")

    def _result(self, site: Site, at: Positions) -> Place:
        if id(site) in self.results:
            return self.results[id(site)]
        result = self.inline(site, at)
        assert result is not None
        if not any("elemental" in callee.prefixes for callee in site.arguments):
            self.results[id(site)] = result
        return result

    def _formula(self, reference: Reference) -> Symbol | None:
        entity = self.names.find(self.scope, reference.name)
        return entity if isinstance(entity, Symbol) and entity.formals is not None else None

    def temporary(self, symbol: Symbol, value: Value) -> Place:
        place = Place(Storage(symbol, self.program.type_of(symbol), is_local=True))
        self.memory.write((place.storage, ()), value)
        return place

    def _apply_formula(self, formula: Symbol, call: Reference) -> Value:
        assert formula.selector and formula.formals is not None
        formals = [self.calls.symbols_in(formula.scope, named(name))[0] for name in formula.formals]
        values = [self.value(argument) for argument in call.arguments]
        with self.within(formula.scope, {f: self.temporary(f, v) for f, v in zip(formals, values, strict=False)}):
            return self.element(self.temporary(formula, self.value(formula.selector)), ())

    def _intrinsic(self, call: Reference, at: Positions) -> Value:
        graph, name = self.graph, intrinsics.OLD_NAMES.get(call.name, call.name)
        given = self.arguments(call) if name in KEYWORDS else {}
        if name in intrinsics.ELEMENTALS:
            options = self.scope.source.options
            base = "integer" if name in intrinsics.ROUNDINGS else "real"
            size = (
                options.integer_bytes
                if base == "integer"
                else options.double_bytes
                if name == "dble"
                else options.real_bytes
            )
            size = self.constant(given["kind"]) if "kind" in given else size
            if (name in ("real", "dble") and size not in (4, 8)) or (
                not given and any(isinstance(a, Keyword) for a in call.arguments)
            ):
                raise Refusal(f"it calls {name} in a way that a stage cannot")
            operands = [self.value(argument, at) for argument in ([given["a"]] if given else call.arguments)]
            return intrinsics.apply(graph, name, operands, Type(base, size))
        if name == "merge":
            condition = self.value(given["mask"], at)
            return self.memory.choose(
                condition, lambda: self.value(given["tsource"], at), lambda: self.value(given["fsource"], at)
            )
        if name in ("huge", "tiny", "epsilon"):
            argument = call.arguments[0]
            type_ = self.place(argument).storage.type if self.is_variable(argument) else self.value(argument).type
            if isinstance(argument, Literal):
                type_ = self.program.type_of_literal(self.scope, argument)
            if type_:
                return intrinsics.limit(graph, name, type_)
        if name == "kind" and (kind := self.program.constant(self.scope, call)):
            return graph.integer(kind)
        if name in ("size", "lbound", "ubound"):
            return self._bound(name, given)
        if name in ("present", "allocated", "associated") and len(call.arguments) == 1:
            if self.is_absent(call.arguments[0]):
                return graph.false
            storage = self.place(call.arguments[0]).storage
            if (
                name == "present"
                and storage.symbol.has("allocatable", "pointer")
                and not storage.symbol.has("optional")
            ):
                name = "allocated" if storage.symbol.has("allocatable") else "associated"
            is_sure = name == "present" and (storage.is_local or not storage.symbol.has("optional"))
            return graph.true if is_sure else graph.make(name, LOGICAL, (), storage)
        if name in (*REDUCTIONS, "product"):
            return self._small_reduction(call, at)
        if name in ("cshift", "spread", "reshape"):
            return self._rearranged(name, given, at)
        raise Refusal(f"a stage does not know the intrinsic {name}")

    def _bound(self, name: str, given: dict[str, Expression]) -> Value:
        graph, array = self.graph, given["array"]
        extents = self.shape(array)
        extents = tuple(e if e.operation == "bound" else graph.extreme("max", e, graph.zero) for e in extents)
        if name == "size" and "dim" not in given:
            return reduce(graph.multiply, extents, graph.one)
        dimension = self.constant(given["dim"]) - 1 if "dim" in given else len(extents)
        if not 0 <= dimension < len(extents):
            raise Refusal(f"it calls {name} without a dimension")
        lower = self.place(array).lower[dimension] if self.is_variable(array) else graph.one
        return {
            "size": extents[dimension],
            "lbound": lower,
            "ubound": graph.add(graph.add(lower, extents[dimension]), -1),
        }[name]

    def _rearranged(self, name: str, given: dict[str, Expression], at: Positions) -> Value:
        graph = self.graph
        if name == "reshape":
            shape = [self.value(given["shape"], position) for position in self.positions(self.shape(given["shape"]))]
            flat = graph.zero
            for position, extent in reversed(list(zip(at, shape, strict=False))):
                flat = graph.add(graph.multiply(flat, extent), position)
            return self.value(given["source"], (flat,))
        dimension = self.constant(given["dim"]) - 1 if "dim" in given else 0
        if not 0 <= dimension < len(at) or (name == "cshift" and self.shape(given["shift"])):
            raise Refusal(f"it calls {name} in a way that a stage cannot")
        if name == "spread":
            return self.value(given["source"], at[:dimension] + at[dimension + 1 :])
        operands = [graph.add(at[dimension], self.integer(given["shift"])), self.shape(given["array"])[dimension]]
        shifted = intrinsics.apply(graph, "modulo", operands, INTEGER)
        return self.value(given["array"], (*at[:dimension], shifted, *at[dimension + 1 :]))

    def reduced_shape(self, call: Reference) -> Positions:
        return self._common_shape(tuple(value for name, value in self.arguments(call).items() if name != "dim"))

    def reduced_term(self, call: Reference, at: Positions) -> tuple[Value, Value]:
        """Returns whether an element counts for a reduction, and its term. A truth counts as 0 or 1."""
        graph, given = self.graph, self.arguments(call)
        if call.name == "dot_product":
            return graph.true, graph.arithmetic("*", *(self.value(vector, at) for vector in given.values()))
        mask = self.value(given["mask"], at) if "mask" in given else graph.true
        if "array" not in given:
            return graph.true, graph.select(mask, graph.one, graph.zero)
        return mask, self.value(given["array"], at)

    def _small_reduction(self, call: Reference, at: Positions) -> Value:
        graph, given, shape = self.graph, self.arguments(call), self.reduced_shape(call)
        if "dim" in given and len(shape) > 1:
            dimension = self.constant(given["dim"]) - 1
            each = [
                (*at[:dimension], *along, *at[dimension:]) for along in self.positions(shape[dimension : dimension + 1])
            ]
        else:
            each = list(self.positions(shape))
        kind, terms = (REDUCTIONS.get(call.name, "product"), [self.reduced_term(call, position) for position in each])
        if not terms or (kind in ("min", "max") and any(mask is not graph.true for mask, _ in terms)):
            raise Refusal(f"it takes {call.name} of what may be no element")
        total = {"sum": graph.zero, "product": graph.one}.get(kind, terms[0][1])
        for mask, term in terms:
            total, term = graph.alike(total, term)
            more = (
                graph.extreme(kind, term, total)
                if kind in ("min", "max")
                else graph.arithmetic("+" if kind == "sum" else "*", total, term)
            )
            total = graph.select(mask, more, total)
        return graph.compare(">", total, graph.zero) if call.name in ("any", "all") else total
