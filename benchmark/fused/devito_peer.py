"""devito_peer.py PROGRAM: Suri, through devito_side, against Devito with its tuner on.

The two take turns. Devito fills no walls, and its tuning is not timed.
"""

import math
import statistics
import subprocess
import sys
import time
from typing import Any

import numpy as np
from devito import Eq, Function, Grid, Operator, TimeFunction, configuration

STEPS = 32
PAIRS = 7
TARGET = 1.5


def ripple(array: Any) -> None:
    """As plain::ripple; the last index is x."""
    centres = np.arange(array.shape[0]) + 0.5
    for layer, z in enumerate(centres):
        phase = 0.37 * centres[None, :] + 0.23 * centres[:, None] + 0.11 * z
        array[layer] = 1 + phase - np.floor(phase)


def diffusion() -> tuple[list[Any], Any]:
    grid = Grid(shape=(512,) * 3, extent=(511,) * 3, dtype=np.float64)
    heat = TimeFunction(name="T", grid=grid, space_order=2)
    ripple(heat.data[0])
    return [Eq(heat.forward, heat + 0.125 * heat.laplace)], heat


def acoustic() -> tuple[list[Any], Any]:
    n, dt = 384, 0.1
    grid = Grid(shape=(n,) * 3, extent=(n - 1,) * 3, dtype=np.float32)
    axes = grid.dimensions
    # One buffer each, as Suri has.
    pressure, *velocity = (
        TimeFunction(name=name, grid=grid, space_order=2, time_order=0) for name in ("P", "U", "V", "W")
    )
    speed = Function(name="c", grid=grid, space_order=2)
    ripple(pressure.data[0])
    ripple(speed.data)

    def profile(name: str, axis: Any, offsets: list[float]) -> Any:
        values = Function(name=name + axis.name, dimensions=(axis,), shape=(n,), dtype=np.float32)
        values.data[:] = np.mean([1 - 0.1 * np.exp(-(np.arange(n) + o) / 8) for o in offsets], 0)
        return values

    def difference(field: Any, axis: Any, shift: int) -> Any:
        """Half a cell below the point `shift` along the axis."""
        at = [field.subs(axis, axis + (shift + by) * axis.spacing) for by in (-2, -1, 0, 1)]
        return 9 / 8 * (at[2] - at[1]) - 1 / 24 * (at[3] - at[0])

    cell = {axis: profile("cell", axis, [0.5]) for axis in axes}
    equations = []
    for along, part in zip(axes, velocity, strict=True):
        keep = math.prod((cell | {along: profile("face", along, [-0.5, 0.5])}).values())
        equations.append(Eq(part, keep * (part - dt * difference(pressure, along, 0))))
    divergence = sum(difference(part, along, 1) for along, part in zip(axes, velocity, strict=True))
    compressed = pressure - dt * speed * speed * divergence
    equations.append(Eq(pressure, math.prod(cell.values()) * compressed))
    return equations, pressure


def compare(program: str, case: str, equations: list[Any], field: Any) -> None:
    operator = Operator(equations, subs=field.grid.spacing_map)
    with subprocess.Popen([program, case], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as suri:

        def ours() -> list[float]:
            assert suri.stdin and suri.stdout
            suri.stdin.write("\n")
            return [float(word) for word in suri.stdout.readline().split()]

        tuned = operator.arguments(time_M=STEPS - 1, autotune=("aggressive", "preemptive"))
        blocks = {name: value for name, value in tuned.items() if "_blk" in name}

        def theirs() -> float:
            start = time.perf_counter()
            operator.apply(time_M=STEPS - 1, **blocks)
            return time.perf_counter() - start

        theirs()
        middle = field.grid.shape[0] // 2
        if abs(ours()[1] - field.data[0, middle, middle, middle]) > 1e-4:
            sys.exit(f"devito_{case}: the results differ")
        pairs = [(ours()[0], theirs()) for _ in range(PAIRS)]
    ratio = statistics.median(peer / own for own, peer in pairs)
    own_ms, peer_ms = (1e3 * statistics.median(side) for side in zip(*pairs, strict=True))
    verdict = "met" if ratio >= TARGET else "MISSED"
    print(f"devito_{case} {own_ms:.0f} ms, baseline {peer_ms:.0f} ms with {blocks}")
    print(f"devito_{case} ratio {ratio:.3f}, target >= {TARGET}: {verdict}")


if __name__ == "__main__":
    configuration["language"] = "openmp"
    configuration["log-level"] = "ERROR"
    compare(sys.argv[1], "diffusion", *diffusion())
    compare(sys.argv[1], "acoustic", *acoustic())
