#include <support/catch.hpp>

#include <suri/schedule/tiling.hpp>

#include <algorithm>

using suri::Index;
using suri::Vec;

TEST_CASE("tiles cover the grid, fit in cache, and keep up to 128 cores evenly busy") {
    constexpr Index bytes_per_point = 24;
    for (Index const cores : {1, 2, 6, 64, 128}) {
        for (auto const extents : {Vec{512, 512, 512}, Vec{96, 96, 96}, Vec{500, 301, 77}, Vec{2000, 2000, 3},
                                   Vec{8192, 8192, 1}, Vec{300'000, 200, 1}, Vec{10'000'000, 1, 1}}) {
            CAPTURE(cores, extents[0], extents[1], extents[2]);
            suri::DeviceProperties const device{
                .name = "", .processors = cores, .shared_cache_bytes = 32 << 20, .private_cache_bytes = 1 << 20};
            auto const tiles = suri::detail::choose_tiles(extents, bytes_per_point, device);
            auto const tile = min(tiles.elements, extents);
            CHECK((max(tiles.blocks * tile, extents) == tiles.blocks * tile));
            CHECK(product(tile) / tile[suri::detail::slowest_axis(extents)] * bytes_per_point < 1'700'000);

            Index const busiest = suri::ceil_div(product(tiles.blocks), cores) * product(tile);
            CHECK(static_cast<double>(product(extents)) / static_cast<double>(busiest * cores) > 0.8);
        }
    }
}
