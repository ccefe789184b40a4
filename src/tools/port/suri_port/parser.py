"""Builds the scopes and the constructs of a file from its statements."""

import re
from dataclasses import dataclass, field
from typing import Any

from .declarations import declare, declare_binding, type_spec_of
from .grammar import (
    assignment_in,
    expression_of,
    expressions_in,
    items_of,
    kind_of,
    name_of,
    nodes_in,
    parse,
    read_lines,
    split_if,
)
from .source import Source, SourceError
from .symbols import Generic, Scope, Symbol, TypeSpec
from .syntax import Branch, Expression, Index, Keyword, Line, Statement, named, operands_of

END = re.compile(
    r"end\s*(module|submodule|program|subroutine|function|procedure|block\s*data|type|interface|enum"
    r"|do|if|where|forall|select|associate|block|critical|)\s*([\w$]*\s*(\(.*\))?)$",
    re.IGNORECASE,
)
CLOSES = {"do": ("do", "concurrent", "while"), "select": ("select", "associate"), "critical": ("block",)}
LOOP_DIRECTIVE = re.compile(
    r"((target|teams|parallel|master|masked)\s*)*(do|simd|loop|distribute|taskloop|atomic)|ivdep|unroll|(no)?vector"
)
REGION_DIRECTIVE = re.compile(
    r"parallel|workshare|single|master|masked|critical|sections|task(group)?\b|teams|ordered\s*$"
    r"|target(?!\s*(update|enter|exit))"
)
IO = "Read Write Print Inquire Rewind Backspace Endfile Flush Wait".split()


@dataclass
class File:
    source: Source
    lines: list[Line] = field(default_factory=list)
    scopes: list[Scope] = field(default_factory=list)


def parse_file(source: Source) -> File:
    parser = _Parser(source)
    for line in read_lines(source, source.options.openmp):
        try:
            parser.add(line)
        except RecursionError as error:
            raise SourceError(f"{line.origin}: this statement is too deeply nested") from error
    if parser.open:
        raise SourceError(f"{_line_of(parser.open[-1]).origin}: this has no end before the end of the file")
    return parser.file


@dataclass
class _Interface:
    header: Line
    generic: Generic | None


def _line_of(construct: Scope | Statement | _Interface) -> Line:
    return construct.line if isinstance(construct, Statement) else construct.header


