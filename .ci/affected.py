"""affected.py COMMIT BUILD FLAG: passes on those sources from standard input that a change since COMMIT can affect."""

import json
import subprocess
import sys
from pathlib import Path


def output_of(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def changed_since(commit: str) -> set[Path]:
    names = output_of("git", "diff", "--name-only", "--no-renames", commit)
    names += output_of("git", "ls-files", "--others", "--exclude-standard")
    return {Path(name).resolve() for name in names.splitlines()}


def includes_of(sources: list[Path], build: Path, flag: str) -> dict[Path, set[Path]]:
    """Leaves out a source that has no compile command, or that cannot be scanned."""
    commands = json.loads((build / "compile_commands.json").read_text())
    database = build / "scanned_commands.json"
    wanted = [command for command in commands if Path(command["file"]) in sources]
    database.write_text(json.dumps([command | {"command": f"{command['command']} {flag}"} for command in wanted]))
    scan = ["clang-scan-deps-22", f"--compilation-database={database}", "--format=experimental-full"]
    units = json.loads(subprocess.run(scan, stdout=subprocess.PIPE, text=True).stdout)["translation-units"]
    includes: dict[Path, set[Path]] = {}
    for command in (command for unit in units for command in unit["commands"]):
        includes.setdefault(Path(command["input-file"]), set()).update(map(Path, command["file-deps"]))
    return {source: {path.resolve() for path in paths} for source, paths in includes.items()}


if __name__ == "__main__":
    given = [Path(line).resolve() for line in sys.stdin.read().splitlines()]
    changed, included = changed_since(sys.argv[1]), includes_of(given, Path(sys.argv[2]), sys.argv[3])
    has_new_checks = any(path.name == ".clang-tidy" for path in changed)
    for source in given:
        if has_new_checks or source not in included or included[source] & changed:
            print(source)
