"""plots.py TABLE FOLDER: draws the roofline and the model's accuracy from model_sweep's table."""

import csv
import sys
from pathlib import Path

import matplotlib.pyplot as plt

Row = dict[str, str]


def intensity(row: Row) -> float:
    return float(row["operations"]) / float(row["bytes"]) * max(int(row["steps"]), 1)


def rate(row: Row) -> float:
    return float(row["operations"]) / float(row["measured"]) / 1e9


def draw_roofline(rows: list[Row], path: Path) -> None:
    """Each stencil's largest grid. The roofs are the best that any of them has reached."""
    plain = {row["case"].rsplit(" ", 1)[0]: row for row in rows if row["steps"] == "0"}
    chosen = {row["case"]: row for row in rows if row["schedule"].startswith("chosen")}
    bandwidth = max(rate(row) / intensity(row) for row in plain.values())
    peak = max(rate(row) for row in rows)
    figure, axes = plt.subplots(figsize=(7, 4.2), layout="constrained")
    axes.plot([0.15, peak / bandwidth, 150], [0.15 * bandwidth, peak, peak], color="grey")
    for name, row in plain.items():
        pair = (row, chosen[row["case"]])
        (line,) = axes.plot([*map(intensity, pair)], [*map(rate, pair)], "o-", label=name)
        axes.plot(intensity(row), rate(row), "o", color=line.get_color(), markerfacecolor="white")
    axes.set(xscale="log", yscale="log", ylabel="10⁹ operations a second")
    axes.set_xlabel("Operations for each byte of a pass")
    axes.set_title(f"Step by step (open) and as chosen; the roof rises at {bandwidth:.0f} GB/s")
    axes.legend(fontsize="small")
    figure.savefig(path, dpi=90)


def draw_predictions(rows: list[Row], path: Path) -> None:
    figure, axes = plt.subplots(figsize=(5, 4.2), layout="constrained")
    for kind, size in (("swept", 3), ("chosen", 16)):
        some = [row for row in rows if kind in row["schedule"] and row["predicted"] != "inf"]
        x, y = ([1e3 * float(row[key]) for row in some] for key in ("predicted", "measured"))
        axes.scatter(x, y, s=size, label=kind)
    axes.axline((1, 1), (10, 10), color="grey")
    axes.set(xscale="log", yscale="log", xlabel="Predicted ms a step", ylabel="Measured ms a step")
    axes.legend()
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as table:
        measured = list(csv.DictReader(table))
    draw_roofline(measured, Path(sys.argv[2]) / "roofline.png")
    draw_predictions(measured, Path(sys.argv[2]) / "predictions.png")
