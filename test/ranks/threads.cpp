#include "groups.hpp"

#include <support/diffuse.hpp>

#ifdef HAS_FILES
#include <io/support.hpp>
#endif

#include <cmath>
#include <future>

namespace test {

TEST_CASE("threads work on grids of the same ranks at once") {
    auto const make = [](st::Ranks const& ranks, double height) {
        auto const grid = st::make_grid<suri::AccDefault>({.ranks = ranks}, axis(24, true), axis(20, true));
        auto const T = st::make_field<double>(grid, "T");
        st::assign(T, [=](double x, double y) { return height * std::sin(x * y); });
        return std::pair(grid, T);
    };
    // The odd ranks come to the grids in the other order.
    auto const advance = [&](auto const& problem, int delay) {
        auto const& [grid, T] = problem;
        std::this_thread::sleep_for(std::chrono::milliseconds(delay));
        double total = 0;
        for (int round = 0; round < 4; ++round) {
            st::run(st::make_step(st::stage(Diffuse{}, T)), 5, {.tiles = {.steps = round}});
            total +=
                st::max_over_ranks(st::max(T), st::ranks_of(grid)) + st::min(make(st::ranks_of(grid), total).second);
        }
        return total;
    };
    for (int const size : {2, 5}) {
        auto const ranks = group_of(size);
        int const late = st::rank_number(ranks) % 2 * 20;
        std::vector const problems{make(ranks, 1), make(ranks, 3), make(ranks, 7)};
        auto first = std::async(std::launch::async, [&] { return advance(problems[0], late); });
        auto second = std::async(std::launch::async, [&] { return advance(problems[1], 20 - late); });
        std::vector const found{advance(problems[2], 10), first.get(), second.get()};
        CHECK(found == tabulate(3, [&](Index i) {
                  return advance(make(st::this_rank(), i == 0 ? 7 : i == 1 ? 1 : 3), 0);
              }));
    }
}

#ifdef HAS_FILES
TEST_CASE("threads save, load and write compressed frames at once") {
    auto const ranks = group_of(3);
    Scratch const folder(ranks);
    auto const make = [&] { return st::make_grid<suri::AccDefault>({.y = 1, .ranks = ranks}, axis(30), axis(4)); };
    auto const keep = [&](auto const& grid, std::string const& name, int value) {
        auto const T = st::make_field<double>(grid, "T");
        io::Frames const frames(folder / name, {.compression = 1}, st::ranks_of(grid));
        double total = 0;
        for (int round = 0; round < 4; ++round) {
            std::this_thread::sleep_for(std::chrono::milliseconds((st::rank_number(ranks) + value + round) % 2 * 5));
            st::set_clock(grid, round, round);
            st::assign(T, value);
            frames.write(T);
            io::save(folder / (name + ".h5"), T);
            st::assign(T, 0);
            io::load(folder / (name + ".h5"), T);
            total += st::sum(T);
        }
        return total;
    };
    std::array const grids{make(), make()};
    auto other = std::async(std::launch::async, [&] { return keep(grids[0], "one", 1); });
    CHECK(keep(grids[1], "two", 2) == 4 * 240);
    CHECK(other.get() == 4 * 120);
}
#endif

} // namespace test
