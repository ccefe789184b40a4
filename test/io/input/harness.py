"""What the tests of input share: a temporary folder, and the tool that the first argument names."""

import os
import subprocess
import sys
import tempfile
import unittest
from typing import Any

import netCDF4
import numpy as np

TOOL = os.path.abspath(sys.argv.pop(1))
VALUES: Any = np.arange(24.0).reshape(2, 3, 4) ** 2 % 127
HAS_NETCDF = "SURI_LACKS_NETCDF" not in os.environ
needs_netcdf = unittest.skipUnless(HAS_NETCDF, "this build lacks libnetcdf")
CLASSIC = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]


def write_variable(path: str, stored: Any, form: Any = "NETCDF4", **attributes: Any) -> None:
    """A variable "bed" with exactly these numbers, and attributes of exactly these types."""
    with netCDF4.Dataset(path, "w", format=form) as file:
        names = "zyx"[-stored.ndim :]
        axes = [file.createDimension(a, n) for a, n in zip(names, stored.shape, strict=True)]
        fill = attributes.pop("_FillValue", None)
        variable = file.createVariable("bed", stored.dtype, axes, fill_value=fill)
        variable.set_auto_maskandscale(False)
        variable[:] = stored
        variable.setncatts(attributes)


class Reading(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)
        self.tool: Any = subprocess.Popen(
            [TOOL], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, errors="replace"
        )

    def tearDown(self) -> None:
        self.assertEqual(self.tool.communicate(timeout=60)[0], "")
        self.assertEqual(self.tool.returncode, 0)

    def ask(self, path: str, shape: Any, **options: Any) -> tuple[str, str]:
        """The answer and the warnings. `shape` is [z, y, x], but the options put x first."""
        words = [path]
        for key, value in ({"cells": shape[::-1]} | options).items():
            words.append(f"{key}={','.join(map(str, np.atleast_1d(value)))}")
        print("\t".join(words), file=self.tool.stdin, flush=True)
        warnings = ""
        while (line := self.tool.stdout.readline()).startswith("suri: "):
            warnings += line
        return line.strip(), warnings

    def reads(self, path: str, expected: Any, warns: str = "", atol: float = 0, **options: Any) -> None:
        answer, warnings = self.ask(path, expected.shape, **options)
        self.assertEqual(answer, "ok")
        self.assertRegex(warnings, warns or r"\A\Z")
        self.assertNotIn("traps", warnings)
        np.testing.assert_allclose(np.load("out.npy"), np.asarray(expected, float), rtol=0, atol=atol, strict=True)

    def refuses(self, path: str, *phrases: str, shape: Any = (2, 3, 4), **options: Any) -> str:
        answer, _ = self.ask(path, shape, **options)
        for phrase in (f'cannot read "{path}"', *phrases):
            self.assertIn(phrase, answer)
        return answer
