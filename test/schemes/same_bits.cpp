// Random schemes give the same bits on any schedule, and have the right derivatives.
#include "autodiff/support.hpp"
#include "random_scheme.hpp"

namespace test {
namespace {

st::Tiles any_tiles(unsigned seed) {
    std::mt19937 random(~seed);
    auto const size = [&](unsigned most) { return static_cast<Index>(random() % 4 == 0 ? 0 : 1 + random() % most); };
    return {1 + static_cast<int>(random() % 3), size(30), size(8), size(5), 1 + static_cast<int>(random() % 2)};
}

bool is_sane(std::vector<double> const& values) {
    return std::ranges::all_of(values, [](double value) { return std::abs(value) < 1e15; });
}

} // namespace

TEST_CASE("fused random schemes give the bits of single steps") {
    using Acc = suri::AccDefault;
    int fused = 0;
    for (unsigned seed = 0; seed < (thorough && !SURI_GPU_COMPILER ? 150U : 6U); ++seed) {
        CAPTURE(seed);
        RandomScheme<Acc> const scheme(seed, {});
        st::RunOptions const options{.tiles = any_tiles(seed)};
        bool const fuses = st::explanation(scheme.step, options).find(" in a pass") != std::string::npos;
        CHECK((!fuses || scheme.is_fusible));
        fused += fuses ? 1 : 0;
        auto const expected = RandomScheme<Acc>(seed, {}).outcome({.fused_steps = 1});
        REQUIRE(is_sane(expected));
        REQUIRE((scheme.outcome(options) == expected));
    }
    CHECK(fused >= (thorough && !SURI_GPU_COMPILER ? 50 : 1));
}

#if !SURI_GPU_COMPILER
TEST_CASE("random schemes give a CPU's results on a simulated GPU, fused or not") {
    int fused = 0;
    for (unsigned const seed : {0U, 1U, 2U, 3U, 4U, 5U, 6U, 8U, 9U, 12U}) {
        CAPTURE(seed);
        SchemeOptions const small{.is_small = true};
        auto const found = RandomScheme<suri::AccFibers>(seed, small).outcome({.fused_steps = 1});
        auto const expected = RandomScheme<suri::AccDefault>(seed, small).outcome({});
        CHECK(norm(plus(found, -1, expected)) < 1e-12 * norm(expected));
        RandomScheme<suri::AccFibers> const scheme(seed, small);
        st::RunOptions const options{.tiles = {.steps = 1, .x = 8, .y = 4, .z = 5}};
        if (thorough && st::explanation(scheme.step, options).find(" in a pass") != std::string::npos) {
            ++fused;
            CHECK((scheme.outcome(options) == found));
        }
        if (!thorough && seed == 2)
            break;
    }
    CHECK((!thorough || !HAS_JIT || fused >= 2));
}
#endif

TEST_CASE("generated random schemes give the bits of compiled-in ones") {
    for (unsigned const seed : {1U, 7U}) {
        CAPTURE(seed);
        CHECK((RandomScheme<suri::AccDefault>(seed, {.is_generated = true}).outcome({.tiles = any_tiles(seed)}) ==
               RandomScheme<suri::AccDefault>(seed, {}).outcome({.fused_steps = 1})));
    }
}

TEST_CASE("random schemes have tangents that match differences, and adjoints that match the tangents") {
    using Acc = suri::AccDefault;
    for (unsigned seed = 0; seed < (thorough ? 30U : 1U); ++seed) {
        CAPTURE(seed);
        RandomScheme<Acc> const scheme(seed, {.is_small = true});
        Unknowns<Acc> const x(scheme.T, scheme.old, scheme.W, scheme.psi, scheme.profile);
        auto const inputs = ad::wrt(scheme.T, scheme.old, scheme.W, scheme.psi, scheme.profile);
        auto const grid = st::Grid<Acc, 3>(suri::detail::state_of(scheme.T)->grid);
        auto const start = x.get();
        auto const reset = [&](Values const& values) {
            x.set(values);
            st::set_clock(grid, 0);
        };
        auto const after = [&](Values const& values) {
            reset(values);
            st::run(scheme.step, 2);
            return x.get();
        };
        auto const gradient = ad::gradient(scheme.step, 2, scheme.misfit(), inputs,
                                           {.states = 1 + seed % 2, .code = ad::Code::interpreted});
        auto const tangent = ad::tangent(scheme.step, inputs, ad::Code::interpreted);
        x.in(tangent).randomise(1);
        auto const v = x.in(tangent).get();
        st::run(tangent, 2);
        auto const jv = x.in(tangent).get();
        auto const end = st::gather(scheme.T);
        check_close(inner_product(end, st::gather(tangent[scheme.T])), inner_product(v, x.in(gradient).get()), 1e-10);
        constexpr double epsilon = 1e-7;
        auto const change = plus(after(plus(start, epsilon, v)), -1, after(plus(start, -epsilon, v)));
        CHECK(norm(plus(jv, -0.5 / epsilon, change)) < 1e-5 * norm(jv));
    }
}

} // namespace test
