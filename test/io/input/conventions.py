"""conventions.py TOOL: what attributes, names and coordinates mean, against xarray and netCDF4."""

import itertools
import unittest
from collections.abc import Iterator
from typing import Any

import h5py
import netCDF4
import numpy as np
import xarray as xr
from harness import HAS_NETCDF, VALUES, Reading, write_variable

SQUARE: Any = VALUES[0, :, :3]


def saved(data: Any, **options: Any) -> Iterator[str]:
    """The data in each kind of NetCDF file. A soft link makes Suri use HDF5, and not libnetcdf."""
    data = data.to_dataset(name="v") if isinstance(data, xr.DataArray) else data
    data.to_netcdf("classic.nc", format="NETCDF3_64BIT", **options)
    data.to_netcdf("netcdf4.nc", engine="netcdf4", **options)
    data.to_netcdf("linked.nc", engine="h5netcdf", **options)
    with h5py.File("linked.nc", "a") as file:
        file["link"] = h5py.SoftLink("/")
    if HAS_NETCDF:
        yield "classic.nc"
    yield from ("netcdf4.nc", "linked.nc")


def on_axes(values: Any, **axes: Any) -> Any:
    """Each axis is its coordinates, those and their attributes, or None."""
    coordinates = {
        name: (name, *given) if isinstance(given, tuple) else given for name, given in axes.items() if given is not None
    }
    return xr.DataArray(values, coordinates, list(axes))


class Values(Reading):
    def test_packing(self) -> None:
        holed = np.where(VALUES == 4, np.nan, VALUES / 4 + 1000)
        data = on_axes(holed[None], time=[0], z=[1, 2], lat=[10, 20, 30], lon=[0, 1, 2, 3])
        turned = data.transpose("lon", "time", "z", "lat").sortby("lat", ascending=False)
        packed = {"dtype": "int16", "scale_factor": 0.25, "add_offset": 1000, "_FillValue": -99}
        for form, encoding in itertools.product([data, turned], [{"dtype": "float32"}, packed]):
            for path in saved(form, encoding={"v": encoding}):
                self.reads(path, holed)

    def test_masks_as_netcdf4_has_them(self) -> None:
        fills = netCDF4.default_fillvals
        cases: list[tuple[str, Any, dict[str, Any]]] = [
            *((kind, fills[kind], {}) for kind in ("f4", "f8", "i2", "u2", "i4", "u4", "i8", "u8")),
            ("i2", fills["i2"], {"missing_value": np.array([9, *range(200, 220)], "i2")}),
            ("i2", fills["i2"], {"_FillValue": 9}),
            ("i1", -3, {"_Unsigned": "true", "_FillValue": -4}),
            ("i1", -3, {"_Unsigned": "true", "_FillValue": -3}),
            ("i1", -3, {"_Unsigned": "true", "valid_range": np.array([1, -3], "i1")}),
            ("f4", 4, {"valid_range": np.array([1, 100], "f4")}),
            ("f8", np.nan, {"valid_min": 9.0}),
            ("i4", 4, {"valid_max": np.int32(16)}),
            ("i2", 4, {"valid_range": np.array([1, 64], "i2"), "scale_factor": 0.5}),
            ("i2", 4, {"valid_max": np.int16(64), "scale_factor": -2.0, "add_offset": 7.0}),
        ]
        for kind, odd, attributes in cases:
            with self.subTest(kind=kind, attributes=attributes):
                stored = VALUES.astype(kind)
                stored[0, 1, 2] = odd
                write_variable("a.nc", stored, **attributes)
                with netCDF4.Dataset("a.nc") as file:
                    expected = np.ma.filled(file["bed"][:].astype(float), np.nan)
                self.reads("a.nc", expected)
                with h5py.File("a.nc", "a") as plain:
                    plain["link"] = h5py.SoftLink("/")
                self.reads("a.nc", expected)

    def test_bytes_have_no_default_fill(self) -> None:
        write_variable("a.nc", np.array([0, 255], "u1"))
        self.reads("a.nc", np.array([0, 255]))
        write_variable("a.nc", np.array([0, 255], "u1"), _Unsigned="false")
        self.reads("a.nc", np.array([0, -1]))

    def test_markers_of_another_precision(self) -> None:
        for stored, marker in (
            (np.float32(-9999.9), -9999.9),
            (np.float32(1e20), 1e20),
            (np.float16(-999.9), -999.9),
            (np.float64(1e20), np.float32(1e20)),
            (np.float64(np.float32(1e20)), 1e20),
            (np.float32(-99.9), "-99.9"),
            (np.int16(-999), -999.0),
        ):
            with h5py.File("a.h5", "w") as file:
                file["bed"] = np.array([stored, 0, 1], stored.dtype)
                file["bed"].attrs.update({"missing_value": marker, "_FillValue": 1e-300})
            self.reads("a.h5", np.array([np.nan, 0, 1]))

    def test_valid_ranges_of_other_types(self) -> None:
        write_variable("a.nc", np.array([0.1, 0.2], "f4"), valid_max=0.1)
        self.reads("a.nc", np.array([np.float32(0.1), np.nan]))
        packing = {"scale_factor": 0.5, "add_offset": 200.0}
        stored = np.array([-3, -1, 21, 22], "i2")
        write_variable("a.nc", stored, valid_range=np.array([199.5, 210.5], "f4"), **packing)
        self.reads("a.nc", np.array([np.nan, 199.5, 210.5, np.nan]))
        write_variable("a.nc", stored, valid_range=[199.0, 210.0], **packing)
        self.reads("a.nc", np.array([np.nan, 199.5, np.nan, np.nan]), "unpacked units")
        write_variable("a.nc", stored, scale_factor=[1.0, 2.0])
        self.refuses("a.nc", "scale_factor", shape=(4,))

    def test_a_range_in_doubt_masks_only_what_both_readings_do(self) -> None:
        for values, bounds, offset, expected in (
            ([1.5, 20, 80, 101], [0, 100], 0, [1.5, 20, 80, np.nan]),
            ([250, 280, 300], [0.0, 1000.0], 273.15, [250, 280, 300]),
            ([-1, 200, 301], [0, 30000], 0, [np.nan, 200, 301]),
        ):
            stored = np.round((np.array(values) - offset) * 100).astype("i2")
            write_variable("a.nc", stored, valid_range=bounds, scale_factor=0.01, add_offset=offset)
            self.reads("a.nc", np.array(expected), "packed or unpacked", 1e-9)

    def test_a_range_that_masks_everything(self) -> None:
        write_variable("a.nc", np.array([5.0, 1, 6]), valid_max=2.0, _FillValue=1.0)
        self.reads("a.nc", np.full(3, np.nan), "every value.*outside its valid range")

    def test_integers_that_were_not_filled_have_no_default_fill(self) -> None:
        stored = np.array([0, 65535, 7], "u2")
        write_variable("a.nc", stored, _FillValue=False)
        xr.DataArray(stored, name="bed").to_netcdf("b.nc", engine="h5netcdf")
        for path in "a.nc", "b.nc":
            self.reads(path, stored)
            with h5py.File(path, "a") as file:
                file["link"] = h5py.SoftLink("/")
            self.reads(path, stored)


