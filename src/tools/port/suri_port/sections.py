"""Writes the Fortran that tells the run time which part of an array a statement touches."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

from .calls import Calls
from .symbols import Scope, Symbol
from .syntax import Expression, Operation, Reference, Statement, Triplet, named, operands_of, references_in, text_of

FAR = "suri_port_far"
# Sections that lie this near each other become one.
NEAR = 8
SAFE_INTRINSICS = ("min", "max", "abs")


@dataclass(frozen=True)
class Bound:
    """A sum of Fortran expressions, each with its factor, and a constant."""

    terms: tuple[tuple[str, int], ...] = ()
    constant: int = 0

    def plus(self, other: Bound, factor: int = 1) -> Bound:
        terms = dict(self.terms)
        for text, times in other.terms:
            terms[text] = terms.get(text, 0) + factor * times
        return Bound(tuple(sorted(term for term in terms.items() if term[1])), self.constant + factor * other.constant)

    def __str__(self) -> str:
        parts = [(times, text if abs(times) == 1 else f"{abs(times)}*{text}") for text, times in self.terms]
        parts += [(self.constant, str(abs(self.constant)))] if self.constant or not parts else []
        return "".join(f" {'-' if sign < 0 else '+'} {text}" for sign, text in parts).removeprefix(" + ").strip()


Interval = tuple[Bound, Bound]
EVERYWHERE = Bound(((FAR, -1),)), Bound(((FAR, 1),))


@dataclass
class Touch:
    """A call of `suri_port_<verb>`. It needs no array if `array` is empty."""

    verb: str
    array: str = ""
    guards: tuple[str, ...] = ()
    intervals: tuple[Interval, ...] = ()
    bytes: str = ""
    layout: int = 0

    def absorb(self, other: Touch) -> bool:
        if (self.array, self.bytes) != (other.array, other.bytes) or other.verb not in (
            self.verb,
            "reads" if self.verb == "writes" else "",
        ):
            return False
        if not self.intervals or self.intervals == other.intervals:
            return True
        pairs = list(zip(self.intervals, other.intervals, strict=False))
        is_near = all(
            a.terms == b.terms and abs(a.constant - b.constant) <= NEAR
            for pair in pairs
            for a, b in zip(*pair, strict=True)
        )
        if not pairs or not is_near or self.verb != "reads":
            return False
        self.intervals = tuple((min(a[0], b[0], key=_constant), max(a[1], b[1], key=_constant)) for a, b in pairs)
        return True

    def lines(self) -> list[str]:
        arguments = [self.array] if self.array else []
        if any(interval != EVERYWHERE for interval in self.intervals):
            ends = [str(interval[side]) for side in (0, 1) for interval in self.intervals]
            arguments.append(integers(f"lbound({self.array})", *ends))
        if self.bytes:
            arguments.append(f"bytes={integers(self.bytes)}")
        if self.layout:
            arguments.append(f"layout={self.layout}")
        return guarded(self.guards, f"call suri_port_{self.verb}({', '.join(arguments)})")


def _constant(bound: Bound) -> int:
    return bound.constant


def integers(*items: str) -> str:
    return f"[integer(suri_port_index) :: {', '.join(items)}]"


def guarded(guards: tuple[str, ...], statement: str) -> list[str]:
    """Fortran may evaluate both sides of `.and.`, so each guard gets an `if` of its own."""
    if len(guards) < 2:
        return [*(f"if ({guard}) {statement}" for guard in guards)] or [statement]
    return [f"if ({guards[0]}) then", *indented(guarded(guards[1:], statement)), "end if"]


def indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def guards_of(calls: Calls, scope: Scope, reference: Reference) -> tuple[str, ...]:
    """Returns the tests that must hold, in order, for a variable to exist."""
    guards = []
    for number, symbol in enumerate(calls.names.path(scope, reference), 1):
        name = text_of(Reference(reference.parts[:number]).without_arguments())
        for attribute, test in (("optional", "present"), ("allocatable", "allocated"), ("pointer", "associated")):
            guards += [f"{test}({name})"] if symbol and symbol.has(attribute) else []
    return tuple(guards)


def whole(calls: Calls, verb: str, scope: Scope, variable: Reference) -> Touch:
    """Returns the touch of all that a reference names."""
    symbol = calls.names.path(scope, variable)[-1]
    layout = symbol.layout if symbol and not variable.arguments else 0
    return Touch(verb, text_of(variable), guards_of(calls, scope, variable), layout=layout)


@dataclass
class Sections:
    """Bounds subscripts at a place before their statement.

    Between that place and the statement, the `unstable` variables may change, and the indices in
    `ranges` take all their values. If `is_exact`, the statement follows at once, so whatever it
    evaluates can be evaluated here too.
    """

    calls: Calls
    is_exact: bool = False
    unstable: set[Symbol] = field(default_factory=set)
    ranges: dict[Symbol, Interval] = field(default_factory=dict)

    def inside(self, loop: Statement) -> Sections:
        ranges = dict(self.ranges)
        for index in loop.indices:
            step = self.calls.program.constant(loop.scope, index.step) if index.step else 1
            first, last = (self.interval(loop.scope, index.first), self.interval(loop.scope, index.last))
            for symbol in self.calls.symbols_in(loop.scope, index.variable):
                ranges.pop(symbol, None)
                if step and first and last:
                    ranges[symbol] = (first[0], last[1]) if step > 0 else (last[0], first[1])
        return replace(self, ranges=ranges)

    def without(self, scope: Scope, indices: tuple[str, ...]) -> Sections:
        symbols = {symbol for name in indices for symbol in self.calls.symbols_in(scope, named(name))}
        return Sections(
            self.calls, False, self.unstable | symbols, {s: r for s, r in self.ranges.items() if s not in symbols}
        )

    def _may_change(self, symbol: Symbol) -> bool:
        has_other_names = not symbol.is_derived and symbol.has("target", "pointer", "equivalence", "associate")
        is_shared = symbol.common is not None and symbol.common in self._unstable_common
        return symbol in self.unstable or is_shared or (has_other_names and bool(self.unstable))

    @cached_property
    def _unstable_common(self) -> set[tuple[str, int] | None]:
        return {symbol.common for symbol in self.unstable}

    def is_stable(self, scope: Scope, expression: Expression) -> bool:
        for reference in references_in(expression):
            site, symbols = self.calls.site_of(reference), self.calls.symbols_in(scope, reference)
            if site and (not site.is_intrinsic or not (self.is_exact or site.name in SAFE_INTRINSICS)):
                return False
            if not site and (not symbols or any(map(self._may_change, symbols))):
                return False
            may_fail = any(part.arguments for part in reference.parts) or any(
                s.has("optional", "pointer", "allocatable") for s in symbols
            )
            is_fixed_element = all(
                self.calls.program.constant(scope, a) is not None for p in reference.parts for a in p.arguments or ()
            )
            if (
                not site
                and may_fail
                and not self.is_exact
                and not (is_fixed_element and not guards_of(self.calls, scope, reference))
            ):
                return False
        return self.is_exact or not _divides(self.calls, scope, expression)

    def interval(self, scope: Scope, expression: Expression | None) -> Interval | None:
        if expression is None:
            return None
        if (number := self.calls.program.constant(scope, expression)) is not None:
            return Bound((), number), Bound((), number)
        if isinstance(expression, Triplet):
            step = self.calls.program.constant(scope, expression.step) if expression.step else 1
            ends = (expression.first, expression.last) if (step or 0) > 0 else (expression.last, expression.first)
            first, last = (self.interval(scope, end) or EVERYWHERE for end in ends)
            return (first[0], last[1]) if step else None
        if isinstance(expression, Reference) and expression.is_name:
            for symbol in self.calls.symbols_in(scope, expression):
                if symbol in self.ranges:
                    return self.ranges[symbol]
        if isinstance(expression, Operation) and expression.operator in ("()", "+", "-", "*"):
            if combined := _combined(
                expression.operator, [self.interval(scope, operand) for operand in expression.operands]
            ):
                return combined
        if self.calls.program.rank_of(scope, expression) != 0 or not self.is_stable(scope, expression):
            return None
        bound = Bound(((text_of(expression) if isinstance(expression, Reference) else f"({text_of(expression)})", 1),))
        return bound, bound

    def touch(self, verb: str, scope: Scope, reference: Reference) -> Touch | None:
        """Returns None if the array cannot be named here."""
        array = reference.without_arguments()
        subscripts = [subscript for part in array.parts for subscript in part.arguments or ()]
        if not all(self.is_stable(scope, subscript) for subscript in subscripts):
            return None
        intervals = tuple(self.interval(scope, subscript) or EVERYWHERE for subscript in reference.arguments)
        return replace(whole(self.calls, verb, scope, array), intervals=intervals)


def _divides(calls: Calls, scope: Scope, expression: Expression) -> bool:
    is_division = isinstance(expression, Operation) and expression.operator in ("/", "**")
    if is_division and not calls.program.constant(scope, operands_of(expression)[-1]):
        return True
    return any(_divides(calls, scope, operand) for operand in operands_of(expression))


def _combined(operator: str, intervals: list[Interval | None]) -> Interval | None:
    known = [interval for interval in intervals if interval]
    if len(known) < len(intervals):
        return None
    if operator == "*":
        factor, other = sorted(known, key=lambda interval: bool(interval[0].terms) or interval[0] != interval[1])
        if factor[0].terms or factor[0] != factor[1]:
            return None
        low, high = other if factor[0].constant >= 0 else other[::-1]
        return Bound().plus(low, factor[0].constant), Bound().plus(high, factor[0].constant)
    left, right = known if len(known) == 2 else [(Bound(), Bound()), *known]
    if operator == "-":
        return left[0].plus(right[1], -1), left[1].plus(right[0], -1)
    return left[0].plus(right[0]), left[1].plus(right[1])
