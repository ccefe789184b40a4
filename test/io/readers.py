"""readers.py TOOL: Suri's files in other programs' readers, and their files in Suri's."""

import itertools
import os
import subprocess
import sys
import tempfile
import unittest
from typing import Any

import h5py
import netCDF4
import numpy as np
import xarray as xr
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

TOOL = os.path.abspath(sys.argv.pop(1))
VALUES: Any = np.arange(24.0).reshape(2, 3, 4) ** 2 % 127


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


class Input(InFolder):
    def reads(self, path: str, expected: Any, dataset: str = "", order: str = "") -> None:
        self.assertEqual(run("convert", path, "out.npy", *expected.shape[::-1], dataset, order), "")
        np.testing.assert_array_equal(np.load("out.npy"), expected, strict=True)

    def refuses(self, path: str, *phrases: str, dataset: str = "") -> None:
        message = run("convert", path, "out.npy", 4, 3, 2, dataset, "")
        for phrase in (path, *phrases):
            self.assertIn(phrase, message)

    def test_every_type_and_order(self) -> None:
        types = ["<f8", ">f8", "<f4", ">f4", "i1", "u1", ">i2", "<u2", "<i4", ">u4", ">i8", "<u8"]
        for i, kind in enumerate(types):
            with self.subTest(kind):
                expected: Any = VALUES - (0 if "u" in kind else 60)
                np.save("a.npy", np.asarray(expected, kind, "F" if i % 3 else "C"))
                self.reads("a.npy", expected)
                with h5py.File("a.h5", "w") as file:
                    file.create_dataset(
                        "run/any",
                        data=expected[None].astype(kind),
                        chunks=(1, 1, 2, 3),
                        compression="gzip",
                        shuffle=True,
                        fletcher32=True,
                    )
                self.reads("a.h5", expected)

    def test_other_forms(self) -> None:
        np.save("a.npy", VALUES.T[None])
        self.reads("a.npy", VALUES, order="x_first")
        self.refuses("a.npy", "(1, 4, 3, 2)", "(2, 3, 4), indexed [z, y, x]")
        for version in (2, 0), (3, 0):
            with open("a.npy", "wb") as stream:
                np.lib.format.write_array(stream, VALUES > 50, version)
            self.reads("a.npy", (VALUES > 50) * 1.0)
        with h5py.File("a.h5", "w", libver=("v110", "v110"), userblock_size=1024) as file:
            file.update({"bed": VALUES > 50, "other": VALUES, "text": "no"})
        self.reads("a.h5", (VALUES > 50) * 1.0)
        self.reads("a.h5", VALUES, "/other")

    def test_more_than_one_piece(self) -> None:
        large = np.random.default_rng(1).random((1, 1100, 1000))
        np.save("a.npy", np.asfortranarray(large))
        self.reads("a.npy", large)
        xr.DataArray(large[0, ::-1].T, {"y": -np.arange(1100)}, ("x", "y")).to_netcdf("a.nc")
        self.reads("a.nc", large)

    def test_netcdf(self) -> None:
        holed = np.where(VALUES == 4, np.nan, VALUES / 4 + 1000)
        axes = {"time": [0], "z": [1, 2], "lat": [10, 20, 30], "lon": [0, 1, 2, 3]}
        data = xr.DataArray(holed[None], axes).to_dataset(name="elevation")
        data["crs"] = 0
        packed = {"dtype": "int16", "scale_factor": 0.25, "add_offset": 1000, "_FillValue": -99}
        turned = data.transpose("lon", "time", "z", "lat").sortby("lat", ascending=False)
        encodings: list[dict[str, Any]] = [{}, {"zlib": True, "dtype": "float32"}, packed]
        engines: list[Any] = ["netcdf4", "h5netcdf"]
        for form, engine, encoding in itertools.product([data, turned], engines, encodings):
            with self.subTest(engine=engine, encoding=encoding):
                form.to_netcdf("a.nc", engine=engine, encoding={"elevation": encoding})
                self.reads("a.nc", holed)

    def test_masks_that_netcdf_implies(self) -> None:
        masked = np.ma.masked_equal(VALUES, 4)
        for kind, attributes, values in (
            ("f4", {}, masked),
            ("i2", {}, masked),
            ("i2", {"missing_value": np.array([4, 9], "i2")}, VALUES),
            ("i1", {"_Unsigned": "true"}, VALUES + 100),
        ):
            with netCDF4.Dataset("a.nc", "w") as file:
                axes = [file.createDimension(a, n) for a, n in zip("zyx", (2, 3, 4), strict=True)]
                variable = file.createVariable("bed", kind, axes)
                variable.setncatts(attributes)
                variable[:] = values
                expected = np.ma.filled(variable[:].astype(float), np.nan)
            self.reads("a.nc", expected)

    def test_names_of_a_squares_axes(self) -> None:
        square = VALUES[:1, :, :3]
        with h5py.File("a.h5", "w") as file:
            file["bed"] = square[0].T
            file["bed"].dims[0].label = "x"
        self.reads("a.h5", square)
        with h5py.File("link.h5", "w") as file:
            file.update({"bed": h5py.ExternalLink("a.h5", "bed"), "other": square[0] * 0})
        self.reads("link.h5", square)
        for engine in "netcdf4", "h5netcdf":
            along = {"rlon": ("rlon", [1, 2, 3], {"axis": "X"})}
            xr.DataArray(square[0].T, along, ("rlon", "row")).to_netcdf("a.nc", engine=engine)
            self.reads("a.nc", square)

    def test_refusals(self) -> None:
        with h5py.File("a.h5", "w") as file:
            file.update({"one": VALUES, "two": VALUES, "complex": VALUES * 1j, "flat": [1, 2]})
            file.create_dataset("lzf", data=VALUES * 0, compression="lzf")
            file.create_dataset("vast", (2**31, 2**31), "f8", chunks=(1, 1))
        self.refuses("a.h5", "several", '"one" (2, 3, 4)')
        self.refuses("a.h5", 'no dataset "three"', '"two"', dataset="three")
        self.refuses("a.h5", "no real numbers", dataset="complex")
        self.refuses("a.h5", "(2,)", "(2, 3, 4)", dataset="flat")
        self.refuses("a.h5", "lzf", "gzip", dataset="lzf")
        self.refuses("a.h5", "2147483648", dataset="vast")
        os.truncate("a.h5", 3000)
        self.refuses("a.h5", "truncated")
        netCDF4.Dataset("a.nc", "w", format="NETCDF3_CLASSIC").close()
        self.refuses("a.nc", "classic")
        np.savez("a.npz", bed=VALUES)
        self.refuses("a.npz", "zip")


class Output(InFolder):
    def test_frames_in_vtk(self) -> None:
        for axes, stride, compression in (3, 1, 0), (3, 2, 4), (2, 1, 1), (2, 3, 0):
            index = f"a&b: {axes}{stride}.xmf"
            self.assertEqual(run("frames", index, stride, compression, axes), "")
            reader = vtkXdmfReader()
            reader.SetFileName(index)
            reader.UpdateInformation()
            times = reader.GetOutputInformation(0).Get(
                vtkStreamingDemandDrivenPipeline.TIME_STEPS()
            )
            self.assertEqual(times, (0, 2, 5))
            for time in times:
                reader.UpdateTimeStep(time)
                blocks = reader.GetOutputDataObject(0)
                cells, faces, nodes = (blocks.GetBlock(i) for i in range(3))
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
