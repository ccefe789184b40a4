"""The command: its options and languages, its sampling, and programs that go wrong."""

import os
import resource
import shutil
import signal
import subprocess
import tempfile
import unittest

from tool import TOOL, advice_of, analyse, run, write

SCALE = """#include <stdio.h>
#include <stdlib.h>
double a[1000], b[1000];
void scale(void) {
    for (int i = 0; i < 1000; ++i)
        a[i] = 3 * b[i];
}
"""


def with_main(body, before=""):
    return {"main.c": f"{SCALE}{before}\nint main(int count, char** words) {{ {body} }}\n"}


class Options(unittest.TestCase):
    def test_arguments_flags_and_several_sources(self):
        files = {
            "one dir/main.cpp": 'extern "C" void scale();\n#include <cstdio>\n#include <cstdlib>\n#include "times.h"\n'
            'int main(int, char** w) { for (int n = TIMES * atoi(w[1]); n--;) scale(); printf("%s", w[2]); }',
            'r\u00e9sum\u00e9 "2".c': b"\xef\xbb\xbf// caf\xe9\r\n" + SCALE.replace("\n", "\r\n").encode(),
            "headers/times.h": "#define TIMES TWO",
        }
        result = analyse(files, "-I", "headers", "-DTWO=2", "-std=c++17", "-lm", "--", "3", "--json, no newline")
        self.assertEqual(result.output.splitlines()[0], "--json, no newline")
        (loop,) = result.functions["scale"]["loops"]
        self.assertEqual((loop["file"], loop["line"], loop["operations"]), ('r\u00e9sum\u00e9 "2".c', 6, 6000))
        self.assertIn("for this input only", result.output)
        self.assertIn("docs/kernels.md#packs", result.output)

    def test_what_each_compiler_vectorises(self):
        files = with_main("scale(); chain();", "void chain(void) { for (int i = 1; i < 1000; ++i) a[i] *= a[i - 1]; }")
        cases = [([], True), (["-fno-vectorize"], False)]
        if shutil.which("g++"):
            cases += [(["--compiler", "g++"], True), (["--compiler=g++", "-fno-tree-vectorize"], False)]
            cases += [(["--compiler", "g++", "-flto"], True)]
        for words, is_vectorised in cases:
            with self.subTest(words):
                functions = analyse(files, *words).functions
                self.assertEqual(functions["scale"]["loops"][0]["vectorised"], is_vectorised)
                self.assertEqual(functions["scale"]["saving"] == 0, is_vectorised)
                self.assertFalse(functions["chain"]["loops"][0]["vectorised"])

    def test_remarks_that_do_not_hold_for_the_run(self):
        source = """#include <algorithm>
            #include <cmath>
            double a[1001], b[1001], total;
            void scale() { std::transform(b, b + 1000, a, [](double x) { return 3 * x; }); }
            void filter() { double s = 0; std::transform(b, b + 1000, a, [&](double x) { return s = s * s + x; }); }
            void grow() { std::transform(b, b + 1000, a, [](double x) { return std::exp(x); }); }
            [[gnu::noinline]] void shift(double* to, double* from) {
                for (int i = 0; i < 1000; ++i) to[i] = 3 * from[i];
            }
            void dot() { double s = 0; for (int i = 0; i < 1000; ++i) s += a[i] * b[i]; total = s; }
            int main(int n, char**) { scale(); filter(); grow(); shift(a + n, a); dot(); }"""
        for words in ([], ["--compiler", "g++"]) if shutil.which("g++") else ([],):
            with self.subTest(words):
                functions = analyse({"uses.cpp": source}, *words).functions
                self.assertEqual([name for name in functions if functions[name]["loops"][0]["vectorised"]], ["scale"])
                self.assertEqual(advice_of(functions["dot"]), ["reduction"])
                self.assertGreater(functions["dot"]["saving"], 0)
                self.assertTrue(
                    analyse({"uses.cpp": source}, *words, "-Ofast").functions["dot"]["loops"][0]["vectorised"]
                )

    def test_strict_arithmetic_and_names_from_the_c_library(self):
        source = "double send[9], recv[9]; int main() { send[0] += 1; for (int i = 0; i < 9; ++i) recv[i] *= send[i]; }"
        result = analyse({"halo.c": source}, "-frounding-math")
        self.assertEqual((result.status, result.functions["main"]["operations"]), (0, 10))

    def test_misuse(self):
        for words, phrase in [
            ([], "give at least one source file"),
            (["--jsno"], "there is no option --jsno"),
            (["absent.c"], "there is no source file absent.c"),
            ([__file__], "is not a source in C, C++ or Fortran"),
            (["--compiler"], "--compiler needs a value"),
        ]:
            with self.subTest(words):
                result = run(*words)
                self.assertEqual(result.status, 2)
                self.assertIn(phrase, result.errors)

    def test_fortran_with_a_module_after_its_use(self):
        files = {
            "main.f90": "program main\nuse physics\ncall sweep()\nprint *, sum(u)\nend",
            "physics.f90": "module physics\nreal(8) :: u(50, 50) = 1\ncontains\nsubroutine sweep()\n"
            "do i = 1, 50\ndo j = 2, 50\nu(i, j) = u(i, j - 1) * 0.5d0\nend do\nend do\nend\nend",
        }
        result = analyse(files | {"physics.mod": b"\x1f\x8b from another compiler"})
        if "the package flang-" in result.errors:
            self.skipTest("there is no flang")
        self.assertEqual(result.report["notes"], [])
        sweep = result.functions["sweep"]
        self.assertEqual((sweep["operations"], sweep["unit_stride"], sweep["loops"][0]["line"]), (50 * 49, 1, 6))
        self.assertEqual(advice_of(sweep), ["interchange"])
        self.assertEqual(sweep["loops"][0]["advice"][0]["page"], "docs/fortran.md")
        (total,) = result.functions["main"]["loops"]
        self.assertEqual((total["line"], total["reduction"]), (4, 1))
        if shutil.which("gfortran"):
            steps = "real :: u(99) = 1, old(99)\ndo n = 1, 9\nold = u\ncall grow(u)\nend do\nprint *, old\nend\n"
            steps += (
                "subroutine grow(u)\nreal u(99)\ndo i = 1, 99\nif (u(i) > 1e9) return\nu(i) = 2 * u(i)\nend do\nend"
            )
            grow = analyse({"steps.f90": steps}, "--compiler", "gfortran").functions["grow"]
            self.assertFalse(grow["loops"][0]["vectorised"])


