"""suri_find_simd, in a project that gets the tool as an installed Suri gives it."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from tool import ROOT, TOOL, advice_of, write

START = f"""cmake_minimum_required(VERSION 3.25)
project(user {{languages}})
add_executable(suri::suri-simd IMPORTED GLOBAL)
set_target_properties(suri::suri-simd PROPERTIES IMPORTED_LOCATION "{TOOL}")
include("{ROOT}/cmake/SuriFindSimd.cmake")
"""

MIXED = {
    "CMakeLists.txt": START.format(languages="C CXX")
    + """add_subdirectory(physics)
        add_executable(app main.cpp)
        suri_find_simd(app JSON ARGUMENTS 3 "two words")
        target_link_libraries(app PRIVATE $<$<CONFIG:Debug>:unwanted> $<$<CONFIG:Release>:physics>)
        target_compile_options(app PRIVATE -Wall -Werror $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)""",
    "main.cpp": """#include <cstdlib>
        #include <string>
        extern "C" void sweep();
        int main(int, char** words) {
            for (int n = atoi(words[1]); n--;) sweep();
            return words[2] != std::string(TEXT); }""",
    "physics/CMakeLists.txt": """add_library(walls SHARED walls.c)
        target_link_libraries(walls PRIVATE m)
        add_library(unwanted STATIC unwanted.c)
        add_library(sweep OBJECT sweep.c)
        add_library(physics STATIC $<TARGET_OBJECTS:sweep> unused.c)
        target_link_libraries(physics PRIVATE walls)
        target_compile_definitions(physics PUBLIC "TEXT=\\"two words\\"")""",
    "physics/sweep.c": "double u[100]; void walls(double*);\n"
    "void sweep(void) { for (int i = 0; i < 100; ++i) u[i] += 1; walls(u); }",
    "physics/walls.c": "#include <math.h>\n"
    "void walls(double* u) { for (int i = 1; i < 100; ++i) u[i] = cos(u[i - 1]); }",
    "physics/unwanted.c": "void sweep(void) {}",
    "physics/unused.c": "void missing(void); void unused(void) { missing(); }",
}

FORTRAN = {
    "CMakeLists.txt": START.format(languages="Fortran CXX")
    + """add_executable(app main.F90 physics.f90)
        target_compile_definitions(app PRIVATE STEPS=3)
        suri_find_simd(app JSON)""",
    "main.F90": "use physics\ndo n = 1, STEPS\ncall sweep()\nend do\nprint *, u(3)\nend",
    "physics.f90": "module physics\nreal :: u(100) = 0\ncontains\nsubroutine sweep()\nu = u + 1\nend\nend",
}


def cmake(*words):
    command = [os.environ.get("CMAKE_COMMAND", "cmake"), *words]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


class Targets(unittest.TestCase):
    def configure(self, files, generator="Ninja"):
        scratch = tempfile.TemporaryDirectory(prefix="a project ")
        self.addCleanup(scratch.cleanup)
        self.source, self.build = Path(scratch.name), Path(scratch.name) / "build"
        write(self.source, files)
        return cmake("-S", self.source, "-B", self.build, "-G", generator, "-DCMAKE_BUILD_TYPE=Release")

    def analyse(self):
        built = cmake("--build", self.build, "--target", "app_find_simd")
        if "the package flang-" in built.stdout:
            self.skipTest("there is no flang")
        self.assertEqual(built.returncode, 0, built.stdout)
        (line,) = (line for line in built.stdout.splitlines() if line.startswith('{"functions"'))
        return {function["function"]: function for function in json.loads(line)["functions"]}

    def test_libraries_of_the_project_are_analysed(self):
        for generator in ("Ninja", "Unix Makefiles"):
            with self.subTest(generator):
                self.assertEqual(self.configure(MIXED, generator).returncode, 0)
                functions = self.analyse()
                self.assertEqual(
                    (functions["sweep"]["operations"], advice_of(functions["sweep"])), (300, ["vectorised"])
                )
                self.assertEqual(
                    (functions["walls"]["operations"], advice_of(functions["walls"])), (297, ["recurrence"])
                )
                self.assertEqual(subprocess.run([self.build / "app", "1", "two words"]).returncode, 0)
                write(self.source, {"physics/sweep.c": MIXED["physics/sweep.c"].replace("< 100", "< 80")})
                self.assertEqual(self.analyse()["sweep"]["operations"], 240)

    @unittest.skipUnless(shutil.which("gfortran"), "there is no gfortran")
    def test_fortran(self):
        for generator in ("Ninja", "Unix Makefiles"):
            with self.subTest(generator):
                self.assertEqual(self.configure(FORTRAN, generator).returncode, 0)
                sweep = self.analyse()["sweep"]
                self.assertEqual(
                    (sweep["operations"], sweep["unit_stride"], advice_of(sweep)), (300, 1, ["vectorised"])
                )

    def test_refusals(self):
        start = START.format(languages="NONE")
        for lines, phrase in [
            (start + "suri_find_simd(app)", "there is no target app"),
            (start + "add_library(app INTERFACE)\nsuri_find_simd(app)", "give an executable"),
            (start + "add_executable(app)\nsuri_find_simd(app 100)", "arguments go after ARGUMENTS"),
            (start.replace("suri::suri-simd", "other") + "add_executable(app)\nsuri_find_simd(app)", "llvm-19-dev"),
        ]:
            with self.subTest(phrase):
                self.assertIn(phrase, " ".join(self.configure({"CMakeLists.txt": lines}).stdout.split()))