class Choice(Reading):
    def test_what_describes_data_is_not_data(self) -> None:
        other = (("y", "x"), VALUES[1])
        for key, text in (
            ("coordinates", "a" * 300 + " other"),
            ("cell_measures", "area: other"),
            ("ancillary_variables", "other"),
            ("bounds", "other"),
            ("formula_terms", "a: v orog: other"),
            ("grid_mapping", "other: x y"),
        ):
            data = xr.Dataset({"v": (("y", "x"), VALUES[0], {key: text}), "other": other})
            for path in saved(data):
                self.reads(path, VALUES[0])
                self.reads(path, VALUES[1], name="other")
        for data in (
            xr.Dataset({"v": (("time", "y", "x"), VALUES)}, {"other": other}),
            xr.Dataset({"v": (("time", "y", "x"), VALUES), "lat": other}),
            xr.Dataset({"v": (("time", "y", "x"), VALUES), "lon_rho": other}),
            xr.Dataset({"v": (("time", "y", "x"), VALUES), "a": (*other, {"units": "degreeN"})}),
        ):
            for path in saved(data):
                self.refuses(path, '"v"', "time", "only if .dataset names it", shape=(3, 4))
        for path in saved(xr.Dataset({"v": (("y", "x"), VALUES[0])}, {"x": other, "y": other})):
            self.reads(path, VALUES[0])
        for path in saved(xr.Dataset(coords={"other": other})):
            self.refuses(path, "no data variable", '"other"', shape=(3, 4))

    def test_a_coordinate_with_an_axis_is_not_data(self) -> None:
        x = ("nx", [1, 2, 3, 4], {"axis": "X"})
        for path in saved(xr.Dataset({"x": x, "u": (("time", "nx"), VALUES[0])})):
            self.refuses(path, "time axis", 'names it: "x"', shape=(4,))
            self.reads(path, VALUES[0, 1], at=["time", 1])

    def test_a_choice_among_variables_that_need_picks_is_told(self) -> None:
        plane = (("y", "x"), VALUES[0])
        for attributes, warning in (
            ({}, 'dataset "mask".*with .at so would "v"'),
            ({"ancillary_variables": "mask"}, 'ancillary dataset "mask"'),
        ):
            data = xr.Dataset({"mask": plane, "v": (("time", "y", "x"), VALUES, attributes)})
            for path in saved(data):
                self.reads(path, VALUES[0], warning)
                self.reads(path, VALUES[0], name="mask")
                self.reads(path, VALUES[1], at=["time", 1])

    def test_time_is_not_space(self) -> None:
        times: list[dict[str, Any]] = [
            {"time": None},
            *({name: None} for name in ("valid_time", "TSTEP", "timesteps", "step", "days")),
            *({name: None} for name in ("ntimes", "record", "numRecords")),
            {"n": ([0, 1], {"units": "days since 1950-01-01"})},
            {"n": ([0, 1], {"axis": "T"})},
            {"n": ([0, 1], {"standard_name": "time"})},
        ]
        for time in times:
            (name,) = time
            for path in saved(on_axes(VALUES, **time, y=None, x=None)):
                self.refuses(path, "time axis", f'.at = {{{{"{name}", 0}}}}')
                self.reads(path, VALUES[1], at=[name, 1])
                self.reads(path, VALUES[0], at=["time", -2])
                self.reads(path, VALUES, axes=["x", "y", name])

    def test_picks(self) -> None:
        for path in saved(on_axes(VALUES, member=None, lat=[3, 2, 1], lon=None)):
            self.reads(path, VALUES[1, 0], at=["member", 1, "lat", 0])
            self.reads(path, VALUES[:, ::-1, 3], at=[2, 3], axes=["lat", "member"])
            self.refuses(path, '.at = {{"member", 0}}', shape=(3, 4))
            self.refuses(path, "2 indices", "asks for 2", shape=(3, 4), at=["member", 2])
            self.refuses(path, 'no single dimension "time"', "member: 2", at=["time", 0])
            self.refuses(path, "no single dimension 3", at=[3, 0])
            self.refuses(path, "twice", at=[0, 0, "member", 1])
            self.refuses(path, "twice", axes=["lon", "lon", "lat"])
            self.refuses(path, "3 axes", axes=["lon", "lat"])


