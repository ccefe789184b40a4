"""formats.py TOOL: the ways in which other programs store an array."""

import gzip
import itertools
import os
import shlex
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

import h5py
import netCDF4
import numpy as np
import xarray as xr
from harness import CLASSIC, TOOL, VALUES, Reading, needs_netcdf, write_variable

TYPES = ["<f8", ">f8", "<f4", ">f4", "<f2", ">f2", "i1", "u1", ">i2", "<u2", "<i4", ">u4", ">i8"]


class Plain(Reading):
    def test_every_type_and_order(self) -> None:
        for i, kind in enumerate(TYPES):
            with self.subTest(kind):
                expected: Any = VALUES - (0 if "u" in kind else 60)
                stored = expected.astype(kind)
                np.save("a.npy", np.asarray(stored, order="F" if i % 3 else "C"))
                self.reads("a.npy", expected)
                self.reads("a.npy", expected[:, 1], at=[1, 1])
                self.reads("a.npy", expected[1, :, -1], at=[-1, -1, 0, 1])
                with h5py.File("a.h5", "w") as file:
                    filters = {"compression": "gzip", "shuffle": True, "fletcher32": True}
                    file.create_dataset("a/b", data=stored[None], chunks=(1, 1, 2, 3), **filters)
                self.reads("a.h5", expected)
                stored.tofile("a.bin")
                order = "big" if ">" in kind else "little"
                self.reads("a.bin", expected, raw=stored.dtype.name, byte_order=order)

    def test_every_float16(self) -> None:
        halves: Any = np.arange(2**16, dtype="u2").view("f2")
        np.save("a.npy", halves)
        self.reads("a.npy", np.where(np.isnan(halves), np.nan, halves))

    def test_other_forms(self) -> None:
        np.save("a.npy", VALUES.T[None])
        self.reads("a.npy", VALUES, x_first=True)
        self.reads("a.npy", VALUES, axes=[1, 2, 3])
        self.refuses("a.npy", "(1, 4, 3, 2)", "(2, 3, 4), indexed [z, y, x]", "transpose")
        for version in (2, 0), (3, 0):
            with open("a.npy", "wb") as stream:
                np.lib.format.write_array(stream, VALUES > 50, version)
            self.reads("a.npy", VALUES > 50)
        with h5py.File("a.h5", "w", libver=("v110", "v110"), userblock_size=1024) as file:
            file.update({"bed": VALUES > 50, "other": VALUES, "text": "no"})
        self.reads("a.h5", VALUES > 50)
        self.reads("a.h5", VALUES, dataset="/other")

    def test_more_than_one_block(self) -> None:
        large = np.random.default_rng(1).random((700, 500))
        np.save("a.npy", np.asfortranarray(large))
        self.reads("a.npy", large)
        turned = xr.DataArray(large[::-1].T, {"y": -np.arange(700)}, ("x", "y"), "bed")
        for chunks in (500, 700), (33, 71):
            turned.to_netcdf("a.nc", encoding={"bed": {"chunksizes": chunks}})
            self.reads("a.nc", large)

    def test_memory_does_not_grow_with_the_file(self) -> None:
        def peak_megabytes() -> float:
            status = Path(f"/proc/{self.tool.pid}/status").read_text()
            return int(status.split("VmHWM:")[1].split()[0]) / 1024

        if b"__asan_init" in Path(TOOL).read_bytes():
            self.skipTest("a sanitizer keeps freed memory")
        line = np.linspace(0, 1, 4000)
        ones = xr.DataArray(np.ones((4000, 4000)), {"y": line, "x": line}, name="bed")
        ones.to_netcdf("a.nc", encoding={"bed": {"zlib": True, "chunksizes": (200, 200)}})
        np.save("a.npy", ones.values)
        write_variable("small.nc", VALUES)
        self.reads("small.nc", VALUES)
        before = peak_megabytes()
        self.reads("a.nc", np.ones((20, 20)), interpolate=True)
        self.reads("a.npy", np.ones(4000), at=[1, 7])
        self.assertLess(peak_megabytes() - before, ones.nbytes / 2**20 / 4)

    def test_raw(self) -> None:
        Path("a.bin").write_bytes(b"head" + VALUES.astype("f4").tobytes() + b"tail")
        framed: dict[str, Any] = {"raw": "float32", "header_bytes": 4, "trailer_bytes": 4}
        self.reads("a.bin", VALUES, **framed)
        self.reads("a.bin", VALUES.T, x_first=True, **framed)
        self.reads("a.bin", VALUES[1], raw_shape=[2, 3, 4], at=[0, 1], **framed)
        Path("b.bin").write_bytes(VALUES.transpose(1, 2, 0).tobytes())
        turned: dict[str, Any] = {"raw": "float64", "axes": [1, 0, 2]}
        self.reads("b.bin", VALUES, raw_shape=[3, 4, 2], **turned)
        self.refuses("b.bin", "0 runs along y and has length 2", ".raw.shape", **turned)
        self.refuses("a.bin", "raw binary", ".raw")
        self.refuses("a.bin", "104 bytes", "would have 96", raw="float32")
        self.refuses("a.bin", "104 bytes", "would have 192", raw="float64")
        self.refuses("a.bin", '"float8"', "float32", raw="float8")
        self.refuses("a.bin", "would have", raw="int8", raw_shape=[2**62, 4])
        self.refuses("a.bin", "negative", raw="float32", header_bytes=-8, trailer_bytes=16)

    def test_other_formats_are_named(self) -> None:
        segy = "C 1".encode("cp500").ljust(3224) + b"\0\5".ljust(400)
        for start, name, program in (
            (b"MATLAB 5.0 MAT-file", "MATLAB 5", "scipy.io"),
            (b"II*\0", "GeoTIFF", "gdal_translate"),
            (b"MM\0+", "GeoTIFF", "gdal_translate"),
            (b"GRIB", "GRIB", "gdal_translate"),
            (segy, "SEG-Y", "segyio"),
        ):
            Path("a").write_bytes(start)
            self.refuses("a", name, program)
        np.savez_compressed("-it's $a.npz", bed=VALUES)
        np.save("a.npy", VALUES)
        Path("a.gz").write_bytes(gzip.compress(Path("a.npy").read_bytes()))
        for path, result in ("-it's $a.npz", ".unpacked/bed.npy"), ("a.gz", ".unpacked"):
            subprocess.run(self.refuses(path).split("`")[1], shell=True, check=True)
            self.reads(path + result, VALUES)


