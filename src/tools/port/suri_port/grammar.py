"""Parses single statements with fparser, and turns its expressions into ours.

Statements are parsed one at a time, so that the time is linear and a fault has an exact line.
"""

import functools
import logging
import re
from collections.abc import Iterator
from typing import Any

from fparser.common.readfortran import FortranStringReader
from fparser.common.sourceinfo import FortranFormat
from fparser.common.splitline import string_replace_map
from fparser.two import Fortran2003, Fortran2008
from fparser.two.parser import ParserFactory
from fparser.two.utils import Base, FparserException, NoMatchError

from .source import Source, SourceError
from .syntax import Constructor, Expression, Foreign, Keyword, Line, Literal, Operation, Part, Reference, Triplet

logging.getLogger("fparser").setLevel(logging.CRITICAL + 1)
ParserFactory().create(std="f2008")
# fparser counts the arguments of whatever has an intrinsic's name, and so rejects an array `index(i)`.
for rules in Base.subclasses.values():
    rules[:] = [rule for rule in rules if rule.__name__ != "Intrinsic_Function_Reference"]

_match = Base.__new__


@functools.lru_cache(maxsize=100_000)
def _remembered(rule: Any, text: str) -> Any:
    try:
        return _match(rule, text)
    except NoMatchError:
        return NoMatchError


@functools.cache
def _is_expression(rule: Any) -> bool:
    """fparser changes the nodes of some statements after it has made them, so those cannot be shared."""
    return (
        re.search("Expr$|Operand|Primary|Subscript|Actual_Arg|Component_Spec|_Ref$|Designator|Substring", rule.__name__)
        is not None
    )


def _match_once(rule: Any, text: Any, parent_cls: Any = None, **options: Any) -> Any:
    if parent_cls is not None or options or not isinstance(text, str) or not _is_expression(rule):
        return _match(rule, text, parent_cls, **options)
    if (tree := _remembered(rule, text)) is NoMatchError:
        raise NoMatchError(text)
    return tree


# fparser tries each pair of brackets under several rules, so its time would grow exponentially with their depth.
Base.__new__ = staticmethod(_match_once)

TYPES = "real|integer|logical|complex|character|double|byte|type|class"

# A statement that is no assignment may be of these classes, by how it begins.
CLASSES = [
    (r"else\s*if", "Else_If_Stmt"),
    (r"else\s*where", "Masked_Elsewhere_Stmt Elsewhere_Stmt"),
    ("else", "Else_Stmt"),
    ("if", "If_Then_Stmt Arithmetic_If_Stmt"),
    (r"do\s*\d", "Label_Do_Stmt"),
    ("do(?!uble)", "Nonlabel_Do_Stmt"),
    ("call", "Call_Stmt"),
    (r"(type|class)\s*(is\b|default)", "Type_Guard_Stmt"),
    (r"(?!.*::).*function", "Function_Stmt"),
    (r"(?!.*::).*subroutine", "Subroutine_Stmt"),
    (TYPES, "Type_Declaration_Stmt"),
    ("type", "Derived_Type_Stmt"),
    ("where", "Where_Construct_Stmt Where_Stmt"),
    ("forall", "Forall_Construct_Stmt Forall_Stmt"),
    ("select", "Select_Case_Stmt Select_Type_Stmt"),
    (r"go\s*to", "Goto_Stmt Computed_Goto_Stmt"),
    (r"module\s*procedure", "Procedure_Stmt"),
    ("procedure", "Procedure_Declaration_Stmt Procedure_Stmt"),
    ("public|private", "Access_Stmt"),
    ("abstract", "Interface_Stmt"),
    ("block", "Block_Data_Stmt Block_Stmt"),
    ("pointer", "Pointer_Stmt Cray_Pointer_Stmt"),
    ("enum", "Enumerator_Def_Stmt Enum_Def_Stmt"),
    *(
        (word.lower(), f"{word}_Stmt")
        for word in """Use Implicit Parameter Dimension Common Equivalence Save Target Allocatable
        External Intrinsic Data Namelist Interface Contains Module Submodule Program Intent Optional
        Value Volatile Protected Asynchronous Bind Import Include Sequence Entry Case Associate
        Allocate Deallocate Nullify Cycle Exit Return Continue Read Write Print Inquire
        Rewind Backspace Endfile Flush Wait Critical""".split()
    ),
]