class Axes(Reading):
    def test_what_marks_x(self) -> None:
        marks: list[dict[str, Any]] = [
            {"a": ([1, 2, 3], {"axis": "X"})},
            {"easting": ([1, 2, 3], {"units": "minutes"})},
            {"a": ([1, 2, 3], {"units": "degrees_east"})},
            {"a": ([1, 2, 3], {"standard_name": "grid_longitude", "units": "degrees"})},
            {"y": ([1, 2, 3], {"standard_name": "projection_x_coordinate"})},
            *({name: None} for name in ("X", "easting", "west_east_stag", "xi_rho", "col")),
        ]
        for mark in marks:
            for path in saved(on_axes(SQUARE.T, **mark, b=None)):
                self.reads(path, SQUARE)
        with h5py.File("a.h5", "w") as file:
            file["bed"] = SQUARE.T
            file["bed"].dims[0].label = "x"
        self.reads("a.h5", SQUARE)

    def test_unclear_squares(self) -> None:
        for first, second in ("a", "b"), ("i", "j"), ("x", "lon"):
            usual = f'.axes = {{"{second}", "{first}"}}'
            for path in saved(xr.DataArray(SQUARE, dims=(first, second))):
                self.refuses(path, f'"{first}" and "{second}"', usual, "[y, x]", shape=(3, 3))
                self.reads(path, SQUARE.T, axes=[first, second])
        for names in ("dim_0", "dim_1"), ("j", "i"), ("depth", "offset"), ("z", "x"):
            for path in saved(xr.DataArray(SQUARE, dims=names)):
                self.reads(path, SQUARE)
        for path in saved(xr.DataArray(VALUES[0], dims=("a", "b"))):
            self.reads(path, VALUES[0])

    def test_squares_with_clear_names(self) -> None:
        pairs = "iy,ix ygrid,xgrid gridy,gridx yFace,xCell iz,ix y_step,x_step"
        for pair in f"{pairs} jj,ii JMAX,IMAX nj_u,ni_u j_g,i".split():
            for path in saved(xr.DataArray(SQUARE, dims=pair.split(","))):
                self.reads(path, SQUARE)
        for pair in pairs.split():
            for path in saved(xr.DataArray(SQUARE, dims=pair.split(",")).T):
                self.reads(path, SQUARE)
        cube = VALUES[:, :2, :2]
        for names in "eta,nlat,nlon", "s_rho,eta_rho,xi_rho", "kk,jj,ii":
            for path in saved(xr.DataArray(cube, dims=names.split(","))):
                self.reads(path, cube)

    def test_a_dimension_that_is_used_twice_has_no_direction(self) -> None:
        with netCDF4.Dataset("a.nc", "w") as file:
            file.createDimension("nx", 3)
            file.createVariable("bed", "f8", ("nx", "nx"))[:] = SQUARE
        self.reads("a.nc", SQUARE)
        for labels, expected in (("", ""), SQUARE), ("yx", SQUARE), ("xy", SQUARE.T):
            with h5py.File("a.h5", "w") as plain:
                plain.update({"bed": SQUARE, "x": [0, 1, 2]})
                plain["x"].make_scale()
                plain["x"].attrs["axis"] = "X"
                for dimension, label in zip(plain["bed"].dims, labels, strict=True):
                    dimension.attach_scale(plain["x"])
                    dimension.label = label
            self.reads("a.h5", expected)

    def test_vertical_sections(self) -> None:
        section = on_axes(VALUES[0], depth=[1, 2, 3], lat=[1, 2, 3, 4])
        for path in saved(section):
            self.reads(path, VALUES[0])
            self.reads(path, VALUES[0], interpolate=True, origin=[0.5, 0.5], length=[4, 3])
            self.reads(path, VALUES[0].T, r"read as \[x, y\]")
        for path in saved(section[:, :3]):
            self.reads(path, SQUARE, r"read as \[y, x\]")

    def test_no_error_says_that_a_shape_differs_from_itself(self) -> None:
        for path in saved(on_axes(VALUES[0], x=None, y=None)):
            self.refuses(path, '"x" runs along x and has length 3', "length 4", shape=(3, 4))
            self.refuses(path, ".at leaves (y: 4,)", shape=(3, 4), at=[0, 0])
        plane = (("time", "x"), VALUES[0])
        for path in saved(xr.Dataset({"a": plane, "b": plane})):
            self.refuses(path, "time axis", shape=(3, 4))

    def test_auxiliary_coordinates_do_not_overrule_names(self) -> None:
        for name, values in itertools.product(("bottom_depth", "time", "lat"), ([4, 3, 2, 1], [1, 3, 4, 2])):
            for path in saved(xr.DataArray(VALUES[0], {name: ("x", values)}, ("z", "x"))):
                self.reads(path, VALUES[0])
        for path in saved(xr.DataArray(VALUES[0], {"pressure": ("z", [9, 5, 7])}, ("z", "x"))):
            self.reads(path, VALUES[0])
        for path in saved(xr.DataArray(VALUES[0], {"pressure": ("z", [9, 7, 5])}, ("z", "x"))):
            self.reads(path, VALUES[0, ::-1], 'reversed along y.*"pressure"')

    def test_a_guess_gives_way(self) -> None:
        for path in saved(xr.DataArray(VALUES[0], dims=("northing", "easting"))):
            self.reads(path, VALUES[0].T, "names suggest", x_first=True)
        cube = VALUES[:, :2, :2]
        for path in saved(xr.DataArray(cube, dims=("eta", "lat", "lon"))):
            self.reads(path, cube)

    def test_coordinates_ascend(self) -> None:
        depth = ([50, 5], {"positive": "down"})
        data = on_axes(VALUES.T, x=[1, 9, 3, 2], y=[5, 5, 1], k=depth)
        for path in saved(data):
            self.reads(path, VALUES[::-1, ::-1, [0, 3, 2, 1]], '"x" are not in order')
        packed = {"y": {"dtype": "i2", "scale_factor": -1.0, "_FillValue": 99}}
        for path in saved(on_axes(VALUES[0], y=[1.0, 2, 3], x=None), encoding=packed):
            self.reads(path, VALUES[0])
        labelled = xr.DataArray(SQUARE, {"lat": ("y", ["c", "b", "a"])}, ("y", "x"))
        for path in saved(labelled):
            self.reads(path, SQUARE)
        auxiliary = xr.DataArray(SQUARE.T, {"lat": ("b", [3, 2, 1])}, ("a", "b"))
        for path in saved(auxiliary):
            self.reads(path, SQUARE[::-1], "reversed")

    def test_longitudes_across_the_seam(self) -> None:
        for lon, order, warning in (
            ([358, 359, 0, 1], [0, 1, 2, 3], ""),
            ([359, 0, 1, 2], [0, 1, 2, 3], ""),
            ([-170, 180, 170, 160], [3, 2, 1, 0], ""),
            ([179, -179], [0, 1], ""),
            ([0, 120, 240, 0], [0, 1, 2, 3], ""),
            ([0, 90, -180, -90], [2, 3, 0, 1], "not in order"),
        ):
            for path in saved(on_axes(np.arange(len(lon)), lon=lon)):
                self.reads(path, np.array(order), warning)
        labels = {"long_name": "longitude", "units": "degrees"}
        for path in saved(on_axes(np.arange(4), x=([358, 359, 0, 1], labels))):
            self.reads(path, np.arange(4))
        for path in saved(on_axes(np.arange(12), lon=np.arange(0, 360, 30))):
            self.reads(path, np.arange(12), "set .interpolate", origin=-180, length=360)


