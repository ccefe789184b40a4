"""A loop of each kind has the shares that follow from its dependences by hand, and the advice that suits it."""

import unittest

from tool import ROOT, advice_of, analyse, run

N, M = 4000, 64

DECLARATIONS = f"""
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <utility>
constexpr int N = {N}, M = {M};
double a[N + 8], b[N + 8], c[N + 8], d[N + 8], aa[M][M], bb[M][M], total;
float narrow[N];
int at[N];
bool flags[N];
struct Body {{ double x, v, mass; }} bodies[N];
std::complex<double> z[N];
std::complex<float> w[N];
#define ROW for (int i = 1; i <= N; ++i)
#define ALL for (int i = 0; i < N; ++i)
#define EACH(i) for (int i = 1; i < M; ++i)
#define APART [[gnu::noinline]]
APART double same(double x) {{ return x; }}
APART Body same(Body body) {{ return body; }}
APART std::pair<double, double> both(double x, double y) {{ return {{x, y}}; }}
APART double checked(double x, int i) {{ if (i % 100 == 0) throw i; return x; }}
APART double halve(double x) {{ return x * 0.5; }}
double (*volatile through_pointer)(double) = halve;
using Pair = double __attribute__((vector_size(16)));
Pair pairs[N];
"""

# Each has its code, its operations, its shares at unit stride, at other strides and in reductions, and its advice.
KINDS = {
    "independent": ("ROW a[i] = b[i] * c[i] + d[i];", 2 * N, 1, 0, 0, ["packs"]),
    "backwards": ("for (int i = N; i > 0; --i) a[i] = a[i - 1] + b[i];", N, 1, 0, 0, ["packs"]),
    "anti_dependence": ("ROW { a[i] = b[i] * c[i]; b[i] = a[i] + a[i + 1]; }", 2 * N, 1, 0, 0, ["packs"]),
    "stride_2": ("for (int i = 1; i < N; i += 2) a[i] = a[i - 1] + b[i];", N // 2, 0, 1, 0, ["stride"]),
    "reversal": ("ROW a[i] = b[N - i] + c[i];", N, 0, 1, 0, ["stride"]),
    "distance_4": ("for (int i = 4; i < N; ++i) a[i] = a[i - 4] + b[i];", N - 4, 1, 0, 0, ["distance"]),
    "interchange": ("EACH(i) EACH(j) aa[j][i] = aa[j - 1][i] + bb[j][i];", (M - 1) ** 2, 1, 0, 0, ["interchange"]),
    "by_columns": ("EACH(i) EACH(j) aa[j][i] = bb[j][i] * 3;", (M - 1) ** 2, 1, 0, 0, ["interchange"]),
    "triangle": (
        "EACH(i) for (int j = i; j < M; ++j) aa[j][i] = bb[j][i] * 3;", M * (M - 1) // 2, 1, 0, 0, ["interchange"],
    ),
    "along_rows": ("EACH(j) EACH(i) aa[j][i] = aa[j][i - 1] * bb[j][i];", (M - 1) ** 2, 0, 1, 0, ["transpose"]),
    "wavefront": ("EACH(j) EACH(i) aa[j][i] = aa[j][i - 1] + aa[j - 1][i];", (M - 1) ** 2, 0, 1, 0, ["wavefront"]),
    "recurrence": ("ROW a[i] = a[i - 1] * b[i] + c[i];", 2 * N, 0, 0, 0, ["recurrence"]),
    "cumulative_sum": ("double s = 0; ROW a[i] = s += b[i];", N, 0, 0, 0, ["recurrence"]),
    "alternating": ("double s = 0; ROW s = b[i] - s; total = s;", N, 0, 0, 0, ["recurrence"]),
    "half_recurrent": ("ROW a[i] = a[i - 1] + b[i] * c[i];", 2 * N, 0.5, 0, 0, ["split", "recurrence"]),
    "out_of_order": ("ROW { a[i] = b[i - 1] + c[i]; b[i] = d[i] * c[i]; }", 2 * N, 1, 0, 0, ["split"]),
    "indirect": ("ALL a[i] = b[at[i]] * c[i];", N, 0, 1, 0, ["gather"]),
    "structs": ("ALL bodies[i].x += bodies[i].v;", N, 0, 1, 0, ["struct_of_arrays"]),
    "range_of_structs": ("for (Body& body : bodies) body.x += body.v;", N, 0, 1, 0, ["struct_of_arrays"]),
    "boundary": ("ROW { if (i == 1) a[i] = 0; else a[i] = b[i] - b[i - 1]; }", N - 1, 1, 0, 0, ["packs", "hoist"]),
    "branch": ("ROW if (b[i] >= 0) a[i] = std::sqrt(b[i]);", N, 1, 0, 0, ["packs", "select"]),
    "early_exit": ("ROW { if (b[i] < 0) break; a[i] = b[i] + 2; }", N, 1, 0, 0, ["packs", "exit"]),
    "sum": ("double s = 0; ROW s += a[i]; total = s;", N, 0, 0, 1, ["reduction"]),
    "sum_in_memory": ("ROW total = total + a[i] + b[i];", 2 * N, 0, 0, 1, ["reduction"]),
    "dot_product": ("total = std::inner_product(a, a + N, b, 0.0);", 2 * N, 0.5, 0, 0.5, ["reduction"]),
    "maximum": ("double m = 0; ROW m = std::max(m, std::abs(a[i])); total = m;", N, 0, 0, 1, ["reduction"]),
    "maximum_by_call": ("double m = 0; ROW m = std::fmax(m, a[i]); total = m;", N, 0, 0, 1, ["reduction"]),
    "conversion": ("ALL narrow[i] = narrow[i] * b[i];", N, 1, 0, 0, ["packs"]),
    "own_vectors": ("ALL pairs[i] = pairs[i] * pairs[i];", 2 * N, 1, 0, 0, ["vectorised"]),
    # Repeating a loop must not change what it is.
    "repeated_stride_2": (
        "EACH(t) for (int i = 1; i < N; i += 2) a[i] = b[i] * 3;", (M - 1) * N // 2, 0, 1, 0, ["stride"],
    ),
    "repeated_recurrence": ("EACH(t) ROW a[i] += a[i - 1];", (M - 1) * N, 0, 0, 0, ["recurrence"]),
    "repeated_sum": ("EACH(t) { double s = 0; ROW s += a[i]; total = s; }", (M - 1) * N, 0, 0, 1, ["reduction"]),
    # Reading the same table for each new point is no repetition.
    "horner": (
        "EACH(j) { double s = 0; ROW s = s * c[j] + a[i]; d[j] = s; }", 2 * (M - 1) * N, 1, 0, 0, ["interchange"],
    ),
    # A scratch array does not tie the rows together.
    "scratch_row": (
        "EACH(j) { EACH(i) d[i] = aa[j][i]; EACH(i) d[i] *= d[i - 1]; EACH(i) aa[j][i] = d[i]; }",
        (M - 1) ** 2, 1, 0, 0, ["interchange", "scratch"],
    ),
    # A recurrence stays one, whatever its values pass through.
    "via_call": ("ROW a[i] = same(a[i - 1]) * b[i];", N, 0, 0, 0, ["recurrence"]),
    "via_struct": ("Body s{}; ROW { s.v *= b[i]; a[i] = s.v; s = same(s); }", N, 0, 0, 0, ["recurrence"]),
    "via_pair": ("ROW a[i] = both(b[i], a[i - 1]).second * 3;", N, 0, 0, 0, ["recurrence"]),
    "beside_pair": ("ROW a[i] = both(b[i], a[i - 1]).first * 3;", N, 1, 0, 0, ["packs", "call"]),
    "via_copy": ("ROW { a[i] = b[i] * 3; std::memcpy(b + i + 1, a + i, at[0] * 0 + 8); }", N, 0, 0, 0, ["recurrence"]),
    "via_integer": ("long k = 0; ROW k = long(double(k % 7) * b[i]); at[1] = int(k);", N, 0, 0, 0, ["recurrence"]),
    "via_index": ("ROW a[i] = b[int(a[i - 1]) & 7] * 0.5;", N, 0, 0, 0, ["recurrence"]),
    "via_flag": ("for (int i = 1; i < N; ++i) flags[i] = flags[i - 1] * b[i] > 1;", N - 1, 0, 0, 0, ["recurrence"]),
    "via_function": ("ROW a[i] = std::cos(a[i - 1]);", N, 0, 0, 0, ["recurrence"]),
    "via_exception": (
        "ROW try { a[i] = a[i - 1] * b[i]; checked(a[i], i); } catch (int) {}", N, 0, 0, 0, ["recurrence"],
    ),
    "via_sincos": ("ROW sincos(a[i - 1], a + i, b + i);", N, 0, 0, 0, ["recurrence"]),
    "via_atomic": (
        "static long k; ROW __atomic_exchange_n(&k, long(__atomic_fetch_add(&k, 0, 0) * b[i]), 0);",
        N, 0, 0, 0, ["recurrence"],
    ),
    "fresh_memory": (
        "ROW { auto* p = (double*)calloc(500, 8); a[i] = *p = *p + b[i]; free(p); }", N, 1, 0, 0, ["packs", "call"],
    ),
    "largest_element": ("total = *std::max_element(a, a + N);", N - 1, 0, 0, 1, ["reduction"]),
    "integer_power": ("ROW a[i] = __builtin_powi(b[i], at[1]);", N, 1, 0, 0, ["packs"]),
    "short_library_loop": ("ROW a[i] = std::accumulate(b + i, b + i + 3, 0.0);", 3 * N, 1, 0, 0, ["library"]),
    "via_swap": ("double x = 1, y = 2; ROW { x = x * b[i]; a[i] = x; std::swap(x, y); }", N, 1, 0, 0, ["distance"]),
    "via_complex": ("for (int i = 1; i < N; ++i) z[i] = z[i - 1] + z[i];", 2 * (N - 1), 0, 0, 0, ["recurrence"]),
    "complex_floats": ("ALL w[i] = w[i] + w[i];", 2 * N, 0, 1, 0, ["struct_of_arrays"]),
}  # fmt: skip


class Kinds(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        source = DECLARATIONS + "".join(f"void {name}() {{ {kind[0]} }}\n" for name, kind in KINDS.items())
        source += "void calls() { ROW a[i] = through_pointer(b[i]); }\n"
        cls.first_line = DECLARATIONS.count("\n") + 1
        reset = "ALL { a[i] = b[i] = 1; at[i] = int(1LL * i * i * 7919 % 3989); }"
        source += (
            f"void reset() {{ {reset} }}\nint main() {{ {''.join(f'reset(); {name}(); ' for name in KINDS)}calls(); }}"
        )
        # Nothing is vectorised at this level, so every loop gets advice.
        cls.result = analyse({"kinds.cpp": source}, "-O1")

    def test_each_kind(self):
        self.assertEqual(self.result.status, 0, self.result.errors)
        for line, (name, (_, operations, *shares, advice)) in enumerate(KINDS.items(), self.first_line):
            with self.subTest(name):
                function = self.result.functions[name]
                self.assertEqual(function["operations"], operations)
                for key, share in zip(("unit_stride", "other_stride", "reduction"), shares, strict=True):
                    self.assertAlmostEqual(function[key], share, delta=0.02, msg=key)
                self.assertEqual(advice_of(function), advice)
                self.assertEqual([(loop["file"], loop["line"]) for loop in function["loops"]], [("kinds.cpp", line)])

    def test_lengths_of_runs(self):
        functions = self.result.functions
        self.assertEqual(functions["distance_4"]["unit_run"], 4)
        self.assertEqual(functions["interchange"]["unit_run"], M - 1)
        self.assertEqual(functions["stride_2"]["other_run"], N / 2)
        self.assertLess(functions["indirect"]["other_run"], 2.5)

    def test_a_function_without_loops_is_shown_at_the_loop_that_calls_it(self):
        halve = self.result.functions["halve"]
        self.assertEqual((halve["operations"], halve["unit_stride"]), (N, 1))
        self.assertEqual(halve["loops"][0]["line"], self.first_line + len(KINDS))

    def test_systems_that_follow_another_sweep_are_independent(self):
        source = """double u[40][40], r[40];
            void solve(void) { for (int i = 1; i < 40; ++i) r[i] -= r[i - 1]; }
            int main(void) {
                for (int pass = 0; pass < 1; ++pass) {
                    for (int j = 0; j < 40; ++j) {
                        for (int i = 0; i < 40; ++i) r[i] = u[j][i];
                        solve();
                        for (int i = 0; i < 40; ++i) u[j][i] = r[i];
                    }
                    for (int i = 0; i < 40; ++i) {
                        for (int j = 0; j < 40; ++j) r[j] = u[j][i];
                        solve();
                    }
                }
            }"""
        solve = analyse({"adi.c": source}, "-O1").functions["solve"]
        self.assertEqual(advice_of(solve), ["interchange", "scratch"])

    def test_ranking(self):
        functions = self.result.report["functions"]
        self.assertEqual([function["function"] for function in functions[:2]], ["horner", "repeated_sum"])
        self.assertEqual(self.result.functions["repeated_recurrence"]["saving"], 0)
        savings = [function["saving"] for function in functions]
        self.assertEqual(savings, sorted(savings, reverse=True))


class Examples(unittest.TestCase):
    def first_of(self, name):
        return run("--json", ROOT / "example" / "find_simd" / name).report["functions"][0]

    def test_gauss_seidel_has_the_published_shares(self):
        sweep = self.first_of("gauss_seidel.cpp")
        self.assertEqual(sweep["operations"], 9 * 198 * 198 * 10)
        self.assertAlmostEqual(sweep["unit_stride"], 0.222, delta=0.001)
        self.assertAlmostEqual(sweep["other_stride"], 0.775, delta=0.004)
        self.assertEqual(advice_of(sweep), ["split", "wavefront"])

    def test_residual(self):
        self.assertEqual(advice_of(self.first_of("residual.cpp")), ["packs", "stencil", "hoist"])

    def test_matrices(self):
        self.assertEqual(advice_of(self.first_of("matrices.cpp")), ["struct_of_arrays"])
