"""Enters what a specification statement declares into its scope."""

import re
from typing import Any

from .grammar import expression_of, items_of, kind_of, name_of, nodes_in
from .source import LIBRARY_INCLUDES, SourceError
from .symbols import ANY_PROCEDURE, Scope, Symbol, TypeSpec, Use
from .syntax import Foreign, Line, Triplet

SIMPLE_ATTRIBUTES = {
    f"{word.capitalize()}_Stmt": word
    for word in "target allocatable pointer external optional value volatile protected asynchronous bind".split()
}
# The memory of these variables can change in ways that their own name does not show.
SHARING = {"Equivalence_Stmt": "equivalence", "Namelist_Stmt": "namelist", "Cray_Pointer_Stmt": "cray pointer"}
IGNORED = ("Intrinsic_Stmt", "Import_Stmt", "Sequence_Stmt", "Enum_Def_Stmt")


def type_spec_of(node: Any) -> TypeSpec:
    base, detail = name_of(node.children[0]), node.children[1]
    if base in ("type", "class"):
        return TypeSpec(base, name=name_of(detail).partition("(")[0])
    base = {"doubleprecision": "double", "doublecomplex": "complex", "byte": "character"}.get(base, base)
    has_kind = detail is not None and base in ("real", "integer", "logical")
    return TypeSpec(base, expression_of(detail.children[1]) if has_kind else None)


def shape_of(node: Any) -> tuple[Triplet, ...]:
    if kind_of(node) == "Assumed_Size_Spec":
        leading, first = node.children
        return (*(shape_of(leading) if leading else ()), Triplet(first and expression_of(first), Foreign("*")))
    return tuple(Triplet(*(bound and expression_of(bound) for bound in spec.children)) for spec in items_of(node))


def declare(scope: Scope, tree: Any) -> bool:
    """Returns whether the statement is a declaration."""
    kind, children = kind_of(tree), tree.children
    if kind == "Type_Declaration_Stmt":
        for entity in items_of(children[2]):
            symbol = scope.declare(name_of(entity.children[0]))
            symbol.spec = type_spec_of(children[0])
            for attribute in items_of(children[1]):
                _add_attribute(symbol, attribute)
            if entity.children[1] is not None:
                symbol.shape = shape_of(entity.children[1])
            if entity.children[2] is not None and symbol.spec.base != "character":
                symbol.spec = None
                symbol.attributes.add("odd type")
            if entity.children[3] is not None:
                symbol.initial = expression_of(entity.children[3].children[1])
    elif kind == "Use_Stmt":
        renames = {}
        for item in items_of(children[4]):
            local, remote = item.children[1:] if kind_of(item) == "Rename" else (item, item)
            renames[name_of(local)] = name_of(remote)
        scope.uses.append(Use(name_of(children[2]), renames, "ONLY" in children[3]))
    elif kind == "Implicit_Stmt":
        _declare_implicit(scope, children[0])
    elif kind == "Access_Stmt":
        if children[1] is None:
            scope.is_public = children[0] == "PUBLIC"
        scope.access.update((name_of(item), children[0] == "PUBLIC") for item in items_of(children[1]))
    elif kind == "Parameter_Stmt":
        for definition in items_of(children[1]):
            symbol = scope.declare(name_of(definition.children[0]))
            symbol.attributes.add("parameter")
            symbol.initial = expression_of(definition.children[1])
    elif kind == "Enumerator_Def_Stmt":
        for item in items_of(children[1]):
            scope.declare(name_of(item).partition("=")[0]).spec = TypeSpec("integer")
    elif kind == "Dimension_Stmt":
        for name, shape in children[0]:
            scope.declare(name_of(name)).shape = shape_of(shape)
    elif kind == "Common_Stmt":
        for block, members in children[0]:
            name = name_of(block) if block else ""
            for member in items_of(members):
                place = sum(1 for other in scope.symbols() if other.common and other.common[0] == name)
                _declare_entity(scope, member).common = (name, place)
    elif kind == "Intent_Stmt":
        for item in items_of(children[1]):
            scope.declare(name_of(item)).attributes.add(f"intent({name_of(children[0])})")
    elif kind == "Save_Stmt":
        scope.saves_all |= children[1] is None
        for item in items_of(children[1]):
            if kind_of(item) == "Name":
                scope.declare(name_of(item)).attributes.add("save")
    elif kind in SIMPLE_ATTRIBUTES:
        for item in items_of(children[-1]):
            _declare_entity(scope, item).attributes.add(SIMPLE_ATTRIBUTES[kind])
    elif kind in SHARING or kind == "Data_Stmt":
        names = [name_of(node) for node in nodes_in(children) if kind_of(node) == "Name"]
        scope.marked += [(name, SHARING.get(kind, "data")) for name in names]
    elif kind == "Procedure_Declaration_Stmt":
        for item in items_of(children[2]):
            name, _, initial = name_of(item).partition("=>")
            scope.declare(name).attributes |= {"external", *map(name_of, items_of(children[1]))}
            scope.marked += [(initial, "address taken")] if initial else []
    elif kind == "Include_Stmt":
        scope.has_unknown_include |= str(children[0]) not in LIBRARY_INCLUDES
    else:
        return kind in IGNORED
    return True


def _declare_entity(scope: Scope, node: Any) -> Symbol:
    symbol = scope.declare(name_of(node).partition("(")[0])
    if node.children and node.children[1] is not None and "(" in str(node):
        symbol.shape = shape_of(node.children[1])
    return symbol


def _add_attribute(symbol: Symbol, node: Any) -> None:
    word = name_of(node)
    if word.startswith("dimension"):
        symbol.shape = shape_of(node.children[1])
    elif word in ("public", "private"):
        symbol.scope.access[symbol.name] = word == "public"
    else:
        symbol.attributes.add(word if word.startswith("intent") else re.split(r"\W", word)[0])


def _declare_implicit(scope: Scope, specs: Any) -> None:
    if specs == "NONE":
        scope.implicit = {}
        return
    scope.implicit = scope.implicit or {}
    for spec in items_of(specs):
        for letters in items_of(spec.children[1]):
            first, last = letters.children
            for code in range(ord(first.lower()), ord((last or first).lower()) + 1):
                scope.implicit[chr(code)] = type_spec_of(spec.children[0])


def declare_binding(derived: Scope, line: Line) -> None:
    """Takes a line after a type's `contains`, or a component that points to a procedure."""
    text = line.text.lower()
    head, colons, names = text.partition("::")
    if not colons:
        head, names = (re.split(r"(?<=[\w)])\s+(?=\w)", text, maxsplit=1) + [""])[:2]
    head, names = head.replace(" ", ""), names.replace(" ", "")
    passed = re.search(r",pass\((\w+)\)", head)
    dummy = None if ",nopass" in head else passed[1] if passed else ""
    if head.startswith("procedure"):
        for item in names.split(","):
            name, _, target = item.partition("=>")
            is_pointer = ",pointer" in head
            derived.bindings[name] = ([ANY_PROCEDURE if is_pointer else target or name], dummy)
            derived.marked += [(target, "address taken")] if is_pointer else []
    elif head.startswith(("generic", "final")):
        name, _, targets = names.rpartition("=>")
        specifics = [f"%{target}" if name else target for target in targets.split(",")]
        derived.bindings.setdefault(name or "final()", ([], ""))[0].extend(specifics)
    elif head != "private":
        raise SourceError(f"{line.origin}: this is not a binding of a type: {line.text[:200]!r}")
