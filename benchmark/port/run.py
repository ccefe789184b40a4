"""run.py FOLDER: times the programs in FOLDER with and without suri_port, and then the translator."""

import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def compare(folder: Path, program: str) -> None:
    if ": stage " not in (folder / f"{program}_ported_suri_port/report.txt").read_text():
        sys.exit(f"{program}: nothing was translated")
    ratios = []
    for _ in range(5):
        plain, ported = (
            [float(word) for word in output_of(folder / f"{program}_{side}").split()] for side in ("plain", "ported")
        )
        if not math.isclose(plain[1], ported[1], rel_tol=1e-10):
            sys.exit(f"{program}: the results differ: {plain[1]} and {ported[1]}")
        ratios.append(plain[0] / ported[0])
    ratios.sort()
    print(f"{program}: {ratios[2]:.2f} times as fast as gfortran ({ratios[0]:.2f} to {ratios[-1]:.2f})")


def time_translation(cases: int) -> None:
    """The random program is denser than a real one: nearly every line is part of a nest."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "random.f90"
        output_of(sys.executable, ROOT / "test/port/random_program.py", "1", str(cases), source)
        start = time.perf_counter()
        output_of(
            sys.executable,
            ROOT / "src/tools/port/suri-port",
            "-o",
            scratch,
            ROOT / "test/port/programs/checks.f90",
            source,
        )
        print(f"translating {len(source.read_text().splitlines())} lines: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    for ported in sorted(Path(sys.argv[1]).glob("*_ported")):
        compare(ported.parent, ported.name.removesuffix("_ported"))
    for count in (200, 400):
        time_translation(count)
