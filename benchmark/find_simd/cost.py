"""cost.py SURI_SIMD CLANG: measures how much longer loops take under suri-simd, and the memory that it needs."""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).with_name("cost.cpp")
FLAGS = ["-std=c++20", "-O3", "-march=native"]
LOOPS = [
    "axpy_in_cache",
    "jacobi",
    "gauss_seidel",
    "dot_product",
    "gather",
    "small_matrices",
    "calls",
    "rare_call",
    "integers",
]


def run(*command: object) -> tuple[float, list[str]]:
    """Returns the nanoseconds that the program gives for its loop, and its lines."""
    lines = subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout.splitlines()
    return float(lines[0].split()[1]), lines


def main(tool: str, clang: str) -> None:
    print(f"{'':16}{'plain, ns':>10}{'analysed':>12}{'10^7':>12}{'10^9':>12}{'4 x 10^9':>12}    (times the plain run)")
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder) / "plain"
        subprocess.run([clang, *FLAGS, SOURCE, "-o", plain], check=True)
        for loop in LOOPS:
            each = run(plain, loop, 10**9)[0] / 10**9
            # The first sample ends within so short a run, and takes nearly all of its time.
            time, lines = run(tool, "--json", *FLAGS, SOURCE, "--", loop, 2 * 10**6)
            analysed = json.loads(lines[-1])["analysed"]
            row = f"{loop:16}{each:10.2f}" + (f"{time / analysed / each:12.0f}" if analysed else f"{'':12}")
            for operations in (10**7, 10**9, 4 * 10**9):
                row += f"{run(tool, *FLAGS, SOURCE, '--', loop, operations)[0] / operations / each:12.1f}"
            print(row, flush=True)
    print(f"largest process: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MiB")


if __name__ == "__main__":
    main(*sys.argv[1:])