class _Parser:
    def __init__(self, source: Source) -> None:
        self.file = File(source)
        self.open: list[Scope | Statement | _Interface] = []
        self.directive: Line | None = None

    @property
    def scope(self) -> Scope:
        for construct in reversed(self.open):
            if isinstance(construct, Statement):
                return construct.branches[-1].scope if construct.branches else construct.scope
            if isinstance(construct, Scope):
                return construct
        # A main program needs no first statement, and gets one here.
        line = self.file.lines[-1]
        header = Line("program suri_port_main", line.first, line.last, line.origin)
        self.file.lines.insert(-1, header)
        return self._open_scope("program", "main", header)

    @property
    def body(self) -> list[Statement]:
        scope, top = self.scope, self.open[-1]
        if isinstance(top, Statement) and top.branches:
            return top.branches[-1].body
        if top is not scope or scope.kind in ("module", "type") or scope.contains:
            raise SourceError(f"{self.file.lines[-1].origin}: no executable statement can stand here")
        return scope.body

    def add(self, line: Line) -> None:
        self.file.lines.append(line)
        if line.is_directive:
            return self._add_directive(line)
        label = line.label
        if parts := split_if(line.text):
            line.text = f"{parts[0]} then"
            self._add_statement(line)
            self._add_statement(self._part_of(line, parts[1]))
            self._add_statement(self._part_of(line, "end if"))
        else:
            self._add_statement(line)
        # A loop that ends at a label gets an `end do`, so that statements can follow its body.
        while label is not None and self.open and isinstance(loop := self.open[-1], Statement):
            if not loop.is_loop or loop.destinations != [label]:
                break
            line.is_changed = True
            self._add_statement(self._part_of(line, f"end do {loop.line.name or ''}".strip()))

    def _part_of(self, line: Line, text: str) -> Line:
        self.file.lines.append(Line(text, line.first, line.last, line.origin))
        return self.file.lines[-1]

    def _add_directive(self, line: Line) -> None:
        is_end = line.text.startswith("end")
        words = line.text.removeprefix("end").strip()
        if LOOP_DIRECTIVE.match(words):
            if not is_end:
                self.directive = self.directive or line
            elif self.body:
                self.body[-1].last_line = line
        elif REGION_DIRECTIVE.match(words):
            if is_end:
                self._close(line, ("omp",))
            else:
                self._begin(Statement("omp", line, self.scope), [])

    def _add_statement(self, line: Line) -> None:
        text, top = line.text, self.open[-1] if self.open else None
        lower = text.lower()
        if not assignment_in(text):
            if (end := END.match(text)) and not re.match(r"end\s*file", lower):
                return self._add_end(line, end[1].lower().replace(" ", ""))
            if isinstance(top, Scope) and top.kind == "type" and (top.contains or lower.startswith("procedure")):
                return declare_binding(top, line)
            if re.match(r"format\s*\(", lower):
                return None
            if stop := re.match(r"(?:error\s*)?stop|pause", lower):
                code = re.split(r",\s*quiet\s*=", text[stop.end() :], flags=re.IGNORECASE)[0].strip()
                operands = [expression_of(parse(f"code = {code}", line).children[2])] if code else []
                return self._append(Statement("stop", line, self.scope, operands=operands))
            if re.match(r"(open|close|inquire)\s*\((?!\s*iolength)", lower):
                # fparser knows only some of their keywords. Any of their arguments may be set.
                arguments = list(operands_of(expression_of(parse(f"call {text}", line))))
                labels: list[int | str] = [int(label) for label in re.findall(r"\berr\s*=\s*(\d+)", lower)]
                targets = [argument.value if isinstance(argument, Keyword) else argument for argument in arguments]
                return self._append(Statement("io", line, self.scope, targets, destinations=labels))
            if re.match(r"contiguous\b", lower):
                for name in re.findall(r"\w+", lower)[1:]:
                    self.scope.declare(name).attributes.add("contiguous")
                return None
            if rank := re.match(r"select\s*rank|rank\s*(?=\(|default)", lower):
                text = "select type" + text[rank.end() :] if lower[0] == "s" else "class default"
        has_any_rank = re.search(r"\(\s*\.\.\s*\)", text) and not re.search("['\"]", text)
        tree = parse(re.sub(r"\(\s*\.\.\s*\)", "(:)", text) if has_any_rank else text, line)
        if self._add_scope(line, tree):
            return None
        if not declare(self.scope, tree):
            return self._add_executable(line, tree)
        for entity in items_of(tree.children[2]) if has_any_rank else ():
            self.scope.declare(name_of(entity.children[0])).attributes.add("assumed rank")
        return None

    def _add_end(self, line: Line, word: str) -> None:
        top = self.open[-1] if self.open else self.scope
        if word == "enum":
            return
        if isinstance(top, Statement):
            return self._close(line, CLOSES.get(word, (word,)))
        kind = top.kind if isinstance(top, Scope) else "interface"
        any_unit = ("", "submodule", "blockdata", "procedure")
        if word != kind and (word not in any_unit or kind in ("type", "interface")):
            raise SourceError(f"{line.origin}: this does not end what begins at {_line_of(top).origin}")
        self.open.pop()
        if isinstance(top, Scope):
            top.end = line

    def _close(self, line: Line, kinds: tuple[str, ...]) -> None:
        top = self.open[-1] if self.open else None
        if not isinstance(top, Statement) or top.kind not in kinds:
            where = f"what begins at {_line_of(top).origin}" if top else "anything"
            raise SourceError(f"{line.origin}: this does not end {where}")
        if line.label is not None and top.branches:
            # A jump to this line goes to the end of the body.
            top.branches[-1].body.append(Statement("continue", line, top.scope, parent=top))
        top.last_line = line
        self.open.pop()

    def _open_scope(self, kind: str, name: str, header: Line) -> Scope:
        scope = Scope(kind, name, self.scope if self.open else None, self.file.source, header)
        scope.saves_all = self.file.source.options.saves_locals
        self.file.scopes.append(scope)
        self.open.append(scope)
        return scope

    def _add_scope(self, line: Line, tree: Any) -> bool:
        kind, children, top = kind_of(tree), tree.children, self.open[-1] if self.open else None
        if kind in ("Module_Stmt", "Program_Stmt", "Block_Data_Stmt", "Submodule_Stmt"):
            if top:
                raise SourceError(f"{_line_of(top).origin}: this has no end before {line.origin}")
            name = name_of(children[-1])
            scope = self._open_scope("program" if kind == "Program_Stmt" else "module", name, line)
            if kind == "Submodule_Stmt":
                scope.base = name_of(children[0]).rpartition(":")[2]
        elif kind in ("Subroutine_Stmt", "Function_Stmt"):
            self._open_procedure(line, tree, top)
        elif kind == "Derived_Type_Stmt":
            host = self.scope
            derived = host.types[name_of(children[1])] = self._open_scope("type", name_of(children[1]), line)
            for attribute in map(name_of, items_of(children[0])):
                if attribute.startswith("extends("):
                    derived.base = attribute[8:-1]
                elif attribute in ("public", "private"):
                    host.access[derived.name] = attribute == "public"
        elif kind == "Interface_Stmt":
            generic = None
            if children[0] not in (None, "ABSTRACT"):
                name = name_of(children[0])
                known = self.scope.names.get(name)
                generic = known if isinstance(known, Generic) else Generic(name, self.scope)
                self.scope.names[name] = generic
            self.open.append(_Interface(line, generic))
        elif isinstance(top, _Interface) and top.generic and kind.startswith("Procedure"):
            top.generic.specifics += re.findall(r"[\w$]+", line.text.lower().partition("procedure")[2])
        elif kind == "Procedure_Stmt":
            name = name_of(children[0])
            host = self.scope
            host.names[name] = scope = self._open_scope("subroutine", name, line)
            scope.prefixes |= {"module", "procedure"}
        elif kind == "Contains_Stmt":
            self.scope.contains = line
        elif kind == "Entry_Stmt":
            self.scope.prefixes.add("entry")
            self.scope.entries.append(name_of(children[0]))
        else:
            return False
        return True

    def _open_procedure(self, line: Line, tree: Any, top: Scope | Statement | _Interface | None) -> None:
        prefix, name, dummies, suffix = tree.children
        scope = self._open_scope(kind_of(tree).removesuffix("_Stmt").lower(), name_of(name), line)
        scope.dummies = [name_of(dummy) for dummy in items_of(dummies)]
        for dummy in scope.dummies:
            scope.declare(dummy).attributes.add("dummy")
        if scope.kind == "function":
            result = re.search(r"result\((.*?)\)", name_of(suffix))
            scope.result = result[1] if result else scope.name
            scope.declare(scope.result).attributes.add("result")
        for item in prefix.children if prefix else ():
            if kind_of(item).endswith("Type_Spec"):
                scope.declare(scope.result).spec = type_spec_of(item)
            else:
                scope.prefixes.add(name_of(item))
        if "bind(" in name_of(suffix):
            scope.prefixes.add("bind")
        if isinstance(top, _Interface):
            scope.prefixes.add("interface")
            if top.generic:
                top.generic.specifics.append(scope.name)
        if scope.parent:
            scope.parent.procedures[scope.name] = scope
            known = scope.parent.names.setdefault(scope.name, scope)
            if isinstance(known, Symbol):
                known.attributes.add("external")

    def _append(self, statement: Statement) -> None:
        self.body.append(statement)
        statement.parent = self.open[-1] if isinstance(self.open[-1], Statement) else None
        statement.first_line, self.directive = self.directive or statement.line, None

    def _begin(self, statement: Statement, tests: list[Expression] | None, scope: Scope | None = None) -> None:
        self._append(statement)
        if tests is not None:
            statement.branches.append(Branch(statement.line, tests, scope or statement.scope))
        self.open.append(statement)

    def _add_branch(self, line: Line, kind: str, tests: list[Expression]) -> Statement:
        top = self.open[-1] if self.open else None
        if not isinstance(top, Statement) or top.kind != kind:
            raise SourceError(f"{line.origin}: this belongs to no `{kind}` construct")
        top.branches.append(Branch(line, tests, top.scope))
        return top

    def _block(self, line: Line, host: Scope, associations: list[tuple[str, Expression]]) -> Scope:
        scope = Scope("block", "", host, self.file.source, line)
        self.file.scopes.append(scope)
        for name, selector in associations:
            symbol = scope.declare(name)
            symbol.selector = selector
            symbol.attributes.add("associate")
        return scope

    def _add_executable(self, line: Line, tree: Any) -> None:
        kind, children = kind_of(tree).removesuffix("_Stmt"), tree.children
        statement = Statement(kind.lower(), line, self.scope, tree=tree)
        if kind in ("Assignment", "Pointer_Assignment"):
            statement.kind = "assign" if kind == "Assignment" else "point"
            statement.targets = [expression_of(children[0])]
            statement.operands = list(expressions_in([children[2], children[1]]))
        elif kind == "Call":
            statement.operands = [expression_of(tree)]
        elif kind in ("Label_Do", "Nonlabel_Do"):
            return self._begin_loop(statement, children[-1])
        elif kind in ("If_Then", "Where_Construct", "Where"):
            statement.kind = "if" if kind == "If_Then" else "where"
            self._begin(statement, [expression_of(children[0])])
            return self._finish_short_form(statement, children[1]) if kind == "Where" else None
        elif kind in ("Forall_Construct", "Forall"):
            statement.kind = "forall"
            self._begin_concurrent(statement, children[0])
            return self._finish_short_form(statement, children[1]) if kind == "Forall" else None
        elif kind in ("Else_If", "Else", "Masked_Elsewhere", "Elsewhere"):
            tests = [expression_of(children[0])] if kind in ("Else_If", "Masked_Elsewhere") else []
            self._add_branch(line, "where" if "where" in kind else "if", tests)
            return None
        elif kind == "Select_Case":
            statement.kind, statement.operands = "select", [expression_of(children[0])]
            return self._begin(statement, None)
        elif kind == "Case":
            self._add_branch(line, "select", list(expressions_in(children[0].children)))
            return None
        elif kind in ("Associate", "Block", "Critical"):
            items = items_of(children[1]) if kind == "Associate" else []
            pairs = [(name_of(item.children[0]), expression_of(item.children[2])) for item in items]
            statement.kind = "associate" if pairs else "block"
            statement.operands = [selector for _, selector in pairs]
            return self._begin(statement, [], self._block(line, statement.scope, pairs))
        elif kind == "Select_Type":
            statement.kind, statement.operands = "associate", [expression_of(children[1])]
            return self._begin(statement, None)
        elif kind == "Type_Guard":
            construct = self._add_branch(line, "associate", [])
            name = name_of(construct.tree.children[0] or construct.tree.children[1])
            scope = construct.branches[-1].scope = self._block(line, construct.scope, [(name, construct.operands[0])])
            if kind_of(children[1]) == "Type_Name":
                scope.declare(name).spec = TypeSpec("class", name=name_of(children[1]))
            return None
        elif kind in ("Allocate", "Deallocate", "Nullify"):
            objects = children[0] if kind == "Deallocate" else children[1]
            statement.targets = list(expressions_in(objects))
            statement.operands = list(expressions_in(children[-1])) if kind != "Nullify" else []
        elif kind in IO:
            self._describe_io(statement, kind, tree)
        elif kind in ("Cycle", "Exit"):
            statement.destinations = [name_of(children[1])] if children[1] else []
        elif kind in ("Goto", "Computed_Goto", "Arithmetic_If", "Return"):
            statement.kind = {"Goto": "goto", "Return": "return"}.get(kind, "other")
            statement.operands = list(expressions_in(children)) if kind != "Goto" else []
        elif kind != "Continue":
            raise SourceError(f"{line.origin}: this statement cannot stand here")
        if kind not in ("Assignment", "Pointer_Assignment"):
            statement.destinations += [int(str(node)) for node in nodes_in(children) if kind_of(node) == "Label"]
        return self._append(statement)

    def _describe_io(self, statement: Statement, kind: str, tree: Any) -> None:
        statement.kind = "io"
        has_items = kind in ("Read", "Write", "Print")
        items = list(expressions_in(tree.children[-1])) if has_items else []
        (statement.targets if kind == "Read" else statement.operands).extend(items)
        # A unit may be a variable that is written, and so may `iostat` and its like.
        statement.targets += expressions_in(tree.children[:-1] if has_items else tree.children)

    def _finish_short_form(self, statement: Statement, assignment: Any) -> None:
        """Ends a `where` or `forall` that has one assignment on its own line."""
        self._add_executable(statement.line, assignment)
        self.open.pop()

    def _begin_loop(self, statement: Statement, control: Any) -> None:
        line = statement.line
        if label := re.match(r"do\s*(\d+)\s*,?", line.text, re.IGNORECASE):
            statement.destinations = [int(label[1])]
            line.replace("do " + line.text[label.end() :].strip())
        condition, counter, _, header = control.children if control else (None,) * 4
        if header:
            statement.kind = "concurrent"
            return self._begin_concurrent(statement, header)
        statement.kind = "do" if counter else "while"
        if counter:
            statement.indices = [_index_of(counter[0], counter[1])]
        return self._begin(statement, [expression_of(condition)] if condition else [])

    def _begin_concurrent(self, statement: Statement, header: Any) -> None:
        triplets, mask = header.children
        statement.indices = [_index_of(item.children[0], item.children[1:]) for item in items_of(triplets)]
        self._begin(statement, [expression_of(mask)] if mask else [])


def _index_of(variable: Any, bounds: Any) -> Index:
    first, last, *step = (expression_of(bound) for bound in bounds if bound is not None)
    return Index(named(name_of(variable)), first, last, step[0] if step else None)
