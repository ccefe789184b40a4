"""Checks docs/index.md against the library, and the links of the README and the manual.

index.py names ROOT CLANG [FLAG...]    the index lists each public name, and no other
index.py links ROOT                    each relative link leads to a file, and to a heading in it
"""

import itertools
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

# The names in each section of the index, by the section's title.
Names = dict[str, set[str]]


def sources(root: Path, pattern: str) -> Iterator[Path]:
    """The library's files, without the tests, examples, benchmarks and build folders."""
    yield from root.glob(pattern)
    for folder in ("backends", "cmake", "include", "src"):
        yield from (root / folder).rglob(pattern)


def find_in(files: Iterator[Path], pattern: str) -> set[str]:
    return {name for file in files for name in re.findall(pattern, file.read_text(), re.MULTILINE)}


class Headers:
    """Asks clang about all headers at once, so that names which macros declare count too."""

    def __init__(self, root: Path, clang: list[str], scratch: Path) -> None:
        folders = [root / "include", *sorted(root.glob("backends/*/include"))]
        self.command = [*clang, "-std=c++20", "-w", *(f"-I{folder}" for folder in folders)]
        self.files = [file for folder in folders for file in sorted(folder.rglob("*.h*"))]
        self.source = scratch / "all.cpp"
        # A backend's top header includes those in its subfolder, if this compiler can parse them.
        self.includes = "".join(f'#include "{file}"\n' for file in self.files if file.parent.parent.name != "backends")
        (scratch / "mpi.h").write_text("using MPI_Comm = int;\n")
        self.command.append(f"-I{scratch}")

    def ask(self, last_line: str, *flags: str) -> str:
        self.source.write_text(self.includes + last_line)
        done = subprocess.run([*self.command, *flags, str(self.source)], capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(f"clang cannot read the headers:\n{done.stderr}")
        return done.stdout

    def macros(self) -> set[str]:
        """The macros that stay defined, except for include guards and SURI_DETAIL_ ones."""
        defined = re.findall(r"^#define (SURI_\w+)", self.ask("", "-E", "-dM"), re.MULTILINE)
        return {name for name in defined if not re.search("^SURI_DETAIL_|_H$", name)}

    def completions(self, line: str) -> set[str]:
        """The names that an editor would offer at the end of this line."""
        row = self.includes.count("\n") + 1
        place = f"-code-completion-at={self.source}:{row}:{len(line) + 1}"
        answer = self.ask(line, "-fsyntax-only", "-Xclang", place)
        return set(re.findall(r"^COMPLETION: (\w+) : ", answer, re.MULTILINE))

    def namespaces(self, name: str = "suri") -> Names:
        """The names in this namespace, and in those within it."""
        members = self.completions(f"void complete() {{ {name}::")
        inner = members & self.completions(f"namespace {name} {{ using namespace ")
        found = {name: members - inner}
        for member in inner - {"detail"}:
            found |= self.namespaces(f"{name}::{member}")
        return found


def public_names(root: Path, clang: list[str]) -> Names:
    with tempfile.TemporaryDirectory() as scratch:
        headers = Headers(root, clang, Path(scratch))
        names = {f"`{space}`": members for space, members in headers.namespaces().items()}
        names["Macros"] = headers.macros()

    def in_cmake(pattern: str) -> set[str]:
        lists = find_in(sources(root, "CMakeLists.txt"), pattern)
        return lists | find_in(sources(root, "*.cmake"), pattern)

    libraries = in_cmake(r"\bsuri_add_library\((\w+)") | in_cmake(r"\(suri::(\w+) ALIAS")
    names["CMake targets"] = {f"suri::{library}" for library in libraries}
    names["CMake options"] = in_cmake(r"^ *option\((SURI_\w+)")
    names["CMake options"] |= in_cmake(r"^ *set\((SURI_\w+) .* CACHE (?!INTERNAL)")
    public = (sources(root, f"Suri{name}.cmake") for name in ("UseBackend", "Port", "FindSimd"))
    names["CMake functions"] = find_in(itertools.chain(*public), r"^(?:function|macro)\((suri_\w+)")
    names["Environment variables"] = find_in(sources(root, "*pp"), r'env\w*\("(SURI_\w+)"')
    return names


def without_code_blocks(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def listed_names(index: Path) -> Names:
    """A name is listed if it stands in backticks in the first column of a table."""
    _, *sections = re.split(r"^## (.*)", without_code_blocks(index), flags=re.MULTILINE)
    names: Names = {}
    for title, text in zip(sections[::2], sections[1::2], strict=True):
        cells = re.findall(r"^\|([^|]*)\|.*\]\(", text, re.MULTILINE)
        names[title] = set(re.findall(r"`([^`]+)`", "".join(cells)))
    return names


def faults_of_names(root: Path, clang: list[str]) -> Iterator[str]:
    public = public_names(root, clang)
    listed = listed_names(root / "docs/index.md")
    for section in sorted(public.keys() | listed.keys()):
        real, written = public.get(section, set()), listed.get(section, set())
        for name in sorted(real - written):
            yield f"docs/index.md lacks {name} under {section}; list it in a row with a link"
        for name in sorted(written - real):
            yield f"docs/index.md lists {name} under {section}, but there is no such name"


def anchors(page: Path) -> set[str]:
    """Those that GitHub makes of the headings. It numbers a heading that comes again."""
    found: set[str] = set()
    for title in re.findall(r"^#+ (.*)", without_code_blocks(page), re.MULTILINE):
        text = re.sub(r"\]\([^)]*\)", "", title.strip().lower())
        anchor = first = re.sub(r"[^\w -]", "", text).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{first}-{repeats}"
        found.add(anchor)
    return found


def faults_of_links(root: Path) -> Iterator[str]:
    for page in [root / "README.md", *sorted(root.glob("docs/**/*.md"))]:
        prose = re.sub(r"`[^`\n]*`", "", without_code_blocks(page))
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", prose):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists():
                yield f"{page.relative_to(root)} links to {link}, but there is no such file"
            elif anchor and target.suffix == ".md" and anchor not in anchors(target):
                yield f"{page.relative_to(root)} links to {link}, but there is no such heading"


def main() -> None:
    match sys.argv[1:]:
        case ["names", root, *clang] if clang:
            faults = list(faults_of_names(Path(root).resolve(), clang))
        case ["links", root]:
            faults = list(faults_of_links(Path(root)))
        case _:
            sys.exit(__doc__)
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