class Trouble(unittest.TestCase):
    def check(self, result, status, phrase, operations):
        self.assertEqual(result.status, status, result.errors)
        self.assertIn(phrase, result.errors)
        self.assertIn(phrase, "".join(result.report["notes"]))
        self.assertEqual(sum(function["operations"] for function in result.report["functions"]), operations)
        if operations:
            self.assertEqual(result.functions["scale"]["unit_stride"], 1)

    def test_compile_error(self):
        result = analyse(with_main("return undeclared;"))
        self.check(result, 1, "cannot compile main.c", 0)
        self.assertIn("undeclared", result.errors)

    def test_link_errors(self):
        self.check(analyse({"scale.c": SCALE}), 1, "does not link", 0)
        self.check(analyse(with_main("") | {"again.c": SCALE}), 1, "does not link", 0)

    def test_missing_compiler(self):
        self.check(analyse(with_main(""), "--compiler", "no-such-compiler"), 1, "cannot run no-such-compiler", 0)

    def test_bad_endings(self):
        deep = "#include <signal.h>\n#include <unistd.h>\n"
        deep += "int deep(int n) { volatile int v[99]; v[0] = deep(n + 1); return v[0]; }"
        for ending, phrase in [
            ("*(volatile int*)8 = 1;", "crashed with signal 11"),
            ("deep(0);", "crashed with signal 11"),
            ("raise(SIGKILL);", "crashed with signal 9"),
            ("_exit(3);", "failed with exit status 3"),
        ]:
            with self.subTest(ending):
                self.check(analyse(with_main(f"scale(); {ending}", deep)), 1, phrase, 1000)

    def test_a_crash_late_in_one_long_loop(self):
        body = "volatile int* p = &count; for (long i = 0;; ++i) { a[0] = b[0] + 1; p[i / 30000000 << 44]; }"
        self.assertAlmostEqual(analyse(with_main(body)).functions["main"]["operations"], 3e7, delta=1e5)

    def test_no_floating_point(self):
        self.check(analyse(with_main('puts("none");')), 0, "no floating-point", 0)

    def test_threads(self):
        work = "#include <pthread.h>\nvoid* work(void* p) { scale(); return p; }"
        body = "pthread_t t; for (int n = 0; n < 2; ++n) { pthread_create(&t, 0, work, 0); pthread_join(t, 0); }"
        self.check(analyse(with_main(body, work)), 0, "uses threads", 2000)

    def test_openmp_gets_one_thread(self):
        files = {"main.c": SCALE.replace("    for", "#pragma omp parallel for\nfor") + "int main() { scale(); }"}
        os.environ.pop("OMP_NUM_THREADS", None)
        result = analyse(files, "-fopenmp")
        if "-lomp" in result.errors:
            self.skipTest("there is no libomp")
        self.assertEqual((result.functions["scale"]["operations"], result.report["notes"]), (1000, []))

    def test_a_child_process_is_left_out(self):
        body = "if (fork() == 0) { scale(); scale(); exit(0); } wait(0); scale();"
        result = analyse(with_main(body, "#include <sys/wait.h>\n#include <unistd.h>"))
        self.assertEqual((result.status, result.functions["scale"]["operations"]), (0, 1000))

    def test_interruption(self):
        with tempfile.TemporaryDirectory() as folder:
            write(folder, with_main('scale(); puts("ready"); fflush(stdout); getchar();'))
            pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
            with subprocess.Popen([TOOL, "main.c"], cwd=folder, env=os.environ | {"TMPDIR": folder}, **pipes) as tool:
                tool.stdout.readline()
                tool.send_signal(signal.SIGTERM)
                self.assertIn(b"1,000 operations", tool.stdout.read())
                self.assertIn(b"interrupted", tool.stderr.read())
            self.assertEqual(os.listdir(folder), ["main.c"])


