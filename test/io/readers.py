"""readers.py TOOL: Suri's files in other programs' readers."""

import itertools
import os
import subprocess
import sys
import tempfile
import unittest
from typing import Any

import h5py
import numpy as np
import xarray as xr
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

TOOL = os.path.abspath(sys.argv.pop(1))


def run(*words: object) -> str:
    """The tool's message, which is empty unless it has failed."""
    done = subprocess.run([TOOL, *map(str, words)], capture_output=True, text=True, timeout=60)
    assert done.returncode == (1 if done.stderr else 0), done
    assert done.stderr.count("\n") <= 1, done.stderr
    return done.stderr


def checksum(values: Any) -> int:
    """As the manual defines it."""
    total = 0
    for i, bits in enumerate(np.ravel(values).view(f"<u{values.itemsize}").tolist()):
        z = (bits + (i + 1) * 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        total += z ^ z >> 31
    return total % 2**64


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)


class Output(InFolder):
    def test_frames_in_vtk(self) -> None:
        for axes, stride, compression in (3, 1, 0), (3, 2, 4), (2, 1, 1), (2, 3, 0):
            index = f"a&b: {axes}{stride}.xmf"
            self.assertEqual(run("frames", index, stride, compression, axes), "")
            reader = vtkXdmfReader()
            reader.SetFileName(index)
            reader.UpdateInformation()
            times = reader.GetOutputInformation(0).Get(vtkStreamingDemandDrivenPipeline.TIME_STEPS())
            self.assertEqual(times, (0, 2, 5))
            for time in times:
                reader.UpdateTimeStep(time)
                blocks = reader.GetOutputDataObject(0)
                cells, faces, nodes = (blocks.GetBlock(i) for i in range(3))
                names = [blocks.GetMetaData(i).Get(blocks.NAME()) for i in range(3)]
                self.assertEqual(names, ["cell", "face_x", "node"])
                x, y, z = np.arange(-4, 11, 2), np.arange(1, 7), np.arange(0, 2, 0.5)
                centres: list[Any] = [x[:-1] + 1, y[:-1] + 0.5, z + 0.25]
                for mesh, name, lines in (
                    (cells, "T", centres),
                    (faces, "a/b <&\"'>, ρ:%FF", [x, *centres[1:]]),
                    (nodes, "nodes", [x, y, z]),
                ):
                    lines = [line[::stride] if a < axes else [0] for a, line in enumerate(lines)]
                    points = np.array([p[::-1] for p in itertools.product(*lines[::-1])])
                    found = [mesh.GetPoint(i) for i in range(mesh.GetNumberOfPoints())]
                    np.testing.assert_array_equal(found, points)
                    values = vtk_to_numpy(mesh.GetPointData().GetArray(name))
                    np.testing.assert_array_equal(values, points @ [1, 10, 100] + time)
                self.assertEqual(cells.GetPointData().GetArray("mask").GetRange(), (200, 200))

    def test_frames_in_h5py(self) -> None:
        self.assertEqual(run("frames", "run", 2, 6, 3), "")
        with h5py.File("run.000008.h5") as file:
            x, y, z = (file[f"coordinates/cell.{axis}"][:] for axis in "xyz")
            field = file["fields/T"]
            self.assertEqual((field.compression, field.compression_opts), ("gzip", 6))
            np.testing.assert_array_equal(field, x + 10 * y[:, None] + 100 * z[:, None, None] + 2)
            self.assertEqual(field.attrs["checksum"], checksum(field[:]))

    def test_frames_joined_in_time(self) -> None:
        self.assertEqual(run("frames", "run", 1, 0, 2), "")
        frames = [xr.load_dataset(f"run.{step:06}.h5") for step in (0, 8, 20)]
        corner = xr.concat(frames, "time")["T"].sel(x=-3, y=1.5).squeeze()
        np.testing.assert_array_equal([corner["time"], corner], [[0, 2, 5], [12, 14, 17]])

    def test_frames_in_xarray(self) -> None:
        lines: dict[str, Any] = {
            "x": np.arange(-3, 10, 2),
            "y": np.arange(1.5, 6),
            "z": np.arange(0.25, 2, 0.5),
            "x_face": np.arange(-4, 11, 2),
            "y_face": np.arange(1, 7),
            "z_face": np.arange(0, 2, 0.5),
        }
        engines: list[Any] = ["netcdf4", "h5netcdf"]
        for axes, (stride, compression) in itertools.product((1, 2, 3), ((1, 0), (2, 3))):
            self.assertEqual(run("views", f"{axes}{stride}", stride, compression, axes), "")
            path = f"{axes}{stride}.000007.h5"
            cell = list("xyz"[:axes])
            names = ["T", "x_", "time_", "fields_", "%", "%2E", "a%2Fb ρ%FF", "V.x"]
            expected = dict.fromkeys(names, cell) | {
                "flux": ["x_face", *cell[1:]],
                "corners": [f"{axis}_face" for axis in cell],
                "profile": ["x"],
            }
            if axes == 3:
                expected["bed"] = ["x", "y"]
            with h5py.File(path) as file:
                found: list[str] = []
                file.visit(found.append)
                self.assertIn("fields/T", found)
            for engine in engines:
                with (
                    self.subTest(path=path, engine=engine),
                    xr.open_dataset(path, engine=engine) as frame,
                ):
                    self.assertEqual(set(frame.data_vars), {*expected, "T_"})
                    self.assertEqual((frame.coords["time"], frame["T_"]), (1950.5, 0.25))
                    for name, dimensions in expected.items():
                        field = frame[name].squeeze()
                        self.assertEqual(list(field.dims), dimensions[::-1])
                        for axis in dimensions:
                            np.testing.assert_array_equal(field[axis], lines[axis][::stride])
                        formula: Any = sum(10**a * field[axis] for a, axis in enumerate(dimensions))
                        np.testing.assert_array_equal(field, formula.transpose(*field.dims))
            with h5py.File(path) as file:
                self.assertEqual((file["T"], file["T"].ndim), (file["fields/T"], 3))
                self.assertEqual(file["T"].dims[2].keys(), ["x"])

    def test_checkpoint_layout(self) -> None:
        self.assertEqual(run("save", "a.h5"), "")
        with h5py.File("a.h5") as file:
            self.assertEqual(
                {key: np.asarray(value).tolist() for key, value in file.attrs.items()},
                {
                    "format": b"suri checkpoint",
                    "version": 1,
                    "cells": [5, 3],
                    "length": [5, 3],
                    "origin": [0, 0],
                    "periodic": [0, 0],
                    "time": 3,
                    "step": 2,
                    "loop_steps": -1,
                },
            )
            self.assertEqual(file["fields/T%2F1"].attrs["location"], b"cell")
            for path, expected in (
                (
                    "fields/T%2F1",
                    np.array(np.arange(5) + [[5.5], [15.5], [25.5]] * np.ones(1), "f4"),
                ),
                ("scalars/dt", np.array(0.25)),
                ("traces/T%2F1", np.array([[5.5], [5.5]])),
                ("positions/T%2F1", np.array([[0.5, 0.5]])),
            ):
                np.testing.assert_array_equal(file[path][...], expected, strict=True)
                self.assertEqual(file[path].attrs["checksum"], checksum(expected))

    def test_checkpoints_that_others_have_changed(self) -> None:
        def vast(file: Any, path: str) -> None:
            del file[path]
            file.create_dataset(path, (2**60, 1), "f8", chunks=(1, 1)).attrs["checksum"] = 0

        changes: list[tuple[Any, str]] = [
            (lambda file: file.attrs.modify("version", 2), "version 2, which is newer"),
            (lambda file: file.attrs.modify("cells", [2**62, 3]), "4611686018427387904 cells"),
            (lambda file: file.attrs.create("cells", np.ones(99)), '"cells"'),
            (lambda file: file.attrs.modify("step", -5), "step -5"),
            (lambda file: file.attrs.pop("format"), "not a checkpoint"),
            (lambda file: file["fields/T%2F1"].write_direct(np.ones((3, 5))), "checksum"),
            (lambda file: vast(file, "traces/T%2F1"), "cannot hold"),
            (lambda file: vast(file, "fields/T%2F1"), "cannot hold"),
        ]
        for change, phrase in changes:
            self.assertEqual(run("save", "a.h5") + run("load", "a.h5"), "")
            with h5py.File("a.h5", "r+") as file:
                change(file)
            self.assertRegex(run("load", "a.h5"), f"a.h5.*{phrase}")


if __name__ == "__main__":
    unittest.main()