class Interpolation(Reading):
    def test_a_trilinear_function_is_exact(self) -> None:
        def formula(x: Any, y: Any, z: Any) -> Any:
            return (1 + x) * (2 - y[:, None]) * (3 + z[:, None, None])

        x, y, z = np.array([0, 0.1, 3, 0.7, 4]), np.array([9, 2, 1.5, 1]), np.array([-2, 0.0])
        data = on_axes(formula(x, y, z), z=z, y=y, x=x).transpose("y", "x", "z")
        grid: dict[str, Any] = {"origin": [0, 1, -2], "length": [4, 7, 2], "interpolate": True}
        centres = (np.arange(8) + 0.5) / 2, np.arange(7) + 1.5, np.arange(4) / 2 - 1.75
        for path in saved(data):
            self.reads(path, formula(*centres), atol=1e-13, **grid)
            self.reads(path, formula(*centres[:2], np.array([-1])), atol=1e-13, **grid)
            faces = formula(np.arange(9) / 2, *centres[1:])
            self.reads(path, faces, atol=1e-13, on="face_x", cells=[8, 7, 4], **grid)
            inner = faces[1:-1, 1:-1, 1:-1]
            self.reads(path, inner, atol=1e-13, on="face_x", cells=[8, 7, 4], inner=1, **grid)

    def test_many_blocks(self) -> None:
        random = np.random.default_rng(2)
        values, x = random.random((600, 700)), np.cumsum(random.random(700) + 0.1)
        data = on_axes(values[::-1], y=np.arange(600.0)[::-1], x=x).rename("v")
        data.to_netcdf("a.nc", encoding={"v": {"chunksizes": (400, 333)}})
        grid: dict[str, Any] = {"origin": [2, 0], "length": [400, 599], "interpolate": True}
        for ny, nx in (7, 900), (650, 5):
            at_x, at_y = 2 + (np.arange(nx) + 0.5) * 400 / nx, (np.arange(ny) + 0.5) * 599 / ny
            rows = np.array([np.interp(at_x, x, row) for row in values])
            expected = np.array([np.interp(at_y, np.arange(600), line) for line in rows.T]).T
            self.reads("a.nc", expected, atol=1e-10, **grid)

    def test_gaps_spread_no_further_than_they_must(self) -> None:
        x = np.array([100.1, 100.2, 100.3, 100.4], "f4")
        for path in saved(on_axes([1, np.nan, 3, 5], x=x)):
            expected = np.array([1, np.nan, np.nan, np.nan, 3, 4, 5])
            grid = {"on": "face_x", "cells": 6, "origin": 100.1, "length": 0.3}
            self.reads(path, expected, "", 1e-3, interpolate=True, **grid)

    def test_points_outside(self) -> None:
        for path in saved(on_axes([10, 20], x=([1, 2], {"units": "km"}))):
            grid: dict[str, Any] = {"length": 3, "interpolate": True}
            self.refuses(path, 'from 1 to 2 in "km"', "x = 0.5", ".outside", shape=(3,), **grid)
            self.reads(path, np.array([np.nan, 15, np.nan]), outside="nan", **grid)
            self.reads(path, np.array([10, 15, 20]), outside="nearest", **grid)

    def test_longitudes_are_periodic(self) -> None:
        ring = np.arange(0, 360, 30.0)
        for lon, origin, length in (
            (ring, -180, 360),
            (ring[::-1] - 180, 0, 360),
            (np.append(ring, 360), -180, 360),
            (np.append(ring, 0), 700, 100),
            (np.roll(ring, 5), -180, 360),
            (np.array([340, 350, 0, 10.0]), -20, 30),
            (np.array([0, 10, 340, 350.0]), 340, 30),
        ):
            values = np.sin(np.radians(lon % 360) + 1)
            expected = np.interp(origin + (np.arange(50) + 0.5) * length / 50, lon, values, period=360)
            grid: dict[str, Any] = {"origin": origin, "length": length, "interpolate": True}
            for path in saved(on_axes(values, lon=lon)):
                self.reads(path, expected, atol=1e-12, **grid)
        self.refuses(path, "from -20 to 10", shape=(9,), origin=100, interpolate=True)

    def test_depths_become_heights_below_zero(self) -> None:
        for path in saved(on_axes([0, 8], depth=([0, 8], {"positive": "down"}))):
            self.reads(path, np.array([2, 6]), length=8, interpolate=True)
            self.reads(path, np.array([6, 2]), origin=-8, length=8, interpolate=True)

    def test_the_sign_of_depths_follows_the_overlap(self) -> None:
        depth = [-5, 0, 50, 100]
        grid: dict[str, Any] = {"origin": -100, "interpolate": True, "outside": "nearest"}
        for path in saved(on_axes(depth, depth=(depth, {"positive": "down"}))):
            self.reads(path, np.array([75, 25]), length=100, **grid)
            for cells in 2, 11, 110:
                heights = -100 + (np.arange(cells) + 0.5) * 110 / cells
                self.reads(path, np.maximum(-heights, -5), atol=1e-12, length=110, **grid)
            self.refuses(path, "depth or height", shape=(2,), length=200, **grid)

    def test_metres_that_are_labelled_as_degrees_do_not_wrap(self) -> None:
        lon: Any = (500050 + 100 * np.arange(8), {"units": "degrees_east"})
        for path in saved(on_axes(np.arange(8), lon=lon)):
            grid: dict[str, Any] = {"origin": 500000, "length": 1200, "interpolate": True}
            self.refuses(path, "x = 500850", shape=(12,), **grid)
            self.reads(path, np.minimum(np.arange(12), 7), outside="nearest", **grid)

    def test_a_grid_in_other_units(self) -> None:
        for path in saved(on_axes([1, 2, 3], lon=[0, 120, 240])):
            grid: dict[str, Any] = {"length": 50000, "interpolate": True}
            self.assertNotIn(".outside", self.refuses(path, "file's units", shape=(2,), **grid))
            self.reads(path, np.full(2, np.nan), "file's units", outside="nan", **grid)
            self.reads(path, np.full(2, 3), "file's units", outside="nearest", **grid)

    def test_a_single_row_must_lie_in_the_cell(self) -> None:
        row = VALUES[0, :1]
        for path in saved(on_axes(row, lat=[50], lon=[0.5, 1.5, 2.5, 3.5])):
            grid: dict[str, Any] = {"length": [4, 1], "interpolate": True}
            self.reads(path, row, **grid)
            self.reads(path, row, origin=[0, 49.2], **grid)
            self.reads(path, row, origin=[0, -80], at=["lat", 0], **grid)
            grid["origin"] = [0, -80]
            self.refuses(path, "from 50 to 50", "-79.5", shape=(1, 4), **grid)
            self.refuses(path, "from 50 to 50", shape=(1, 4), axes=["lon", "lat"], **grid)
            self.reads(path, row, "no point", outside="nearest", **grid)
            self.reads(path, row * np.nan, "no point", outside="nan", **grid)

    def test_refusals(self) -> None:
        for x, phrase in (
            (None, "no coordinates"),
            ([0, 1, 1], "twice"),
            ([0, np.nan, 1], "index 1"),
        ):
            for path in saved(on_axes([1, 2, 3], x=x)):
                self.refuses(path, phrase, shape=(5,), interpolate=True)
        for path in saved(on_axes(VALUES[0], a=[0, 1, 2], b=[0, 1, 2, 3])):
            self.refuses(path, ".axes", shape=(3, 4), interpolate=True)


if __name__ == "__main__":
    unittest.main()
