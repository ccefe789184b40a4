"""Writes the copy of a Fortran file. Lines without an edit stay exactly as they are."""

import itertools
import re

from .parser import File
from .symbols import Scope
from .syntax import Line

WIDTH = {True: 110, False: 66}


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
    source, output, copied = file.source, [], 0
    for (first, last), group in itertools.groupby(file.lines, lambda line: (line.first, line.last)):
        lines = list(group)
        output += source.lines[copied : first - 1]
        # A directive or a second statement may begin on a line that has already been written.
        original, copied = source.lines[max(copied, first - 1) : last], max(copied, last)
        body = source.lines[first - 1][0 if source.is_free else 6 :]
        indent = min(len(body) - len(body.lstrip()), 20) if not lines[0].is_directive else 0
        writer = _Writer(source.is_free, indent)
        head, tail = lines[0], lines[-1]
        is_touched = any(
            line.is_changed or (line is not head and line.entry + line.before) or (line is not tail and line.after)
            for line in lines
        )
        if is_touched or (head.label is not None and head.before):
            for line in lines:
                output += writer.line(line)
        else:
            output += [*writer.all(head.entry + head.before), *original, *writer.all(tail.after)]
    return "\n".join(output + source.lines[copied:])


class _Writer:
    def __init__(self, is_free: bool, indent: int) -> None:
        self.is_free, self.indent = is_free, " " * indent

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
        pieces = _pieces(text, WIDTH[self.is_free] - 6)
        ends = [" &" if self.is_free else ""] * (len(pieces) - 1) + [""]
        return [
            f"!$omp{'&' if number else ' '}{piece}{end}"
            for number, (piece, end) in enumerate(zip(pieces, ends, strict=True))
        ]

    def statement(self, text: str, label: int | None = None) -> list[str]:
        text, comment = re.fullmatch(r"(.*?)( ! \w+)?", text, re.DOTALL).groups("")  # type: ignore[union-attr]
        pieces = _pieces(self.indent + text, WIDTH[self.is_free])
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