# fparser lacks these spellings. Each is replaced by one that means the same to the translator.
RESPELLINGS = [
    (r"^implicit\s*none\s*\(.*type.*\)$", "implicit none"),
    (r"^implicit\s*none\s*\(.*\)$", "import"),
    (r"^import\s*,.*", "import"),
    (r"^non_recursive\b", ""),
    (r"^(do.*concurrent.*?\))(\s*(local|shared|default|reduce)\s*\([^()]*\))+$", r"\1"),
    (r"(concurrent\s*\()\s*integer\s*(\([^()]*\))?\s*::", r"\1"),
    (r"(\*\*|\*|(?<!\()/)\s*([-+]\s*(?:[\d.]+(?:[ed][-+]?\d+)?(?:_\w+)?|[a-z]\w*\b(?!\s*[(%])))(?!\s*\*\*)", r"\1(\2)"),
]

OPERATORS = {".eq.": "==", ".ne.": "/=", ".lt.": "<", ".le.": "<=", ".gt.": ">", ".ge.": ">="}
CALLS = ("Part_Ref", "Function_Reference", "Structure_Constructor")


def kind_of(node: Any) -> str:
    return type(node).__name__


def items_of(node: Any) -> list[Any]:
    if node is None:
        return []
    if isinstance(node, list | tuple):
        return list(node)
    return list(node.children) if kind_of(node).endswith("_List") else [node]


def name_of(node: Any) -> str:
    return str(node).lower().replace(" ", "")


def nodes_in(node: Any) -> Iterator[Any]:
    if isinstance(node, Base):
        yield node
    for child in node.children if isinstance(node, Base) else node if isinstance(node, list | tuple) else ():
        yield from nodes_in(child)


def read_lines(source: Source, openmp: bool) -> list[Line]:
    """Returns the statements and the directives of a source, in order."""
    reader = FortranStringReader(
        "\n".join(source.lines), include_dirs=[], ignore_comments=True, include_omp_conditional_lines=openmp
    )
    reader.include_dirs = []
    reader.set_format(FortranFormat(source.is_free, False))
    reader.exit_on_error = False
    lines = [
        Line(
            item.line,
            item.span[0],
            item.span[1],
            source.origin(item.span[0]),
            item.label,
            item.name and item.name.lower(),
        )
        for item in reader
    ]
    sentinel = r"\s*!" if source.is_free else r"(?:[c*]|\s*!)"
    directive = re.compile(sentinel + r"(?:\$omp|gcc\$(?=\s*(?:ivdep|unroll|vector|novector)))(.*)", re.IGNORECASE)
    previous, continues = None, False
    for number, text in enumerate(source.lines, 1):
        match = directive.match(text)
        if not match or ("$omp" in text[: match.start(1)].lower() and not openmp):
            continue
        words = match[1].partition("!")[0].lower()
        if previous and (continues if source.is_free else words[:1] not in " 0"):
            previous.text += " " + words[0 if source.is_free else 1 :].strip(" \t&")
            previous.last = number
        else:
            previous = Line(words.strip(" \t&"), number, number, source.origin(number), is_directive=True)
            lines.append(previous)
        continues = words.rstrip().endswith("&")
    return sorted(lines, key=lambda line: line.first)


def skeleton_of(text: str) -> str:
    """Returns a statement in lower case, with what lies in strings and brackets replaced by names."""
    return str(string_replace_map(text)[0]).lower()


def assignment_in(text: str) -> str | None:
    """Returns `=` or `=>` if the statement is an assignment."""
    designator = r"[a-z][\w$]*\s*(?:(?:\([^()]*\)|\[[^][]*\])\s*|%\s*[a-z][\w$]*\s*)*"
    match = re.match(designator + "(=>?)([^,]*)$", skeleton_of(text))
    return match[1] if match else None


def split_if(text: str) -> tuple[str, str] | None:
    """Splits `if (condition) statement` into its two parts."""
    if not re.match(r"if\s*\(", text, re.IGNORECASE) or assignment_in(text):
        return None
    skeleton, restore = string_replace_map(text)
    head, _, rest = skeleton.partition(")")
    if re.fullmatch(r"\s*(then|\d[\d\s,]*|)\s*", rest, re.IGNORECASE):
        return None
    return restore(head + ")"), restore(rest).strip()


