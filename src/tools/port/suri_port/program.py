"""A whole program: its files, and the types, ranks and constants in it."""

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from fparser.two.Fortran2008 import Intrinsic_Name

from .parser import File
from .source import SourceError
from .symbols import Names, Scope, Symbol, TypeSpec
from .syntax import (
    Expression,
    Keyword,
    Literal,
    Operation,
    Reference,
    Triplet,
    integer,
    named,
    operands_of,
    references_in,
    walk,
)

INTRINSICS = {name.lower() for name in Intrinsic_Name.function_names} | set(
    """acosh asinh atanh hypot erf erfc gamma log_gamma norm2 findloc is_contiguous storage_size dfloat
    isnan shiftl shiftr c_loc c_f_pointer loc move_alloc rank sizeof c_sizeof ieee_is_nan""".split()
)
SUBROUTINES = set(
    """cpu_time system_clock date_and_time random_number random_seed move_alloc mvbits c_f_pointer get_command
    get_command_argument get_environment_variable execute_command_line""".split()
)
# These do not look at the values of their first argument.
INQUIRIES = set(
    """size shape lbound ubound allocated associated present kind len epsilon huge tiny digits precision
    range bit_size is_contiguous storage_size rank sizeof c_sizeof""".split()
)
ELEMENTAL = set("abs iabs mod modulo min max min0 max0 int nint real dble floor ceiling merge sign iand".split())


class Type(NamedTuple):
    """`base` is real, integer or logical."""

    base: str
    bytes: int


INTEGER, LONG, LOGICAL = Type("integer", 4), Type("integer", 8), Type("logical", 4)
DOUBLE = Type("real", 8)


