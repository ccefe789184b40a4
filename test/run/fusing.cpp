// Every schedule gives the bits of the plain one.
#include <support/accelerators.hpp>
#include <support/diffuse.hpp>
#include <support/rich_step.hpp>

#ifdef SURI_HAS_OPENMP
#include <omp.h>
#endif

namespace test {
namespace {

using Acc = suri::AccDefault;
using Cpus = boost::mp11::mp_remove<suri::Backends, suri::AccFibers>;

struct Largest {
    SURI_FN constexpr void operator()(auto T, auto largest, auto last) const {
        next(T) = T / last;
        next(largest) = T;
    }
};

struct Across {
    SURI_FN constexpr void operator()(auto A, auto B) const {
        next(A) = B(0, -1);
        next(B) = B + 1;
    }
};

struct Radiate {
    SURI_FN constexpr auto operator()(auto T) const { return -T; }
};

auto rippled(auto const& grid) {
    auto const T = st::make_field<double>(grid, "T", st::even());
    st::assign(T, [](auto... x) { return std::sin((x * ...)); });
    return T;
}

} // namespace

TEST_CASE("random tiles, depths and threads give the bits of single steps") {
    int fused_in_3d = 0;
    for (unsigned seed = 0; seed < (thorough ? 60 : 5); ++seed) {
        CAPTURE(seed);
#ifdef SURI_HAS_OPENMP
        omp_set_num_threads(1 + static_cast<int>(seed % 7));
#endif
        auto const simulate = seed % 4 == 3 ? rich::simulate<Acc, 3> : rich::simulate<Acc, 2>;
        bool const flushes = seed % 5 == 2;
        auto const expected = simulate(seed, {}, {.fused_steps = 1, .flush_to_zero = flushes}, rich::Owner::suri);
        for (auto const owner : {rich::Owner::suri, rich::Owner::host}) {
            auto const found = simulate(seed, {}, {.tiles = rich::random_tiles(seed), .flush_to_zero = flushes}, owner);
            REQUIRE((found.fields == expected.fields));
            REQUIRE(found.others == expected.others);
            fused_in_3d += seed % 4 == 3 && found.fused_steps > 1 ? 1 : 0;
        }
    }
    // A thorough test makes 30 runs in three dimensions, and a short one 2.
    CHECK(fused_in_3d >= (thorough ? 15 : 1));
}

TEMPLATE_LIST_TEST_CASE("each CPU backend takes many tiles along every axis", "", Cpus) {
    auto const result = [](st::RunOptions const& options) {
        auto const T = rippled(st::make_grid<TestType>(axis(70), axis(40, true), axis(12)));
        st::run(st::make_step(st::stage(Diffuse{}, T)), 11, options);
        return st::gather(T);
    };
    CHECK((result({.tiles = {4, 16, 3, 2}}) == result({.fused_steps = 1})));
}

TEST_CASE("an output that is read only across the ends of a periodic axis is read as it was") {
    auto const result = [](st::RunOptions const& options) {
        auto const grid = st::make_grid<Acc>(axis(8), axis(40, true));
        auto const A = rippled(grid);
        auto const across = st::stage(Across{}, within(A, {{0, 0}, {8, 1}}), within(rippled(grid), {{0, 39}, {8, 40}}));
        st::run(st::make_step(across, st::stage(Diffuse{}, A)), 4, options);
        return st::gather(A);
    };
    CHECK((result({.tiles = {4, 0, 4}}) == result({.fused_steps = 1})));
}

TEST_CASE("a run fuses no deeper than it may, and not at all if that would move an open field") {
    auto const grid = st::make_grid<Acc>(axis(8), axis(40, true));
    auto const& halo = suri::detail::state_of(grid)->halo;
    auto const step = st::make_step(st::stage(Diffuse{}, rippled(grid)));
    {
        auto const other = rippled(grid);
        auto const open = st::access(other, st::read);
        st::run(step, 9, {.tiles = {.steps = 9, .y = 2}});
        CHECK(halo[1] == 1);
    }
    st::run(step, 9, {.fused_steps = 3, .tiles = {.steps = 9, .y = 2}});
    CHECK(halo[1] == 3);
    st::run(step, 100, {.tiles = {.steps = 100, .y = 2}});
    CHECK((halo[1] > 20 && halo[1] <= 40));
    CHECK_ERROR(st::run(step, 1, {.tiles = {.steps = 2, .y = -1}}), "{0, -1, 0}", "negative");
    CHECK_ERROR(st::run(step, 1, {.tiles = {.y = 2}}), "no steps");
    CHECK(st::step_number(grid) == 118);
}

TEST_CASE("a GPU takes single steps in a program without suri::jit, and explain says so") {
    auto const result = [](st::RunOptions const& options) {
        auto const T = rippled(st::make_grid<suri::AccFibers>(axis(8), axis(8)));
        auto const step = st::make_step(st::stage(Diffuse{}, T));
        st::run(step, 4, options);
        return std::pair(st::gather(T), st::explanation(step, options));
    };
    auto const [values, explanation] = result({.tiles = {.steps = 2}});
    check_message(explanation, {"step by step", "does not link suri::jit"});
    CHECK((values == result({.fused_steps = 1}).first));
}

TEST_CASE("explain says why a step is not fused") {
    auto const grid = st::make_grid<Acc>(axis(8), axis(8));
    auto const T = rippled(grid);
    auto const diffuse = st::stage(Diffuse{}, T);
    auto const why = [](auto const&... stages) {
        return st::explanation(st::make_step(stages...), {.tiles = {.steps = 4, .y = 2}});
    };
    auto const largest = st::make_scalar(grid, "largest");
    check_message(why(diffuse), {"4 steps in a pass, in tiles of {0, 2}", "predicted: "});
    check_message(why(diffuse, st::opaque(
                                   "look", [](auto const&...) {}, st::uses(T, st::read))),
                  {"step by step, since stage \"look\" is opaque"});
    check_message(why(st::stage(Largest{}, T, st::max_over(T).into(largest), largest)),
                  {"needs \"largest\", which is a reduction"});
    check_message(
        why(st::stage(Diffuse{}, st::make_field<double>(grid, "hot", st::neumann(grid, Radiate{}, st::itself)))),
        {"a wall of \"hot\""});
    check_message(st::explanation(st::make_step(diffuse)), {"would save too little", "bound by arithmetic"});
}

} // namespace test
