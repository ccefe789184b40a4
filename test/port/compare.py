"""compare.py FOLDER PROGRAM BACKEND [LAUNCHER...]: the ported program prints what the plain one does."""

import math
import os
import re
import subprocess
import sys
from pathlib import Path

folder, program, backend, launcher = Path(sys.argv[1]), sys.argv[2], sys.argv[3], sys.argv[4:]
ported = f"port_{program}_{backend}"


def run(name, steps, **variables):
    environment = os.environ | {f"SURI_PORT_{key}": str(value) for key, value in variables.items()}
    done = subprocess.run([*launcher, folder / name, str(steps)], env=environment, capture_output=True, text=True)
    if re.search("no (cuda|hip) device", done.stderr):
        sys.exit(77)
    assert done.returncode == 0, f"{name} with {variables}: {done.stderr}"
    return done


def same_as_plain(steps, **variables):
    """Returns the counts of the statistics, added up over the ranks."""
    plain, done = run(f"port_{program}_plain", steps), run(ported, steps, STATISTICS=1, **variables)
    assert plain.stdout
    for expected, got in zip(plain.stdout.splitlines(), done.stdout.splitlines(), strict=True):
        is_near = " sum " in got and math.isclose(float(expected.split()[-1]), float(got.split()[-1]), rel_tol=1e-9)
        assert got == expected or is_near, f"with {variables}: {got!r} is not {expected!r}"
    pattern = r"(\d+) calls of stages, (\d+) fused .* (\d+) bytes, (\d+) of whole arrays"
    counts = [[int(count) for count in line] for line in re.findall(pattern, done.stderr)]
    return dict(zip(("calls", "fused", "bytes", "whole"), map(sum, zip(*counts, strict=True)), strict=True)), done


def check_report():
    work = folder / f"{ported}_suri_port"
    report = (work / "report.txt").read_text()
    for source in (work / "sources.txt").read_text().splitlines():
        for number, line in enumerate(Path(source).read_text().splitlines(), 1):
            if expected := re.search(r"! expect: (stage|stays) ?(.*)", line):
                pattern = f"^{re.escape(source)}:{number}: {expected[1]} .*{re.escape(expected[2])}"
                assert re.search(pattern, report, re.MULTILINE), f"{source}:{number} lacks {expected[0]}"


check_report()
counts, done = same_as_plain(3)
assert counts["calls"] > 30
same_as_plain(3, VERIFY=1)
if program == "cases":
    assert re.findall(r"(\w+\.f\w*):\d+: (\d+) calls ran as Fortran, since it writes memory", done.stderr) == [
        ("memory.f90", "2")
    ]
if backend == "openmp":
    # In caches this small, the grids are cut into tiles. Sums must not depend on those.
    for size in (300, 20_000, 70_000) if program == "random" else (300, 3000):
        fused, other = same_as_plain(3, CACHE_BYTES=size)
        assert other.stdout == done.stdout
    assert fused["fused"] > 30 or program != "random"
elif program == "ranks":
    # In each of 3 substeps, each of 2 ranks sends and gets 3 layers of 4 variables on 2 sides.
    halos = 3 * 2 * 2 * (3 * 4 * 2) * 14 * 14 * 8
    assert halos <= same_as_plain(4)[0]["bytes"] - counts["bytes"] < 1.01 * halos
elif program == "cases":
    assert counts["whole"] > 0
    assert same_as_plain(6)[0]["whole"] == counts["whole"], "a time step transfers a whole array"
