// A GPU's generated fused kernel gives the bits of single steps, on AccFibers and on real GPUs.
#include "support.hpp"

#include <support/rich_step.hpp>

namespace test {
namespace {

#if SURI_GPU_COMPILER
using Gpu = suri::AccDefault;
#else
using Gpu = suri::AccFibers;
#endif

} // namespace

TEST_CASE("a GPU's fused kernel gives the bits of single steps", "[fused]") {
    char const* const given = std::getenv("SURI_TEST_SEEDS");
    unsigned const seeds = given != nullptr ? static_cast<unsigned>(std::stoul(given)) : thorough ? 15 : 2;
    unsigned fused = 0;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        auto const simulate = seed % 5 >= 3 ? rich::simulate_on_gpu<Gpu, 3> : rich::simulate_on_gpu<Gpu, 2>;
        auto const expected = simulate(seed, {}, {.fused_steps = 1}, rich::Owner::suri);
        for (auto const owner : {rich::Owner::suri, rich::Owner::host}) {
            auto const found = simulate(seed, {}, {.tiles = rich::random_tiles(seed)}, owner);
            REQUIRE((found.fields == expected.fields));
            REQUIRE(found.others == expected.others);
            fused += static_cast<unsigned>(found.fused_steps);
        }
    }
    CHECK(fused > seeds);
}

} // namespace test
