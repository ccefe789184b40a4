"""The values of a stage, as a graph in which equal expressions are one node.

Integers are kept as sums of products, so that subscripts can be compared. Reals are never
rearranged.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

from .program import INTEGER, LOGICAL, LONG, Type, quotient
from .source import Origin

MAX_NODES = 20000

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "/=": operator.ne,
}


class Refusal(Exception):
    """The nest stays Fortran. `kind` may be "dependence", or "effect" for input, output and such."""

    def __init__(self, reason: str, kind: str = "") -> None:
        super().__init__(reason)
        self.kind = kind
        self.origin: Origin | None = None


@dataclass(eq=False)
class Value:
    """
    | operation | detail                                                        |
    | number    | an integer, a truth value, or the text of a real              |
    | axis      | the depth of the loop whose index it is                       |
    | input     | a scalar variable; likewise present, allocated and associated |
    | bound     | an array, "lbound" or "size", and a dimension                 |
    | load      | an array; the operands are its subscripts                     |
    | sum       | its terms, each as factors and a coefficient                  |
    | stale     | the name of a variable that an earlier iteration may have set |
    Any other operation is an operator or a function.
    """

    operation: str
    type: Type
    operands: tuple[Value, ...]
    detail: Hashable
    number: int
    axes: frozenset[int]
    is_stale: bool
    name: str = ""

    @property
    def constant(self) -> int | None:
        return self.detail if self.operation == "number" and isinstance(self.detail, int) else None

    @property
    def is_invariant(self) -> bool:
        return not self.axes and not self.is_stale

    @property
    def terms(self) -> Terms:
        if self.operation == "sum":
            assert isinstance(self.detail, tuple)
            return dict(self.detail)
        if self.constant is None:
            return {(self,): 1}
        return {(): self.constant} if self.constant else {}


Terms = dict[tuple[Value, ...], int]


def reachable(roots: Iterable[Value], stop_at: str = "") -> Iterator[Value]:
    """Yields each value once, after its operands."""
    seen: set[Value] = set()
    pending = [(root, False) for root in roots][::-1]
    while pending:
        value, is_ready = pending.pop()
        if is_ready:
            yield value
        elif value not in seen:
            seen.add(value)
            pending.append((value, True))
            if value.operation != stop_at:
                pending.extend((operand, False) for operand in reversed(value.operands))


def wider(a: Type, b: Type) -> Type:
    if a == b:
        return a
    if (a.base == "logical") != (b.base == "logical"):
        raise Refusal("it mixes logical values with numbers")
    return max(a, b, key=lambda type_: (type_.base == "real", type_.bytes))


class Graph:
    def __init__(self) -> None:
        self._values: dict[Hashable, Value] = {}
        self._sums: dict[tuple[Value, Value | int, int], Value] = {}
        self.zero, self.one = self.integer(0), self.integer(1)
        self.true, self.false = (self.make("number", LOGICAL, (), True), self.make("number", LOGICAL, (), False))

    def make(self, operation: str, type_: Type, operands: tuple[Value, ...] = (), detail: Hashable = None) -> Value:
        key = (operation, type_, operands, detail)
        if key not in self._values:
            if len(self._values) > MAX_NODES:
                raise Refusal(f"it has more than {MAX_NODES} operations; split it")
            axes = frozenset[int]().union(*(operand.axes for operand in operands))
            if operation == "axis" and isinstance(detail, int):
                axes = frozenset([detail])
            is_stale = operation == "stale" or any(operand.is_stale for operand in operands)
            self._values[key] = Value(operation, type_, operands, detail, len(self._values), axes, is_stale)
        return self._values[key]

    def integer(self, number: int, type_: Type = INTEGER) -> Value:
        if abs(number) >= 2**63:
            raise Refusal("an integer in it overflows")
        return self.make("number", LONG if abs(number) >= 2**31 else type_, (), number)

    def truth(self, holds: bool) -> Value:
        return self.true if holds else self.false

    def of_terms(self, terms: Terms, type_: Type = INTEGER) -> Value:
        ordered = sorted(
            ((factors, times) for factors, times in terms.items() if times),
            key=lambda term: (not term[0], not any(f.axes for f in term[0]), [f.number for f in term[0]]),
        )
        if not ordered or not ordered[0][0]:
            return self.integer(terms.get((), 0), type_)
        if len(ordered) == 1 and len(ordered[0][0]) == 1 and ordered[0][1] == 1 and ordered[0][0][0].type == type_:
            return ordered[0][0][0]
        operands = tuple(dict.fromkeys(factor for factors, _ in ordered for factor in factors))
        return self.make("sum", type_, operands, tuple(ordered))

    def add(self, a: Value, b: Value | int, sign: int = 1) -> Value:
        if (a, b, sign) not in self._sums:
            other = self.integer(b) if isinstance(b, int) else b
            terms = a.terms
            for factors, times in other.terms.items():
                terms[factors] = terms.get(factors, 0) + sign * times
            self._sums[a, b, sign] = self.of_terms(terms, wider(a.type, other.type))
        return self._sums[a, b, sign]

    def subtract(self, a: Value, b: Value | int) -> Value:
        return self.add(a, b, -1)

    def multiply(self, a: Value, b: Value) -> Value:
        if self.one in (a, b) and a.type == b.type:
            return b if a is self.one else a
        # Multiplying out is for subscripts. Elsewhere it could overflow where the Fortran does not.
        greatest = math.prod(max(map(abs, value.terms.values()), default=0) for value in (a, b))
        is_large = greatest >= 2**31 and wider(a.type, b.type) != LONG and None in (a.constant, b.constant)
        if len(a.terms) * len(b.terms) > 32 or (a.axes and b.axes) or is_large:
            return self.make("*", wider(a.type, b.type), (a, b))
        terms: Terms = {}
        for left, left_times in a.terms.items():
            for right, right_times in b.terms.items():
                factors = tuple(sorted(left + right, key=lambda factor: factor.number))
                terms[factors] = terms.get(factors, 0) + left_times * right_times
        return self.of_terms(terms, wider(a.type, b.type))

    def substitute(self, value: Value, old: Value, new: Value) -> Value:
        """Replaces a factor in an integer sum."""
        total = self.integer(0, value.type)
        for factors, times in value.terms.items():
            term = self.integer(times)
            for factor in factors:
                term = self.multiply(term, new if factor is old else factor)
            total = self.add(total, term)
        return total

    def convert(self, value: Value, type_: Type) -> Value:
        if (value.type.base == "logical") != (type_.base == "logical"):
            raise Refusal("it mixes logical values with numbers")
        if type_.base == "logical":
            return value
        type_ = INTEGER if type_.base == "integer" and type_.bytes < 4 else type_
        if value.type == type_:
            return value
        if value.type.base == type_.base == "integer":
            is_exact = type_ == LONG or value.constant is not None
            return self.of_terms(value.terms, type_) if is_exact else self.make("convert", type_, (value,))
        if value.constant is not None and abs(value.constant) < 2**24:
            return self.make("number", type_, (), f"{value.constant}.0")
        return self.make("convert", type_, (value,))

    def alike(self, *values: Value) -> tuple[Value, ...]:
        type_ = values[0].type
        for value in values:
            type_ = wider(type_, value.type)
        return tuple(self.convert(value, type_) for value in values)

    def arithmetic(self, sign: str, a: Value, b: Value) -> Value:
        a, b = self.alike(a, b)
        if a.type.base == "logical":
            raise Refusal("it computes with logical values")
        if a.type.base == "real":
            return self.make(sign, a.type, (a, b))
        if sign != "/":
            return self.multiply(a, b) if sign == "*" else self.add(a, b, 1 if sign == "+" else -1)
        if b.constant and a.constant is not None:
            return self.integer(quotient(a.constant, b.constant), a.type)
        if b.constant and all(times % b.constant == 0 for times in a.terms.values()):
            return self.of_terms({factors: times // b.constant for factors, times in a.terms.items()}, a.type)
        return self.make("quotient", a.type, (a, b))

    def negate(self, value: Value) -> Value:
        if value.type.base == "integer":
            return self.subtract(self.zero, value)
        return self.make("negate", value.type, (value,))

    def compare(self, sign: str, a: Value, b: Value) -> Value:
        a, b = self.alike(a, b)
        if a.type.base == "integer" and (difference := self.subtract(a, b).constant) is not None:
            return self.truth(COMPARISONS[sign](difference, 0))
        return self.make(sign, LOGICAL, (a, b))

    def negation(self, value: Value) -> Value:
        if value.constant is not None:
            return self.truth(not value.constant)
        return value.operands[0] if value.operation == "not" else self.make("not", LOGICAL, (value,))

    def both(self, a: Value, b: Value) -> Value:
        if a.constant is not None or b.constant is not None or a is b:
            return b if a is self.true else a if b is self.true or a is b else self.false
        return self.make("and", LOGICAL, (a, b))

    def either(self, a: Value, b: Value) -> Value:
        if a.constant is not None or b.constant is not None or a is b:
            return b if a is self.false else a if b is self.false or a is b else self.true
        return self.make("or", LOGICAL, (a, b))

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        if condition.constant is not None or yes is no:
            return yes if condition.constant else no
        if condition.operation == "not":
            return self.select(condition.operands[0], no, yes)
        yes, no = self.alike(yes, no)
        return self.make("select", yes.type, (condition, yes, no))

    def extreme(self, name: str, a: Value, b: Value) -> Value:
        a, b = self.alike(a, b)
        if a.type.base == "integer" and (difference := self.subtract(a, b).constant) is not None:
            return a if (difference > 0) == (name == "max") else b
        return self.make(name, a.type, (a, b))
