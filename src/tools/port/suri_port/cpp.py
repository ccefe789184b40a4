"""Writes stages as C++.

Every name from the Fortran gets an underscore at its end, which no keyword, macro or name of Suri's
has. Apart from names, only numbers and the tame letters of a file's name reach the C++.
"""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from pathlib import Path

from .interface import cpp_entries
from .launches import LISTS, passed_numbers
from .memory import Storage
from .program import LONG, Type
from .stage import Stage
from .values import COMPARISONS, Value, reachable
from .views import Offset, View

# These are the operators and their precedence. Truths combine without a branch, so that a row vectorises.
OPERATORS = {"*": ("*", 6), "/": ("/", 6), "+": ("+", 5), "-": ("-", 5), "and": ("&", 2), "or": ("|", 2)}
OPERATORS |= {sign: (sign.replace("/", "!"), 3) for sign in COMPARISONS} | {bit: (bit, 2) for bit in "&|^"}
FORTRAN_FUNCTIONS = ("quotient", "mod", "modulo", "sign", "power", "min", "max")
ATOM = 9


def type_name(type_: Type, is_stored: bool = False) -> str:
    if type_.base == "real":
        return "float" if type_.bytes == 4 else "double"
    if type_.base == "logical" and not is_stored:
        return "bool"
    return "int" if type_.bytes == 4 else f"std::int{8 * type_.bytes}_t"


def place_of(stage: Stage) -> str:
    origin = stage.statement.line.origin
    return f"{re.sub(r'[^A-Za-z0-9_.+-]', '_', Path(origin.path).name)}:{origin.number}"


def cpp_file(stages: list[Stage], name: str, verifies: bool) -> str:
    lines = [
        "// Written by suri-port. Each stage is a Fortran loop nest at one point.",
        "#include <suri/port.hpp>",
        "",
        "#include <ISO_Fortran_binding.h>",
        "",
        "namespace suri::detail::port {",
        f"namespace {name} {{",
    ]
    for stage in stages:
        lines += ["", *_StageWriter(stage).lines()]
    lines += [
        "",
        f"constexpr std::array<StageCode, {len(stages)}> stages{{{{",
        *(f'    code_of<AccDefault, {stage.name}_>("{place_of(stage)}"),' for stage in stages),
        "}};",
        "",
        f"Program program({{stages, &backend_code<AccDefault>, {str(verifies).lower()}}});",
        "",
        *cpp_entries(name),
        "",
        f"}} // namespace {name}",
        "} // namespace suri::detail::port",
    ]
    return "".join(_wrapped(line) + "\n" for line in lines)


def _tame(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9 %]", "_", text)


