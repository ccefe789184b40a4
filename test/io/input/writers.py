"""writers.py TOOL: other programs' files in Suri's reader."""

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

TOOL = os.path.abspath(sys.argv.pop(1))
VALUES: Any = np.arange(24.0).reshape(2, 3, 4) ** 2 % 127


def run(*words: object) -> str:
    """The tool's message, which is empty unless it has failed."""
    done = subprocess.run([TOOL, *map(str, words)], capture_output=True, text=True, timeout=60)
    assert done.returncode == (1 if done.stderr else 0), done
    assert done.stderr.count("\n") <= 1, done.stderr
    return done.stderr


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


if __name__ == "__main__":
    unittest.main()
