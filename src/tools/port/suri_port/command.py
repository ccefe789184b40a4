"""The command `suri-port`."""

import argparse
import gc
import re
import shlex
import sys
import threading
from pathlib import Path

from .calls import Calls
from .cpp import cpp_file
from .effects import Effects
from .hooks import Hooks
from .interface import fortran_module
from .launches import Launches
from .parser import parse_file
from .plan import Plan
from .program import Program
from .report import report_lines
from .rewrite import add_accessors, add_uses, rewritten
from .source import Options, SourceError, read_source


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="suri-port",
        usage="%(prog)s [options] SOURCE... [-- FLAG...]",
        description="Translates the stencil loops of a Fortran program into Suri stages, and reports on each nest. "
        "Give all the program's sources. After --, give the flags that they are compiled with.",
    )
    parser.add_argument("sources", nargs="*", type=Path, metavar="SOURCE")
    parser.add_argument(
        "--sources",
        dest="listed",
        type=Path,
        metavar="FILE",
        help="read further sources from this file, one on each line",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FOLDER",
        help="write the stages, the copies of the sources and the report here",
    )
    parser.add_argument("--name", default="program", help="the program's name, which keeps several apart")
    parser.add_argument("--compiler", default="gfortran", help="the Fortran compiler, which preprocesses")
    parser.add_argument(
        "--library", action="store_true", help="other code calls the procedures, although there is a main program"
    )
    parser.add_argument("--verify", action="store_true", help="make the program compare each stage with its Fortran")
    parser.add_argument("--quiet", action="store_true", help="print only the report's last line")
    parser.add_argument(
        "--flags",
        type=Path,
        metavar="FILE",
        help="read further flags from this file, one on each line; after `@SOURCE`, they are that source's alone",
    )
    end = words.index("--") if "--" in words else len(words)
    arguments = parser.parse_args(words[:end])
    if not arguments.sources and not arguments.listed:
        parser.error("name the program's Fortran sources")
    arguments.common_flags = words[end + 1 :]
    return arguments


def read_flags(arguments: argparse.Namespace) -> dict[str, list[str]]:
    """Returns the flags of each source, and under the empty name those of all."""
    flags, source = {"": list(arguments.common_flags)}, ""
    for line in arguments.flags.read_text().splitlines() if arguments.flags else ():
        if line.startswith("@"):
            source = line[1:]
        elif line.startswith("SHELL:"):
            flags.setdefault(source, []).extend(shlex.split(line[6:]))
        elif line not in ("", "-D", "-I"):
            flags.setdefault(source, []).append(line)
    return flags


def copy_names(sources: list[Path]) -> list[str]:
    """A copy has its source's name. If several have one name, the later ones lie in numbered folders."""
    names = [source.name for source in sources]
    return [name if name not in names[:n] else f"{n}/{name}" for n, name in enumerate(names)]


def translate(arguments: argparse.Namespace) -> None:
    listed = arguments.listed.read_text().splitlines() if arguments.listed else []
    flags, sources = (read_flags(arguments), list(dict.fromkeys([*arguments.sources, *map(Path, listed)])))
    files = []
    for path in sources:
        options = Options(arguments.compiler, flags[""] + flags.get(str(path), []))
        files.append(parse_file(read_source(path, options)))
    program = Program(files, arguments.library)
    plan = Plan(Calls(program))
    report = report_lines(plan)
    if arguments.output:
        module = "suri_port_" + re.sub(r"[^a-z0-9]+", "_", arguments.name.lower())[:36] + "_calls"
        outputs = {
            f"sources/{name}": text for name, text in zip(copy_names(sources), copies_of(plan, module), strict=True)
        }
        outputs["stages.cpp"] = cpp_file(plan.stages, module, arguments.verify)
        outputs["calls.f90"] = fortran_module(module)
        outputs["report.txt"] = "".join(line + "\n" for line in report)
        read = sorted({path.resolve() for file in files for path in file.source.files})
        escaped = [
            re.sub(r"([ #\\])", r"\\\1", str(path)).replace("$", "$$")
            for path in (arguments.output / "report.txt", *read)
        ]
        outputs["report.d"] = f"{escaped[0]}: {' '.join(escaped[1:])}\n"
        write_outputs(arguments.output, outputs, read)
    print("\n".join(report[-1:] if arguments.quiet else report).encode(errors="replace").decode())


def copies_of(plan: Plan, module: str) -> list[str]:
    effects = Effects(plan)
    launches = Launches(effects)
    hooks = Hooks(effects, launches)
    for unit in plan.program.units if plan.stages else ():
        if unit not in plan.opaque:
            hooks.add_to(unit)
    for file in plan.program.files:
        add_uses(file, module, launches.imports)
    for scope, accessors in launches.accessors.items():
        add_accessors(scope, accessors, module)
    return [rewritten(file) for file in plan.program.files]


def write_outputs(folder: Path, outputs: dict[str, str], read: list[Path]) -> None:
    for name in outputs:
        if (folder / name).exists() and any((folder / name).samefile(path) for path in read):
            raise SourceError(
                f"{folder / name}: this is one of the sources, which are never written; choose another folder"
            )
    for name, text in outputs.items():
        path, content = folder / name, text.encode(errors="surrogateescape")
        path.parent.mkdir(parents=True, exist_ok=True)
        # A file that keeps its time is not compiled again.
        if name == "report.txt" or not path.exists() or path.read_bytes() != content:
            path.write_bytes(content)


def main() -> int:
    arguments, status = parse_arguments(sys.argv[1:]), [1]

    def run() -> None:
        try:
            translate(arguments)
            status[0] = 0
        except SourceError as error:
            print(f"suri-port: {error}", file=sys.stderr)
        except OSError as error:
            print(f"suri-port: {error.filename}: {error.strerror}", file=sys.stderr)

    gc.set_threshold(200_000)  # The trees live to the end, so searching them for garbage only takes time.
    # A statement of many lines is a deep tree, both in fparser and here.
    sys.setrecursionlimit(50_000)
    threading.stack_size(512 << 20)
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join()
    return status[0]
