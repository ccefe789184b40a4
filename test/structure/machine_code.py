"""Counts instructions in machine code for sm_90, with NVIDIA's disassembler.

usage: machine_code.py NVCC ice PTX_FILE
       machine_code.py NVCC fused SOURCE_FILE
"""

import math
import re
import subprocess
import sys
import sysconfig
from pathlib import Path


def disassemble(nvcc: str, source: Path, kernel: str) -> list[str]:
    """Returns the labels and instructions of the kernel whose name matches."""
    cubin = source.with_suffix(".counted.cubin")
    subprocess.run([nvcc, "-arch=sm_90", "-w", "-cubin", source, "-o", cubin], check=True)
    disassembler = next(Path(sysconfig.get_path("purelib")).glob("nvidia/*/bin/nvdisasm"))
    text = subprocess.check_output([disassembler, "-c", cubin], text=True)
    (section,) = (part for part in text.split("\n.text.") if re.match(kernel, part))
    found = re.findall(r"^(\.L\w+):|^\s+/\*[0-9a-f]+\*/\s+(.*?)\s*;", section, re.MULTILINE)
    return [label or instruction for label, instruction in found if instruction != "NOP"]


def loops_of(code: list[str]) -> list[list[str]]:
    """Returns the instructions of each loop, from a label to a branch back to it."""
    loops = []
    for end, line in enumerate(code):
        target = re.search(r"BRA.*(\.L\w+)", line)
        if target and target[1] in code[: end - 1]:
            body = code[code.index(target[1]) : end + 1]
            loops.append([one for one in body if not one.startswith(".L")])
    return loops


def count(code: list[str], opcode: str) -> int:
    return sum(re.search(rf"\b{opcode}\b", line) is not None for line in code)


def check_ice(nvcc: str, ptx: Path) -> None:
    """A thread takes 16 points in its main loop, and runs all code outside loops at most once."""
    code = disassemble(nvcc, ptx, r"\S*ColumnSweep\S*ice4Flow")
    loops = loops_of(code)
    assert all(count(loop, "STG") > 0 for loop in loops), "a power is computed in a loop"
    main = max(loops, key=lambda loop: count(loop, "STG"))
    outside = sum(not line.startswith(".L") for line in code) - sum(map(len, loops))
    per_point = len(main) / count(main, "STG") + outside / 16
    print(f"shallow ice: {per_point:.0f} instructions for each point")
    assert per_point <= 250


def check_fused(nvcc: str, source: Path) -> None:
    """The source's first line has Suri's own count, and the tiles on 512^3 cells."""
    cells = 512
    first_line = source.read_text().partition("\n")[0]
    claimed, steps, x, y, z, elements = map(float, first_line.split()[1:])
    code = disassemble(nvcc, source, "fused_steps")
    inner, side = sorted((loop for loop in loops_of(code) if count(loop, "BAR") == 3), key=len)
    assert count(inner, "LDGSTS") == 3 * elements, "the loads are not asynchronous"
    assert count(inner, "FSEL") == 0, "the inner loop looks for walls"
    rest = sum(not line.startswith(".L") for line in code) - len(inner) - len(side)

    # Each step adds one point to each side of the rim. The blocks at walls need no rim there.
    across = [math.ceil((cells - 2 * steps) / tile) for tile in (x, y)]
    columns, inner_columns = math.prod(across), math.prod(n - 2 for n in across)
    general = 2 * (steps + 3)
    unrolled = cells + math.ceil(cells / z) * (2 * steps + 2) - general
    instructions = columns * general * rest + unrolled / 3 * (
        inner_columns * len(inner) + (columns - inner_columns) * len(side)
    )
    threads = (x + 2 * steps) * (y + 2 * steps) / elements
    per_point = instructions * threads / cells**3 / steps
    print(f"fused diffusion: {per_point:.1f} instructions, where Suri counts {claimed:.1f}")
    print(f"its inner loop: {len(inner) / (3 * steps * elements):.1f} for each point and step")
    assert per_point <= 45
    assert abs(claimed / per_point - 1) < 0.1


if __name__ == "__main__":
    {"ice": check_ice, "fused": check_fused}[sys.argv[2]](sys.argv[1], Path(sys.argv[3]))