class Hdf5(Reading):
    def test_refusals(self) -> None:
        with h5py.File("a.h5", "w") as file:
            file.update({"one": VALUES, "two": VALUES, "complex": VALUES * 1j, "flat": [1, 2]})
            file.create_dataset("squeezed", data=VALUES * 0, compression="lzf")
            vast = file.create_dataset("vast", (2**31, 2**31), "f8", chunks=(1, 1))
            file.create_dataset("x", (2**31,), "f8", chunks=(1,)).make_scale()
            for dimension in vast.dims:
                dimension.attach_scale(file["x"])
        self.refuses("a.h5", "several", '"one" (2, 3, 4)')
        self.refuses("a.h5", 'no dataset "three"', '"two"', dataset="three")
        self.refuses("a.h5", "no real numbers", dataset="complex")
        self.refuses("a.h5", "(2,)", "(2, 3, 4)", dataset="flat")
        self.refuses("a.h5", 'with "lzf"', "gzip", dataset="squeezed")
        self.refuses("a.h5", "2147483648", dataset="vast")
        self.refuses("a.h5", "2147483648 coord", shape=(2, 2), dataset="vast", interpolate=True)
        os.truncate("a.h5", 3000)
        self.refuses("a.h5", "truncated")

    def test_links(self) -> None:
        with h5py.File("a.h5", "w") as file:
            file["fields/bed"] = VALUES[:, ::-1]
            file["bed"] = file["fields/bed"]
            file["soft/bed"] = h5py.SoftLink("/bed")
            file["y"] = [3, 2, 1]
            file["y"].make_scale()
            file["bed"].dims[1].attach_scale(file["y"])
        self.reads("a.h5", VALUES)
        self.reads("a.h5", VALUES, name="any")
        with h5py.File("link.h5", "w") as file:
            file.update({"bed": h5py.ExternalLink("a.h5", "bed"), "other": VALUES * 0})
        self.reads("link.h5", VALUES)
        os.remove("a.h5")
        self.refuses("link.h5", '"bed"', "missing")

    def test_virtual_datasets(self) -> None:
        def write_source(i: int, values: Any, name: str = "v") -> None:
            with h5py.File(f"run/{i}.h5", "w") as file:
                file[name] = values

        os.mkdir("run")
        layout = h5py.VirtualLayout(VALUES.shape, "f8")
        for i in range(2):
            write_source(i, VALUES[i])
            layout[i] = h5py.VirtualSource(f"{i}.h5", "v", (3, 4))
        outer = h5py.VirtualLayout(VALUES.shape, "f8")
        outer[...] = h5py.VirtualSource(".", "bed", VALUES.shape)
        with h5py.File("run/a.h5", "w") as file:
            file.create_virtual_dataset("bed", layout)
            file.create_virtual_dataset("marked", layout, np.nan)
            file.create_virtual_dataset("outer", outer)
        self.reads("run/a.h5", VALUES)
        self.reads("run/a.h5", VALUES, dataset="outer")
        with h5py.File("run/1.h5", "a"):
            if (answer := self.ask("run/a.h5", VALUES.shape)[0]) == "ok":
                np.testing.assert_array_equal(np.load("out.npy"), VALUES)
            else:
                self.assertIn("locked", answer)
        write_source(1, VALUES[1, :2])
        self.refuses("run/a.h5", "1.h5", "too small")
        write_source(1, VALUES[1], "renamed")
        self.refuses("run/a.h5", '"v" of "1.h5"', "missing")
        os.remove("run/1.h5")
        self.refuses("run/a.h5", "1.h5", "missing")
        self.refuses("run/a.h5", "1.h5", "missing", dataset="outer")
        self.reads("run/a.h5", VALUES[0], at=[0, 0])
        self.reads("run/a.h5", VALUES * [[[1]], [[np.nan]]], "1.h5.*missing", dataset="marked")

    def test_a_virtual_dataset_that_grows(self) -> None:
        with h5py.File("source.h5", "w") as file:
            file.create_dataset("v", data=VALUES[0], maxshape=(None, 4))
        layout = h5py.VirtualLayout((3, 4), "f8", maxshape=(None, 4))
        source = h5py.VirtualSource("source.h5", "v", (3, 4), maxshape=(None, 4))
        layout[: h5py.h5s.UNLIMITED] = source[: h5py.h5s.UNLIMITED]
        with h5py.File("a.h5", "w") as file:
            file.create_virtual_dataset("bed", layout)
        self.reads("a.h5", VALUES[0])

    def test_external_storage(self) -> None:
        with h5py.File("a.h5", "w") as file:
            file.create_dataset("bed", data=VALUES, external=[("0", 8, 96), ("1", 0, 999)])
        self.reads("a.h5", VALUES)
        os.truncate("1", 95)
        self.refuses("a.h5", '"1"', "truncated")
        os.remove("0")
        self.refuses("a.h5", '"0"', "missing")

    def test_unwritten_chunks(self) -> None:
        settings: list[dict[str, Any]] = [{}, {"fillvalue": -9}, {"fill_time": "never"}]
        for setting in settings:
            with h5py.File("a.h5", "w") as file:
                file.create_dataset("bed", (2, 3, 4), "f4", chunks=(1, 3, 4), **setting)[0] = 7
                expected = file["bed"][:]
            self.reads("a.h5", expected)

    def test_matlab(self) -> None:
        with h5py.File("a.mat", "w", userblock_size=512) as file:
            file.update({"A": VALUES, "#refs#/a": VALUES * 0, "title": VALUES.astype("u2")})
            file["A"].attrs["MATLAB_class"] = np.bytes_("double")
            file["title"].attrs["MATLAB_class"] = np.bytes_("char")
        with open("a.mat", "r+b") as stream:
            stream.write(b"MATLAB 7.3 MAT-file")
        self.reads("a.mat", VALUES)


