"""The tree of a Fortran procedure's statements and expressions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .source import Origin

if TYPE_CHECKING:
    from .symbols import Scope


@dataclass(frozen=True)
class Literal:
    type: str
    text: str
    kind: str | None = None


@dataclass(frozen=True)
class Part:
    name: str
    arguments: tuple[Expression, ...] | None = None


@dataclass(frozen=True)
class Reference:
    """A variable, a part of one, or a call of a function: `a`, `p%rho(i, :)` or `f(x)`."""

    parts: tuple[Part, ...]
    tree: Any = field(default=None, compare=False)

    @property
    def name(self) -> str:
        return self.parts[0].name

    @property
    def arguments(self) -> tuple[Expression, ...]:
        return self.parts[-1].arguments or ()

    @property
    def is_name(self) -> bool:
        return len(self.parts) == 1 and self.parts[0].arguments is None

    def without_arguments(self) -> Reference:
        return Reference((*self.parts[:-1], Part(self.parts[-1].name)))


@dataclass(frozen=True)
class Triplet:
    first: Expression | None = None
    last: Expression | None = None
    step: Expression | None = None


@dataclass(frozen=True)
class Keyword:
    name: str
    value: Expression


@dataclass(frozen=True)
class Operation:
    """An operator with one or two operands. Parentheses are the operator `()`."""

    operator: str
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Constructor:
    items: tuple[Expression, ...]


@dataclass(frozen=True)
class Foreign:
    """Any other expression. An implied loop defines the `indices`."""

    text: str
    operands: tuple[Expression, ...] = ()
    indices: tuple[str, ...] = ()


Expression = Literal | Reference | Triplet | Keyword | Operation | Constructor | Foreign


def named(name: str) -> Reference:
    return Reference((Part(name),))


def integer(value: int) -> Expression:
    literal = Literal("integer", str(abs(value)))
    return literal if value >= 0 else Operation("()", (Operation("-", (literal,)),))


def operands_of(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Reference(parts):
            return tuple(argument for part in parts for argument in part.arguments or ())
        case Triplet(first, last, step):
            return tuple(bound for bound in (first, last, step) if bound)
        case Keyword(_, value):
            return (value,)
        case Operation(_, operands) | Constructor(operands) | Foreign(_, operands):
            return operands
    return ()


def references_in(*expressions: Expression | None) -> Iterator[Reference]:
    pending = [expression for expression in expressions if expression]
    while pending:
        expression = pending.pop()
        if isinstance(expression, Reference):
            yield expression
        pending.extend(operands_of(expression))


def text_of(expression: Expression | None) -> str:
    match expression:
        case Literal(_, text, kind):
            return f"{text}_{kind}" if kind else text
        case Reference(parts):
            return "%".join(
                part.name if part.arguments is None else f"{part.name}({_listed(part.arguments)})" for part in parts
            )
        case Triplet(first, last, step):
            return f"{text_of(first)}:{text_of(last)}" + (f":{text_of(step)}" if step else "")
        case Keyword(name, value):
            return f"{name}={text_of(value)}"
        case Operation("()", (inner,)):
            return f"({text_of(inner)})"
        case Operation(operator, (operand,)):
            return f"{operator}{text_of(operand)}"
        case Operation(operator, (left, right)):
            return f"{text_of(left)} {operator} {text_of(right)}"
        case Constructor(items):
            return f"[{_listed(items)}]"
        case Foreign(text):
            return text
    return ""


def _listed(expressions: tuple[Expression, ...]) -> str:
    return ", ".join(map(text_of, expressions))


@dataclass(eq=False)
class Line:
    """One statement's text, which spans the source's lines `first` to `last`, and its edits."""

    text: str
    first: int
    last: int
    origin: Origin
    label: int | None = None
    name: str | None = None
    is_directive: bool = False
    is_changed: bool = False
    # A jump to the label skips the `entry`, but not what comes `before`.
    entry: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)

    def replace(self, text: str) -> None:
        self.text, self.is_changed = text, True


@dataclass(eq=False)
class Index:
    variable: Reference
    first: Expression
    last: Expression
    step: Expression | None


@dataclass(eq=False)
class Branch:
    """A part of a construct. The `tests` of a `case` are its values, and `else` has none."""

    line: Line
    tests: list[Expression]
    scope: Scope
    body: list[Statement] = field(default_factory=list)


@dataclass(eq=False)
class Statement:
    """
    | kind                        | targets              | operands                       |
    | assign, point               | the left side        | the right side                 |
    | call                        |                      | the procedure, with arguments  |
    | allocate, deallocate, io    | what it may define   | the other expressions          |
    | select, associate           |                      | the selectors                  |
    | if, where, do, concurrent, forall, while: their tests are in `branches`            |
    | cycle, exit, return, goto, stop, continue, block, omp, other                       |
    """

    kind: str
    line: Line
    scope: Scope
    targets: list[Expression] = field(default_factory=list)
    operands: list[Expression] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)
    indices: list[Index] = field(default_factory=list)
    destinations: list[int | str] = field(default_factory=list)
    # These include the directives that belong to the statement.
    first_line: Line = field(init=False)
    last_line: Line = field(init=False)
    parent: Statement | None = None
    tree: Any = None

    def __post_init__(self) -> None:
        self.first_line = self.last_line = self.line

    @property
    def is_loop(self) -> bool:
        return self.kind in ("do", "concurrent", "forall", "while")

    @property
    def body(self) -> list[Statement]:
        return [statement for branch in self.branches for statement in branch.body]

    @property
    def expressions(self) -> list[Expression]:
        """Returns the statement's own expressions, apart from its targets."""
        bounds = [e for index in self.indices for e in (index.first, index.last, index.step) if e]
        return [*self.operands, *bounds, *(test for b in self.branches for test in b.tests)]

    def ancestors(self) -> Iterator[Statement]:
        statement = self.parent
        while statement:
            yield statement
            statement = statement.parent


def walk(statements: list[Statement]) -> Iterator[Statement]:
    pending = statements[::-1]
    while pending:
        statement = pending.pop()
        yield statement
        pending.extend(statement.body[::-1])