def quotient(a: int, b: int) -> int:
    """Divides as Fortran does, towards zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": quotient,
}


class Program:
    def __init__(self, files: list[File], is_library: bool) -> None:
        self.files = files
        self.scopes = [scope for file in files for scope in file.scopes]
        self.names = Names(self.scopes)
        self.units = [
            s for s in self.scopes if (s.is_procedure or s.kind == "program") and "interface" not in s.prefixes
        ]
        self.is_library = is_library or not any(unit.kind == "program" for unit in self.units)
        self._constants: dict[Symbol, int | None] = {}
        for scope in self.scopes:
            if scope.kind == "module" and scope.base:
                scope.parent = self.names.modules.get(scope.base)
                scope.has_unknown_include = scope.parent is None
        for scope in self.scopes:
            self._complete(scope)
        for unit in self.units:
            self._find_statement_functions(unit)
        # A host's implicit variables must exist before a procedure within it looks for them.
        for unit in self.units:
            for statement in walk(unit.body):
                indices = [index.variable for index in statement.indices]
                for reference in references_in(*statement.targets, *statement.expressions, *indices):
                    self.names.variable(statement.scope, reference)
        for scope in self.scopes:
            for symbol in scope.symbols():
                if symbol.selector and symbol.has("associate") and scope.parent:
                    self._associate(scope.parent, symbol, symbol.selector)

    def _complete(self, scope: Scope) -> None:
        if "procedure" in scope.prefixes and scope.parent:
            for host in list(scope.parent.outwards()):
                declared = host.procedures.get(scope.name)
                if declared and "interface" in declared.prefixes:
                    scope.kind, scope.dummies, scope.result = (declared.kind, declared.dummies, declared.result)
                    scope.prefixes |= declared.prefixes - {"interface"}
                    scope.uses += declared.uses
                    scope.names.update((s.name, replace(s, scope=scope)) for s in declared.symbols())
        for name in scope.names:
            if name.startswith("suri_port_"):
                raise SourceError(f"{scope.header.origin}: rename {name}, since suri-port uses such names itself")
        for name, attribute in scope.marked:
            if attribute != "address taken":
                found = self.names.find(scope, name) or scope.declare(name)
                if isinstance(found, Symbol) and not found.has("parameter"):
                    found.attributes |= {attribute, "save"} if attribute == "data" else {attribute}
        for symbol in scope.symbols():
            if symbol.spec is None and not symbol.has("external", "associate", "odd type"):
                symbol.spec = scope.implicit_type(symbol.name)

    def _find_statement_functions(self, unit: Scope) -> None:
        while unit.body and unit.body[0].kind == "assign":
            target, formula = unit.body[0].targets[0], unit.body[0].operands[0]
            if not isinstance(target, Reference) or len(target.parts) > 1 or target.is_name:
                return
            known = self.names.find(unit, target.name)
            if self.names.variable(unit, target) or (not known and self.names.has_unknown_names(unit)):
                return
            if isinstance(known, Symbol) and known.has("unknown"):
                return
            formals = [a.name for a in target.arguments if isinstance(a, Reference) and a.is_name]
            if len(formals) != len(target.arguments):
                return
            symbol = unit.declare(target.name)
            symbol.spec = symbol.spec or unit.implicit_type(symbol.name)
            symbol.selector, symbol.formals = formula, formals
            unit.body.pop(0)

    def _associate(self, host: Scope, symbol: Symbol, selector: Expression) -> None:
        named = self.names.path(host, selector)[-1] if isinstance(selector, Reference) else None
        rank = self.rank_of(host, selector)
        if named and named.spec and rank is not None:
            symbol.spec = symbol.spec or replace(named.spec, scope=named.spec.scope or named.scope)
            symbol.shape = (Triplet(),) * rank or None
        elif rank == 0 and (type_ := self._type_of_arithmetic(host, selector)):
            symbol.spec = TypeSpec(type_.base, integer(type_.bytes))
            symbol.attributes.remove("associate")
            symbol.attributes.add("associated value")

    def _type_of_arithmetic(self, scope: Scope, expression: Expression) -> Type | None:
        if isinstance(expression, Literal):
            return self.type_of_literal(scope, expression)
        if isinstance(expression, Reference):
            symbol = self.names.path(scope, expression)[-1]
            return self.type_of(symbol) if symbol else None
        if not isinstance(expression, Operation) or expression.operator not in (*ARITHMETIC, "**", "()"):
            return None
        types = [type_ for operand in expression.operands if (type_ := self._type_of_arithmetic(scope, operand))]
        return max(types, key=lambda t: (t.base == "real", t.bytes)) if len(types) == len(expression.operands) else None

    @cached_property
    def uneven_blocks(self) -> set[str]:
        """Returns the common blocks whose members differ from one procedure to another."""
        layouts: dict[str, set[Hashable]] = defaultdict(set)
        for scope in self.scopes:
            blocks: dict[str, set[Hashable]] = defaultdict(set)
            for symbol in scope.symbols():
                if symbol.common:
                    bounds = (bound for triplet in symbol.shape or () for bound in (triplet.first, triplet.last))
                    sizes = tuple(self.constant(scope, bound) or bound for bound in bounds)
                    blocks[symbol.common[0]].add((symbol.common, self.type_of(symbol), sizes))
            for block, layout in blocks.items():
                layouts[block].add(frozenset(layout))
        return {block for block, each in layouts.items() if len(each) > 1}

    def is_intrinsic(self, scope: Scope, reference: Reference) -> bool:
        if len(reference.parts) > 1 or reference.is_name or reference.name not in INTRINSICS:
            return False
        entity = self.names.find(scope, reference.name)
        if isinstance(entity, Symbol):
            is_declared = entity.has("external", "dummy", "associate", "result") or entity.formals is not None
            return not is_declared and self.names.variable(scope, reference) is None
        return entity is None

    def type_of(self, symbol: Symbol) -> Type | None:
        """Returns the type, if it is one that a stage can hold."""
        spec = symbol.spec
        if spec is None or spec.base not in ("real", "double", "integer", "logical"):
            return None
        return self._type(spec.scope or symbol.scope, spec.base, spec.kind)

    def type_of_literal(self, scope: Scope, literal: Literal) -> Type | None:
        if literal.type == "real" and "q" in literal.text:
            return None
        kind: Expression | None = None
        if literal.kind:
            kind = Literal("integer", literal.kind) if literal.kind.isdigit() else named(literal.kind)
        return self._type(scope, "double" if literal.type == "real" and "d" in literal.text else literal.type, kind)

    def _type(self, scope: Scope, base: str, kind: Expression | None) -> Type | None:
        options = scope.source.options
        defaults = {"real": options.real_bytes, "double": options.double_bytes}
        size = self.constant(scope, kind) if kind else defaults.get(base, options.integer_bytes)
        base = "real" if base == "double" else base
        if options.last_of(r"-f(real|integer)-\d+-(real|integer)-\d+|-fdefault-real-1\d"):
            return None
        return Type(base, size) if size and size in ((4, 8) if base == "real" else (1, 2, 4, 8)) else None

    def constant(self, scope: Scope, expression: Expression | None) -> int | None:
        """Returns the value of an integer constant expression, as far as kinds and bounds need it."""
        match expression:
            case Literal("integer", text):
                return int(text)
            case Keyword(_, value):
                return self.constant(scope, value)
            case Operation(sign, operands):
                values = [v for operand in operands if (v := self.constant(scope, operand)) is not None]
                if len(values) == len(operands) == 1:
                    return {"-": -values[0], "+": values[0], "()": values[0]}.get(sign)
                if len(values) == 2 and sign in ARITHMETIC and (sign != "/" or values[1] != 0):
                    return ARITHMETIC[sign](*values)
            case Reference() if expression.is_name:
                symbol = self.names.find(scope, expression.name)
                if isinstance(symbol, Symbol) and symbol.has("parameter") and not symbol.shape:
                    if symbol not in self._constants:
                        self._constants[symbol] = None
                        if symbol.spec and symbol.spec.base == "integer":
                            self._constants[symbol] = self.constant(symbol.scope, symbol.initial)
                    return self._constants[symbol]
            case Reference() if expression.arguments and self.is_intrinsic(scope, expression):
                return self._kind(scope, expression)
        return None

    def _kind(self, scope: Scope, call: Reference) -> int | None:
        first = call.arguments[0]
        if call.name == "kind":
            symbol = self.names.path(scope, first)[-1] if isinstance(first, Reference) else None
            found = (
                self.type_of_literal(scope, first) if isinstance(first, Literal) else symbol and self.type_of(symbol)
            )
            return found.bytes if found else None
        values = {
            argument.name if isinstance(argument, Keyword) else name: self.constant(scope, argument)
            for name, argument in zip("pr", call.arguments, strict=False)
        }
        asked = {name: value for name, value in values.items() if value is not None}
        if len(asked) < len(values):
            return None
        if call.name == "selected_int_kind":
            return next(
                (size for size, digits in ((1, 2), (2, 4), (4, 9), (8, 18)) if max(asked.values()) <= digits), None
            )
        if call.name == "selected_real_kind":
            precision, exponents = asked.get("p", 0), asked.get("r", 0)
            return 4 if precision <= 6 and exponents <= 37 else 8 if precision <= 15 and exponents <= 307 else None
        return None

    def rank_of(self, scope: Scope, expression: Expression) -> int | None:
        """Returns the rank, where it is plain to see."""
        ranks: list[int | None] = []
        match expression:
            case Literal():
                return 0
            case Triplet():
                return 1
            case Keyword() | Operation():
                ranks = [self.rank_of(scope, operand) for operand in operands_of(expression)]
            case Reference() if self.is_intrinsic(scope, expression):
                has_dimension = expression.name in ("lbound", "ubound") and len(expression.arguments) == 2
                if expression.name == "size" or has_dimension:
                    return 0
                if expression.name in ELEMENTAL:
                    ranks = [self.rank_of(scope, operand) for operand in expression.arguments]
            case Reference():
                for part, symbol in zip(expression.parts, self.names.path(scope, expression), strict=True):
                    if symbol is None or (symbol.spec is None and not symbol.shape):
                        return None
                    each = [self.rank_of(scope, subscript) for subscript in part.arguments or ()]
                    ranks.append(None if None in each else sum(filter(None, each)) if each else symbol.rank)
        return None if not ranks or None in ranks else max(rank or 0 for rank in ranks)
