#include "../jit/support.hpp"
#include "groups.hpp"

#include <support/rich_step.hpp>

namespace test {
namespace {

struct Tenth {
    SURI_FN constexpr void operator()(auto T) const { next(T) = T / 10; }
};

} // namespace

TEST_CASE("if one rank has no compiler, all run a generated stage as it was compiled in") {
    auto const T = st::make_field<double>(st::make_grid<suri::AccDefault>(axis(16)), "T");
    auto const tenth_of_three = [&](char const* explained) {
        auto const step = st::make_step(jit::generate(st::stage(Tenth{}, T), {.reassociate = true}));
        st::assign(T, 3);
        st::run(step);
        check_message(st::explanation(step), {explained});
        CHECK(st::min(T) == st::max(T));
        return st::min(T);
    };
    CHECK(tenth_of_three("is generated as") == 3 * 0.1);
    std::optional<Setting> missing;
    if (st::rank_number() == 3)
        missing.emplace("SURI_JIT_CXX", "/no/such/compiler");
    CHECK(tenth_of_three("as it was compiled in: on rank 3, SURI_JIT_CXX") == 3.0 / 10);
}

TEST_CASE("a GPU's fused kernel on random splits gives the bits of single steps in one process") {
    int fused = 0;
    for (unsigned seed = 0; seed < 14; ++seed) {
        auto const ranks = group_of(8 - static_cast<int>(seed % 5));
        std::mt19937 random(seed);
        int const dimensions = seed % 5 >= 3 ? 3 : 2;
        auto const simulate =
            dimensions == 3 ? rich::simulate_on_gpu<suri::AccFibers, 3> : rich::simulate_on_gpu<suri::AccFibers, 2>;
        auto const found = simulate(seed, random_split(ranks, dimensions, random), {.tiles = rich::random_tiles(seed)},
                                    seed % 7 < 3 ? rich::Owner::host : rich::Owner::suri);
        auto const alone = simulate(seed, {.ranks = st::this_rank()}, {.fused_steps = 1}, rich::Owner::suri);
        CAPTURE(seed);
        CHECK((found.fields == on_root(ranks, alone.fields)));
        CHECK(found.others == alone.others);
        fused += found.fused_steps;
    }
    CHECK(fused >= 8);
}

} // namespace test
