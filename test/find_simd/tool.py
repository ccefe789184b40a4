"""Runs the suri-simd that the variable SURI_SIMD names."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

TOOL = os.environ["SURI_SIMD"]
ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Result:
    status: int
    output: str
    errors: str

    @property
    def report(self):
        return json.loads(self.output.splitlines()[-1])

    @property
    def functions(self):
        return {function["function"]: function for function in self.report["functions"]}


def run(*words, folder=None):
    done = subprocess.run([TOOL, *words], cwd=folder, capture_output=True, text=True, errors="replace")
    return Result(done.returncode, done.stdout, done.stderr)


def write(folder, files):
    for name, text in files.items():
        path = Path(folder) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())


def analyse(files, *words):
    """Writes the files, a dictionary of names and texts, and analyses those that are sources."""
    with tempfile.TemporaryDirectory() as folder:
        write(folder, files)
        return run("--json", *(name for name in files if not name.endswith((".h", ".mod"))), *words, folder=folder)


def advice_of(function):
    return [advice["kind"] for advice in function["loops"][0]["advice"]]
