"""Writes the copy of a Fortran file. Lines without an edit stay exactly as they are."""

import itertools
import os
import re

from .parser import File
from .source import PADDING, Origin, Source
from .symbols import Scope
from .syntax import Line

FREE_WIDTH = 110


def add_uses(file: File, module: str, imports: dict[Scope, list[str]]) -> None:
    """Makes each procedure that has got a call of the run time use its module."""
    units = {line: scope for scope in file.scopes if scope.unit is scope for line in (scope.header, scope.end)}
    open_units: list[Scope] = []
    edited: dict[Scope, None] = {}
    for line in file.lines:
        if line in units and units[line].header is line:
            open_units.append(units[line])
        if open_units and any("suri_port_" in text for text in (*line.entry, *line.before, *line.after)):
            edited[open_units[-1]] = None
        if line in units and units[line].end is line:
            open_units.pop()
    for unit in edited:
        unit.header.after[:0] = (
            [f"  {text}" for text in (f"use {module}", *imports.get(unit, ()))] if unit.kind != "module" else []
        )


def add_accessors(module: Scope, accessors: dict[str, list[str]], runtime: str) -> None:
    assert module.end
    lines = [f"public :: {name}" for name in accessors]
    (module.contains or module.end).before += lines + ([] if module.contains else ["contains"])
    for name, body in accessors.items():
        module.end.before += [
            f"subroutine {name}()",
            f"  use {runtime}",
            *(f"  {line}" for line in body),
            "end subroutine",
        ]


def rewritten(file: File) -> str:
    """Line markers make the compiler's messages, and the debugger, point to the original."""
    source, output, copied = file.source, list[str](), 0
    expected: tuple[int, Origin] | None = None

    def mark(number: int) -> None:
        nonlocal expected
        origin = source.origin(number)
        if not expected or origin != Origin(expected[1].path, expected[1].number + len(output) - expected[0]):
            path = re.sub(r'["\\\x00-\x1f]', "_", os.path.abspath(origin.path))
            output.append(f'# {origin.number} "{path}"')
            expected = len(output), origin

    for (first, last), group in itertools.groupby(file.lines, lambda line: (line.first, line.last)):
        lines = list(group)
        output += source.lines[copied : first - 1]
        # A directive or a second statement may begin on a line that has already been written.
        original, copied = source.lines[max(copied, first - 1) : last], max(copied, last)
        body = source.lines[first - 1][0 if source.is_free else 6 :]
        indent = min(len(body) - len(body.lstrip()), 20) if not lines[0].is_directive else 0
        writer = _Writer(source, indent)
        head, tail = lines[0], lines[-1]
        is_touched = any(
            line.is_changed or (line is not head and line.entry + line.before) or (line is not tail and line.after)
            for line in lines
        )
        if is_touched or (head.label is not None and head.before):
            mark(first)
            for line in lines:
                output += writer.line(line)
        else:
            output += writer.all(head.entry + head.before)
            mark(first)
            output += [*original, *writer.all(tail.after)]
    return "\n".join(output + source.lines[copied:]).replace(PADDING, " ")


class _Writer:
    def __init__(self, source: Source, indent: int) -> None:
        self.is_free, self.indent = source.is_free, " " * indent
        self.width = FREE_WIDTH if source.is_free else source.options.fixed_line_length - 6

    def all(self, texts: list[str]) -> list[str]:
        return [piece for text in texts for piece in self.statement(text)]

    def line(self, line: Line) -> list[str]:
        written, label = self.all(line.entry), line.label
        if line.before and label is not None:
            written, label = written + self.statement("continue", label), None
        written += self.all(line.before)
        if line.is_directive and line.text:
            written += self._directive(line.text)
        elif line.text:
            written += self.statement(f"{line.name}: {line.text}" if line.name else line.text, label)
        return written + self.all(line.after)

    def _directive(self, text: str) -> list[str]:
        pieces = _pieces(text, self.width - 6)
        ends = [" &" if self.is_free else ""] * (len(pieces) - 1) + [""]
        return [
            f"!$omp{'&' if number else ' '}{piece}{end}"
            for number, (piece, end) in enumerate(zip(pieces, ends, strict=True))
        ]

    def statement(self, text: str, label: int | None = None) -> list[str]:
        text, comment = re.fullmatch(r"(.*?)( ! \w+)?", text, re.DOTALL).groups("")  # type: ignore[union-attr]
        pieces = _pieces(self.indent + text, self.width)
        mark = "" if label is None else str(label)
        if not self.is_free:
            return [(f"{mark:<6}" if number == 0 else "     &") + piece for number, piece in enumerate(pieces)]
        joined = f"&\n{self.indent}    &".join(pieces) if len(self.indent) <= 14 else "&\n&".join(pieces)
        return (f"{mark} {joined}" if mark else joined + comment * (len(pieces) == 1 and len(joined) < 70)).split("\n")


def _pieces(text: str, width: int) -> list[str]:
    """Cuts a statement after blanks outside its strings, or else at the full width."""
    cuts = [match.end() for match in re.finditer(r"""'[^']*'|"[^"]*"|( )""", text) if match[1]]
    pieces, start = [], 0
    while len(text) - start > width:
        end = max((cut for cut in cuts if start + 30 < cut <= start + width), default=start + width)
        pieces.append(text[start:end])
        start = end
    return [*pieces, text[start:]]