def _wrapped(line: str) -> str:
    if '"' in line or len(line) <= 120:
        return line
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    return textwrap.fill(line, 120, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


class _StageWriter:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.taken = {stage.name}
        self.indices = {number: self._new_name(axis.name) for number, axis in stage.axes.items() if number < 3}
        self.names = {stage.axes[number].index: f"int({name})" for number, name in self.indices.items()}
        self.views = {view: self._new_name(view.storage.symbol.name) for view in stage.views}
        for value in stage.numbers:
            self.names[value] = self._new_name(_name_of_input(value))

    def _new_name(self, wanted: str) -> str:
        name = base = re.sub(r"[^a-z0-9]+", "_", wanted).strip("_")
        for number in range(2, len(self.taken) + 3):
            if name not in self.taken:
                break
            name = f"{base}_{number}"
        self.taken.add(name)
        return f"{name}_"

    def lines(self) -> list[str]:
        stage = self.stage
        members = [
            f"static constexpr int axes = {_flags(list(self.indices)) or 0};",
            f"static constexpr int reductions = {len(stage.totals)};",
            "",
        ]
        for view, name in self.views.items():
            assert view.storage.type
            members.append(f"Array<M, {type_name(view.storage.type, True)}, {_uses(view)}> {name};")
        members += [f"{type_name(value.type)} {self.names[value]};" for value in stage.numbers]
        binding, point = self._bind(), self._point()
        indices = ", ".join(f"Index {self.indices[n]}" if n in self.indices else "Index" for n in range(3))
        return [
            f"/// {place_of(stage)}",
            "template <Mode M>",
            f"struct {stage.name}_ {{",
            *(f"    {line}".rstrip() for line in members),
            "",
            f"    SURI_FN void operator()({indices}, Contributions{' totals' if stage.totals else ''}) const {{",
            *(f"        {line}" for line in point),
            "    }",
            "",
            "    [[gnu::cold]] void bind(Call& call) {",
            *(f"        {line}" for line in binding),
            "    }",
            "};",
        ]

    def _bind(self) -> list[str]:
        stage = self.stage
        lines = [f"call.expect_default_real({stage.statement.scope.source.options.real_bytes});"]
        for base, (list_name, _) in LISTS.items():
            for number, value in enumerate(passed_numbers(stage, base)):
                read = f"call.{list_name[:-1]}({number})"
                is_as_passed = value.type.bytes == 8 or base == "logical"
                lines.append(f"{self.names[value]} = {read if is_as_passed else f'{type_name(value.type)}({read})'};")
        for value in stage.numbers:
            if value.operation == "bound" and isinstance(value.detail, tuple):
                storage, function, dimension = value.detail
                lines.append(f"{self.names[value]} = call.{function}({stage.arrays.index(storage)}, {dimension});")
        for condition, reason in stage.requirements.items():
            lines.append(f'call.require({self._text(condition)}, "{_tame(reason)}");')
        for number, axis in stage.axes.items():
            lines.append(f"call.loop({number}, {self._text(axis.first)}, {self._text(axis.last)});")
        for view, name in self.views.items():
            subscripts = []
            for base_value, steps in view.subscripts:
                text = self._text(base_value)
                for axis_number, step in steps:
                    arguments = [str(axis_number), self._text(step), text]
                    text = f"along({', '.join(arguments[: 3 if text != '0' else 2 if arguments[1] != '1' else 1])})"
                subscripts.append(text)
            label = _tame(view.storage.name)
            lines.append(
                f'call.{"write" if view.writes else "read"}({name}, "{label}", {stage.arrays.index(view.storage)}, '
                f"{{{', '.join(subscripts)}}}, {_offsets(view.offsets)}, {_offsets(view.sure)});"
            )
            lines += [f"call.used_{side}({name}, {axis}, {self._text(index)});" for axis, side, index in view.limits]
        labels = iter(_tame(target.name) for target, _ in stage.results)
        for total in stage.totals:
            type_ = type_name(total.type) if total.type.base == "real" else "Index"
            lines.append(
                f'call.reduce("{next(labels)}", Reduction::{total.kind}, {type_}({self._text(total.initial)}));'
            )
        lines += [f'call.leave("{next(labels)}", double({self._text(value)}));' for value in stage.left]
        return lines + (["call.reads_first = true;"] if stage.reads_first else [])

    def _point(self) -> list[str]:
        stage, lines = self.stage, []
        values = list(reachable(stage.outputs, "load"))
        uses = Counter(operand for value in values if value.operation != "load" for operand in value.operands)
        uses.update(stage.outputs)
        # A store must not come before a load that another result needs.
        early = {value: view.storage.symbol.name for view, value in stage.stores} if len(stage.outputs) > 1 else {}
        for value in values:
            is_worth_a_name = value.name or value in early or (uses[value] > 1 and value.operation != "load")
            if is_worth_a_name and value not in self.names and value.operation != "number":
                text = self._text(value)
                self.names[value] = self._new_name(value.name or (f"new_{early[value]}" if value in early else "value"))
                lines.append(f"{type_name(value.type)} const {self.names[value]} = {text};")
        lines += [f"totals[{number}] = {self._text(total.term)};" for number, total in enumerate(stage.totals)]
        for view, value in stage.stores:
            assert view.storage.type
            text, [offset] = self._text(value), view.offsets
            if view.storage.type != value.type or value.type.base == "logical":
                text = f"{type_name(view.storage.type, True)}({text})"
            lines.append(f"{self.views[view]}.set({', '.join([text, *self._subscripts(view, offset)])});")
        return lines

    def _subscripts(self, view: View, offset: Offset) -> list[str]:
        return [
            self.indices[a] + (f" {'+' if offset[a] > 0 else '-'} {abs(offset[a])}" if offset[a] else "")
            for a in view.axes
            if a < 3
        ]

    def _text(self, value: Value, precedence: int = 0) -> str:
        text, own = (self.names[value], ATOM) if value in self.names else self._formula(value)
        return text if own >= precedence else f"({text})"

    def _formula(self, value: Value) -> tuple[str, int]:
        operation, operands = value.operation, value.operands
        if operation == "number":
            text = _number(value)
            return text, 0 if text.startswith("-") else ATOM
        if operation == "load":
            view, offset = self.stage.loads[value]
            text = f"{self.views[view]}({', '.join(self._subscripts(view, offset))})"
            is_short = view.storage.type != value.type
            return (f"{text} != 0", 3) if value.type.base == "logical" else (f"int({text})" if is_short else text, ATOM)
        if operation == "sum":
            return self._sum(value), 5
        if operation in OPERATORS:
            sign, precedence = OPERATORS[operation]
            least = precedence if precedence > 3 else 5
            text = f"{self._text(operands[0], least)} {sign} {self._text(operands[1], max(least, precedence + 1))}"
            return (f"bool({text})", ATOM) if operation in ("and", "or") else (text, precedence)
        if operation in ("negate", "not"):
            return ("-" if operation == "negate" else "!") + self._text(operands[0], ATOM), 7
        if operation == "select":
            operation, operands = "fortran::merge", (*operands[1:], operands[0])
        elif operation == "convert":
            operation = type_name(value.type)
        else:
            operation = ("fortran::" if operation in FORTRAN_FUNCTIONS else "suri::") + operation
        return f"{operation}({', '.join(map(self._text, operands))})", ATOM

    def _sum(self, value: Value) -> str:
        text = ""
        for factors, times in value.terms.items():
            parts = [
                self._text(f, 7) if f.type == value.type else f"{type_name(value.type)}({self._text(f)})"
                for f in factors
            ]
            parts = parts if parts and abs(times) == 1 else [str(abs(times)), *parts]
            text += (" - " if times < 0 else " + ") + " * ".join(parts)
        return text[3:] if text[1] == "+" else "-" + text[3:]


def _name_of_input(value: Value) -> str:
    if isinstance(value.detail, tuple):
        storage, function, dimension = value.detail
        return f"{storage.symbol.name}_{function}_{dimension}"
    assert isinstance(value.detail, Storage)
    name = value.detail.symbol.name
    return name if value.operation in ("input", "load") else f"{name}_{value.operation}"


def _number(value: Value) -> str:
    if value.type.base == "logical":
        return "true" if value.detail else "false"
    if value.type.base == "integer":
        return f"std::int64_t{{{value.constant}}}" if value.type == LONG else str(value.constant)
    text = str(value.detail)
    if text.endswith("inf"):
        return text.replace("inf", "__builtin_huge_val()")
    assert re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", text)
    return text + ("f" if value.type.bytes == 4 else "")


def _flags(axes: list[int]) -> str:
    return " | ".join("xyz"[axis] for axis in axes if axis < 3)


def _box(offsets: set[Offset]) -> list[Offset]:
    return [tuple(map(extreme, zip(*offsets, strict=True))) for extreme in (min, max)]


def _offsets(offsets: set[Offset]) -> str:
    if offsets <= {(0, 0, 0)}:
        return "offsets()" if offsets else "no_offsets"
    return f"offsets({', '.join('{' + ', '.join(map(str, corner)) + '}' for corner in _box(offsets))})"


def _uses(view: View) -> str:
    along_x = [
        (dimension, step) for dimension, (_, steps) in enumerate(view.subscripts) for axis, step in steps if axis == 0
    ]
    is_strided = along_x and (len(along_x) > 1 or along_x[0][0] > 0 or along_x[0][1].constant != 1)
    flags = [
        _flags(view.axes),
        "strided" if is_strided else "",
        "guarded" if _box(view.offsets) != _box(view.sure) else "",
    ]
    return " | ".join(filter(None, flags)) or "0"
