"""Reads a Fortran file as its compiler would: preprocessed, and with its includes in place."""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

# These only declare a library's own names, and are long.
LIBRARY_INCLUDES = {"mpif.h", "omp_lib.h"}

# This stands for the blanks at the end of a line within a string, which fparser would drop.
PADDING = "\x01"

INCLUDE = re.compile(r"""\s*include\s*(['"])(.+?)\1\s*(!.*)?$""", re.IGNORECASE)
LINE_MARKER = re.compile(r'#\s*(?:line\s+)?(\d+)\s+"(.*)"')


@dataclass(frozen=True)
class Origin:
    path: str
    number: int

    def __str__(self) -> str:
        return f"{self.path}:{self.number}"


class SourceError(Exception):
    """The source cannot be read or parsed. The message begins with the file and line."""


@dataclass
class Options:
    """Holds what the Fortran compiler's flags say about the meaning of the source."""

    compiler: str = "gfortran"
    flags: list[str] = field(default_factory=list)

    def last_of(self, pattern: str) -> str:
        return next((flag for flag in reversed(self.flags) if re.fullmatch(pattern, flag)), "")

    @property
    def openmp(self) -> bool:
        return self.last_of("-fopenmp(=.*)?|-qopenmp|-fiopenmp|-mp(=.*)?") != ""

    @property
    def saves_locals(self) -> bool:
        return self.last_of("-fno-automatic|-save|-Msave") != ""

    @property
    def real_bytes(self) -> int:
        return 8 if self.last_of("-fdefault-real-8|-r8") else 4

    @property
    def double_bytes(self) -> int:
        return 16 if self.last_of("-fdefault-real-8") and not self.last_of("-fdefault-double-8") else 8

    @property
    def integer_bytes(self) -> int:
        return 8 if self.last_of("-fdefault-integer-8|-i8") else 4

    @property
    def fixed_line_length(self) -> int:
        length = self.last_of(r"-ffixed-line-length-\w+").rpartition("-")[2] or "72"
        return 10_000 if length in ("none", "0") else int(length)

    @property
    def folders(self) -> list[Path]:
        return [Path(flag[2:]) for flag in self.flags if flag.startswith("-I")]


@dataclass
class Source:
    path: Path
    is_free: bool
    options: Options
    lines: list[str] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)

    def origin(self, number: int) -> Origin:
        """Says where a line of `lines` came from. Lines count from 1."""
        return self.origins[min(number, len(self.origins)) - 1]


def read_source(path: Path, options: Options) -> Source:
    form = options.last_of("-ffree-form|-ffixed-form")
    is_free = form == "-ffree-form" if form else path.suffix.lower() not in (".f", ".for", ".ftn", ".f77", ".fpp")
    switch = options.last_of("-cpp|-nocpp|-fpp")
    needs_cpp = switch != "-nocpp" if switch else path.suffix.isupper() or path.suffix == ".fpp"
    source = Source(path, is_free, options)
    text = _text_of(path)
    _add_lines(source, path, _preprocessed(path, options) if needs_cpp else text, options, [path])
    return source


def _text_of(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", "surrogateescape")
    except OSError as error:
        raise SourceError(f"{path}: {error.strerror}") from error


def _preprocessed(path: Path, options: Options) -> str:
    kept = "-[DUI].+|-f(openmp|free-form|fixed-form)"
    flags = [flag for flag in options.flags if re.fullmatch(kept, flag)]
    command = [options.compiler, "-E", "-cpp", *flags, str(path.absolute())]
    try:
        done = subprocess.run(command, capture_output=True, encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        raise SourceError(f"{path}: cannot run {options.compiler} to preprocess it: {error.strerror}") from error
    if done.returncode != 0:
        raise SourceError(f"{path}: the preprocessor failed:\n{done.stderr.strip()}")
    return done.stdout


def _add_lines(source: Source, path: Path, text: str, options: Options, open_files: list[Path]) -> None:
    source.files.add(path)
    name, number, quote = str(path), 0, ""
    for line in text.split("\n"):
        number += 1
        if marker := LINE_MARKER.match(line):
            name, number = re.sub(r"\\(.)", r"\1", marker[2]), int(marker[1]) - 1
            if Path(name).is_file():
                source.files.add(Path(name))
            continue
        if line.startswith("#"):
            raise SourceError(
                f"{name}:{number}: this is a preprocessor's line, but the file is not preprocessed; "
                "end its name in .F90, or add the flag -cpp"
            )
        if not source.is_free:
            line, quote = _padded(_in_columns(line, options), quote, options)
        include = INCLUDE.match(line)
        if include and include[2] not in LIBRARY_INCLUDES:
            folders = [path.parent, source.path.parent, *options.folders]
            found = next((f / include[2] for f in folders if (f / include[2]).is_file()), None)
            if found in open_files:
                raise SourceError(f"{name}:{number}: {include[2]} includes itself")
            if found:
                _add_lines(source, found, _text_of(found), options, [*open_files, found])
                continue
        source.lines.append(line)
        source.origins.append(Origin(name, number))


def _in_columns(line: str, options: Options) -> str:
    """Puts a line of fixed form into its columns, and drops what lies beyond the last."""
    if tab := re.match(r"([ \d]{0,5})\t([1-9]?)", line):
        line = tab[1].ljust(5) + (tab[2] or " ") + line[tab.end() :]
    return line[: options.fixed_line_length]


def _padded(line: str, quote: str, options: Options) -> tuple[str, str]:
    """Fills a line of fixed form that ends within a string. `quote` is the mark of a string that is still open."""
    if not line.strip() or line[0] in "cC*!" or line[:5].lstrip().startswith("!"):
        return line, quote
    opened = quote if line[5:6] not in " 0" else ""
    rest = re.sub(r"""'[^']*'|"[^"]*"|(['"]).*|!.*""", r"\1", opened + line[6:])
    quote = rest[-1] if rest.endswith(("'", '"')) else ""
    is_padded = quote and options.fixed_line_length < 1000
    return (line.rstrip(" ").ljust(options.fixed_line_length, PADDING) if is_padded else line), quote
