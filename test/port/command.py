"""Tests the command suri-port on files as users save them, and on faulty ones."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

COMMAND = Path(__file__).parents[2] / "src/tools/port/suri-port"
PROGRAM = """program heat
  real :: u(40, 40), v(40, 40)
  integer :: i, j
  u = 1
  do j = 2, 39 ! Température
    do i = 2, 39
      v(i, j) = u(i - 1, j) + u(i + 1, j)
    end do
  end do
  print *, 'café', v(2, 2)
end program
"""


class Command(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def port(self, text, *flags, name="heat.f90", output="out"):
        source, content = self.folder / name, text.encode() if isinstance(text, str) else text
        source.parent.mkdir(exist_ok=True)
        source.write_bytes(content)
        command = [sys.executable, COMMAND, "-o", output, f"./{name}", "--", *flags]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(source.read_bytes(), content)
        self.assertNotIn("Traceback", done.stderr)
        return done

    def stages(self):
        return (self.folder / "out/stages.cpp").read_text()

    def assert_fails(self, done, message):
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, message)

    def test_encodings_and_line_ends_change_nothing(self):
        self.assertIn("heat.f90:5: stage", self.port(PROGRAM).stdout)
        clean = self.stages()
        crlf, tabs = PROGRAM.replace("\n", "\r\n"), PROGRAM.replace("  ", "\t")
        for text in (PROGRAM.encode("latin-1"), crlf.encode("utf-8-sig"), tabs.upper().rstrip().encode()):
            for flags in ((), ("-cpp",)):
                self.assertEqual(self.port(text, *flags).returncode, 0)
                self.assertEqual(self.stages(), clean)
                printed = re.search(rb"'caf.*'", text, re.IGNORECASE)[0]
                self.assertIn(printed, (self.folder / "out/sources/heat.f90").read_bytes())

    def test_faults_have_their_file_and_line(self):
        for old, new, line in (
            ("u(i - 1, j) +", "u(i - 1, j +", 7),
            ("u = 1", "u = = 1", 4),
            ("  end do\n  print", "  end if\n  print", 9),
            ("end program\n", "", 1),
            ("  u = 1", "#if 1", 4),
        ):
            self.assert_fails(self.port(PROGRAM.replace(old, new)), f"heat.f90:{line}: ")
        self.assertFalse((self.folder / "out").exists())

    def test_lines_are_those_of_the_file_that_is_included(self):
        (self.folder / "more.h").write_text("\nwhat is this\n")
        for line in ('#include "more.h"', "include 'more.h'"):
            self.assert_fails(self.port(PROGRAM.replace("  u = 1", line), "-cpp"), "more.h:2: ")

    def test_a_source_is_never_overwritten(self):
        self.assert_fails(self.port(PROGRAM, name="sources/heat.f90", output="."), "never written")

    def test_names_and_comments_reach_neither_a_shell_nor_the_stages(self):
        name = 'a"; $(touch hit) *\\.F90'
        done = self.port(PROGRAM.replace("Température", '*/ #error "hit'), name=name)
        self.assertEqual(done.returncode, 0)
        self.assertFalse((self.folder / "hit").exists())
        self.assertEqual(
            set(re.findall(r".*hit.*", self.stages())),
            {
                "/// a_____touch_hit____.F90:4",
                "/// a_____touch_hit____.F90:5",
                '    code_of<AccDefault, heat_0_>("a_____touch_hit____.F90:4"),',
                '    code_of<AccDefault, heat_1_>("a_____touch_hit____.F90:5"),',
            },
        )

    def test_arrays_that_cannot_be_followed_stay_on_the_host(self):
        for line, reason in (
            ("real :: w(9); equivalence (w, v)", "shares its memory"),
            ("namelist /input/ v", "namelist"),
            ("call dfftw_plan_r2r(plan, v)", "keeps its address"),
        ):
            done = self.port(PROGRAM.replace("  u = 1", line))
            self.assertRegex(done.stdout, f"heat.f90:5: stays Fortran: .*{reason}")


if __name__ == "__main__":
    unittest.main()