class Sampling(unittest.TestCase):
    def test_long_runs_are_counted_whole_and_sampled_in_bounded_memory(self):
        source = """#include <stdlib.h>
            double a[2001], b[2001], x = 0.3;
            void shift(double* to, double* from) { for (int i = 1; i <= 2000; ++i) to[i] = from[i - 1] * 0.5 + 1; }
            void endless(void) { double y = x; for (long i = 0; i < 20000000; ++i) y = y * 0.5 + 1; x = y; }
            void sparse(float* big) { for (long i = 0; i < 1 << 26; i += 16) big[i] = big[i] + 1; }
            void late(void) { for (int i = 0; i < 2000; i += 2) a[i] = b[i] + 1; }
            int main(void) {
                for (int step = 0; step < 250000; ++step) shift(a, step < 300 ? a : b);
                endless();
                sparse(calloc(1 << 26, sizeof(float)));
                late();
            }"""
        result = analyse({"long.c": source})
        functions = result.functions
        operations = {name: function["operations"] for name, function in functions.items()}
        self.assertEqual(operations, {"shift": 10**9, "endless": 4 * 10**7, "sparse": 2**22, "late": 1000})
        self.assertLess(result.report["analysed"], 2 * 10**7)
        # The first sample of `shift` sees only a recurrence.
        self.assertGreater(functions["shift"]["unit_stride"], 0.98)
        self.assertEqual((functions["endless"]["unit_stride"], functions["endless"]["other_stride"]), (0, 0))
        self.assertEqual((functions["sparse"]["other_stride"], functions["late"]["other_stride"]), (1, 1))
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 2**20)

    def test_late_phases_are_sampled(self):
        source = """double a[4096], x;
            void one_loop(void) {
                for (long i = 0; i < 100000000; ++i)
                    a[i & 1023] = a[i < 2000000 ? 2000 + (i & 1023) : (i - 1) & 1023] * 0.5;
            }
            void modes(int is_late) {
                for (int i = 1; i < 4096; ++i) { if (is_late) a[i] = a[i - 1] * 0.5; else a[i] = a[i] * 0.5; }
            }
            int main(void) { one_loop(); for (int n = 0; n < 10000; ++n) modes(n >= 4000); }"""
        result = analyse({"phases.c": source})
        self.assertLess(result.functions["one_loop"]["unit_stride"], 0.1)
        self.assertAlmostEqual(result.functions["modes"]["unit_stride"], 0.4, delta=0.01)
        self.assertEqual(result.report["notes"], [])

    def test_the_program_computes_what_it_would_alone(self):
        source = """#include <stdio.h>
            double a[3000000];
            int main(void) {
                long odd = 0; int i = 1; double y = 1;
                for (; i < 3000000; ++i) { a[i] = y = y + 2; if (i % 2) ++odd; if (i == 2500000) break; }
                printf("%d %ld %.0f %.0f", i, odd, y, a[2000000]);
            }"""
        result = analyse({"exact.c": source})
        self.assertEqual(result.output.splitlines()[0], "2500000 1250000 5000001 4000001")
        self.assertEqual(result.functions["main"]["operations"], 2500000)
        self.assertLess(result.report["analysed"], 2000000)