def parse(text: str, line: Line) -> Any:
    tree = _parse(text)
    if tree is None:
        # A string may change here, but no string is ever taken from a tree that is respelled.
        respelled = text
        for pattern, replacement in RESPELLINGS:
            respelled = re.sub(pattern, replacement, respelled, flags=re.IGNORECASE)
        tree = _parse(respelled)
        if tree is not None:
            tree.is_respelled = True
    if tree is None:
        raise SourceError(f"{line.origin}: this is not a Fortran statement that suri-port knows: {text[:200]!r}")
    return tree


def _parse(text: str) -> Any:
    if sign := assignment_in(text):
        candidates = ["Assignment_Stmt" if sign == "=" else "Pointer_Assignment_Stmt"]
    else:
        lower = text.lower()
        candidates = [name for start, names in CLASSES if re.match(start, lower) for name in names.split()]
    for name in candidates:
        try:
            tree = (getattr(Fortran2008, name, None) or getattr(Fortran2003, name))(text)
        except (FparserException, AssertionError, IndexError, ValueError):
            continue
        if tree is not None:
            return tree
    return None


def text_with(tree: Any, replacements: list[tuple[Any, str]]) -> str:
    """Returns a statement's text, with some of its nodes replaced. Statements share their expressions."""
    for node, text in replacements:
        node.tostr = functools.partial(str, text)
    replaced = str(tree)
    for node, _ in replacements:
        vars(node).pop("tostr", None)
    return replaced


def expression_of(node: Any) -> Expression:
    kind = kind_of(node).removeprefix("Signed_")
    children = node.children
    if kind in ("Name", "Type_Name"):
        return Reference((Part(name_of(node)),), node)
    if kind in ("Int_Literal_Constant", "Real_Literal_Constant", "Logical_Literal_Constant"):
        base = {"I": "integer", "R": "real", "L": "logical"}[kind[0]]
        return Literal(base, name_of(children[0]), children[1] and name_of(children[1]))
    if kind in (
        *CALLS,
        "Allocation",
        "Data_Ref",
        "Procedure_Designator",
        "Call_Stmt",
        "Proc_Component_Ref",
        "Data_Pointer_Object",
    ):
        parts = _parts_of(node)
        if parts:
            return Reference(parts, node)
    elif kind in ("Subscript_Triplet", "Allocate_Shape_Spec", "Case_Value_Range", "Substring_Range"):
        return Triplet(*(child and expression_of(child) for child in children))
    elif kind in ("Actual_Arg_Spec", "Component_Spec"):
        return Keyword(name_of(children[0]), expression_of(children[1]))
    elif kind == "Parenthesis":
        return Operation("()", (expression_of(children[1]),))
    elif re.fullmatch(r"Level_.*_Expr|.*_Operand|Expr", kind):
        operator = name_of(children[-2])
        operands = (children[-1],) if len(children) == 2 else (children[0], children[2])
        return Operation(OPERATORS.get(operator, operator), tuple(map(expression_of, operands)))
    elif kind == "Array_Constructor" and kind_of(children[1]) != "Ac_Spec":
        return Constructor(tuple(map(expression_of, items_of(children[1]))))
    indices = [name_of(n.children[0]) for n in nodes_in(node) if kind_of(n).endswith("Implied_Do_Control")]
    return Foreign(str(node), tuple(expressions_in(children)), tuple(indices))


def _parts_of(node: Any) -> tuple[Part, ...] | None:
    kind = kind_of(node)
    if kind in (*CALLS, "Allocation", "Call_Stmt"):
        head = _parts_of(node.children[0])
        arguments = tuple(map(expression_of, items_of(node.children[1])))
        return head and (*head[:-1], Part(head[-1].name, arguments))
    if kind.endswith("Name"):
        return (Part(name_of(node)),)
    if kind not in ("Data_Ref", "Procedure_Designator", "Proc_Component_Ref", "Data_Pointer_Object"):
        return None
    pieces = [_parts_of(child) for child in node.children if child != "%"]
    return None if None in pieces else tuple(part for piece in pieces for part in piece or ())


def expressions_in(node: Any) -> Iterator[Expression]:
    """Yields the outermost expressions below any node."""
    if isinstance(node, list | tuple):
        for child in node:
            yield from expressions_in(child)
    elif isinstance(node, Base) and kind_of(node).endswith("_List"):
        yield from expressions_in(node.children)
    elif isinstance(node, Base):
        yield expression_of(node)