class Netcdf(Reading):
    @needs_netcdf
    def test_classic_files_whole_and_truncated(self) -> None:
        forms: list[Any] = CLASSIC
        for form, records, others in itertools.product(forms, (2, None), (0, 1)):
            with self.subTest(form=form, records=records, others=others):
                with netCDF4.Dataset("a.nc", "w", format=form) as file:
                    file.title = "odd"
                    for name, size in ("z", records), ("y", 3), ("x", 3):
                        file.createDimension(name, size)
                    if others:
                        file.createVariable("other", "i1", ("z",))[:] = [1, 2]
                    file.createVariable("bed", "i2", ("z", "y", "x"))[:] = VALUES[..., :3] + 1
                self.reads("a.nc", VALUES[..., :3] + 1)
                last = np.array(VALUES[1, 2, :3] + 1, ">i2").tobytes()
                end = Path("a.nc").read_bytes().rindex(last) + len(last)
                os.truncate("a.nc", end)
                self.reads("a.nc", VALUES[..., :3] + 1)
                for size in range(end - 1, 3, -7):
                    os.truncate("a.nc", size)
                    self.refuses("a.nc", "truncated", shape=(2, 3, 3))

    @needs_netcdf
    def test_absurd_classic_headers(self) -> None:
        write_variable("a.nc", VALUES, "NETCDF3_CLASSIC", units="m")
        sound = Path("a.nc").read_bytes()
        # Any bytes will do in some texts, in the tag of the empty list of global attributes, and
        # in the variable's size, which its shape also gives.
        end = len(sound) - VALUES.nbytes
        harmless = {sound.index(text) for text in (b"z\0", b"y\0", b"x\0", b"m\0", b"units")}
        harmless |= {sound.index(b"units") + 4, sound.index(b"x\0") + 8, end - 8}
        for at in range(8, end, 4):
            with self.subTest(at=at):
                Path("a.nc").write_bytes(sound[:at] + b"\x7f\xff\xff\xf0" + sound[at + 4 :])
                if at in harmless:
                    self.reads("a.nc", VALUES)
                else:
                    self.refuses("a.nc", "damaged")

    def test_old_gmt_grids_are_named(self) -> None:
        pairs = {"x_range": [0, 8], "y_range": [0, 3], "spacing": [2, 1], "dimension": [4, 3]}
        grid = xr.Dataset({name: ("side", pair) for name, pair in pairs.items()})
        grid["z"] = ("xysize", VALUES[0, ::-1].ravel(), {"node_offset": 1})
        grid.to_netcdf("a.grd")
        line = self.refuses("a.grd", "old GMT or GEBCO", shape=(3, 4)).split("`")[1]
        subprocess.run(line.replace("python3", shlex.quote(sys.executable)), shell=True, check=True)
        self.reads("a.grd.nc", VALUES[0], interpolate=True, length=[8, 3])

    def test_groups_and_enumerations(self) -> None:
        with netCDF4.Dataset("a.nc", "w") as file:
            file.createDimension("y", 3)
            file.createVariable("y", "f4", "y")[:] = [3, 2, 1]
            group = file.createGroup("a/b")
            group.createDimension("x", 4)
            group.createVariable("v", ">f4", ("y", "x"), endian="big")[:] = VALUES[0]
        self.reads("a.nc", VALUES[0, ::-1])
        self.reads("a.nc", VALUES[0, ::-1], dataset="/a/b/v")
        with netCDF4.Dataset("a.nc", "a") as file:
            rock = file.createEnumType("u1", "rock", {"soft": 0, "hard": 1})
            file["a/b"].createVariable("bed", rock, ("y", "x"), fill_value=0)[:] = np.ones((3, 4))
        self.reads("a.nc", np.ones((3, 4)))

    def test_records_that_were_not_written(self) -> None:
        for order in ("z", "y", "x"), ("y", "z", "x"):
            with netCDF4.Dataset("a.nc", "w") as file:
                for name, size in ("z", None), ("y", 3), ("x", 4):
                    file.createDimension(name, size)
                file.createVariable("z", "f8", "z")[:] = [0, 1]
                first = (slice(None),) * order.index("z") + (0,)
                file.createVariable("bed", "f8", order)[first] = VALUES[0]
            self.reads("a.nc", VALUES * [[[1]], [[np.nan]]])

    def test_a_dataset_that_h5py_has_added(self) -> None:
        xr.DataArray(VALUES, {"y": [3, 2, 1]}, ("z", "y", "x")).to_netcdf("a.nc")
        with h5py.File("a.nc", "a") as file:
            file["bed"] = VALUES
        self.reads("a.nc", VALUES)

    @needs_netcdf
    def test_a_path_is_never_a_url(self) -> None:
        write_variable("a.nc", VALUES * 0, "NETCDF3_CLASSIC")
        os.mkdir("file:")
        for path in "file:///a.nc", "[log]file:a#mode=zarr", "c:\\a.nc", " a.nc ":
            write_variable("b.nc", VALUES, "NETCDF3_CLASSIC")
            os.rename("b.nc", path)
            self.reads(path, VALUES)


if __name__ == "__main__":
    unittest.main()
