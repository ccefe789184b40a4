#include "groups.hpp"

#include <support/diffuse.hpp>
#include <support/rich_step.hpp>

#include <filesystem>

namespace test {
namespace {

struct Total {
    SURI_FN constexpr void operator()(auto total, auto T) const { next(total) = T; }
};

struct Push {
    SURI_FN constexpr void operator()(auto q, auto T, auto v) const { next(q) = v() * T(1, 0); }
};

/// It reads the other way along x, so the halo that fused steps ask for is wider than what they read.
struct Carry {
    SURI_FN constexpr void operator()(auto T, auto q, auto v) const { next(T) = q(-1, 0) - T(0, -1) * v(0, -1); }
};

rich::Owner owner_for(unsigned seed) {
    return seed % 7 < 3 ? rich::Owner::host : rich::Owner::suri;
}

} // namespace

TEST_CASE("fused steps on random splits give the bits of single steps in one process") {
    int fused_in_3d = 0;
    for (unsigned seed = 0; seed < 50; ++seed) {
        auto const ranks = group_of(8 - static_cast<int>(seed % 5));
        std::mt19937 random(seed);
        auto const simulate = seed % 4 == 3 ? rich::simulate<suri::AccDefault, 3> : rich::simulate<suri::AccDefault, 2>;
        auto const found = simulate(seed, random_split(ranks, seed % 4 == 3 ? 3 : 2, random),
                                    {.tiles = rich::random_tiles(seed)}, owner_for(seed));
        auto const alone = simulate(seed, {.ranks = st::this_rank()}, {.fused_steps = 1}, rich::Owner::suri);
        CAPTURE(seed);
        CHECK((found.fields == on_root(ranks, alone.fields)));
        CHECK(found.others == alone.others);
        fused_in_3d += seed % 4 == 3 && owner_for(seed) == rich::Owner::suri && found.fused_steps > 1 ? 1 : 0;
    }
    // Seven seeds have three dimensions and Suri's own arrays. With a host's arrays, another rank may lower the count
    // of steps that this rank has reported.
    CHECK((!st::is_root() || fused_in_3d >= 4));
}

// A field that has an array's strides gets more padding for a wider halo, but rounding may leave it in place on some
// ranks.
TEST_CASE("halos stay right when they widen from run to run beside a wrapped array") {
    auto const result = [](st::Ranks const& ranks, unsigned seed) {
        std::mt19937 random(seed);
        auto const draw = [&](Index count) { return static_cast<Index>(random()) % count; };
        Index const nx = 20 + draw(30);
        auto const grid =
            st::make_grid<suri::AccDefault>({.x = 1, .ranks = ranks}, axis(nx, true), axis(30 + draw(30)));
        auto const v = st::make_field<double>(grid, "v", st::even());
        auto const shape = st::local_box(v).extents() + 4;
        std::vector<double> array(static_cast<std::size_t>(product(shape)));
        auto const T = st::wrap(grid, "T", suri::View(array.data(), shape), {.ghosts = 2, .walls = {.y = st::even()}});
        st::assign(v, [](double x, double y) { return std::sin(x * y); });
        st::assign(T, [](double x, double y) { return std::cos(x + y); });
        auto const q = st::make_field<double>(grid, "q");
        auto const step = st::make_step(st::stage(Push{}, q, T, v), st::stage(Carry{}, T, q, v));
        for (int steps = 1; steps <= 2; ++steps)
            for (Index const x : {0, 16})
                st::run(step, steps, {.tiles = {.steps = steps, .x = x, .y = draw(9)}});
        return st::gather(T);
    };
    for (unsigned seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        auto const ranks = group_of(2 + static_cast<int>(seed % 3));
        CHECK((result(ranks, seed) == on_root(ranks, result(st::this_rank(), seed))));
    }
}

TEST_CASE("ranks tune together") {
    std::string const path = "ranks_tuning.txt";
    auto const result = [](st::Ranks const& ranks, st::RunOptions const& options) {
        auto const T = st::make_field<double>(
            st::make_grid<suri::AccDefault>({.ranks = ranks}, axis(60), axis(200, true)), "T", st::even());
        st::assign(T, [](double x, double y) { return x * y * y; });
        st::run(st::make_step(st::stage(Diffuse{}, T)), 60, options);
        return st::gather(T);
    };
    CHECK((result(st::all_ranks(), {.fused_steps = 4, .tuning_file = path}) ==
           on_root(st::all_ranks(), result(st::this_rank(), {}))));
    CHECK((!st::is_root() || std::filesystem::remove(path)));
}

TEST_CASE("with no file, ranks time the schedules of a long run, and all end with the same one") {
    auto const result = [](st::Ranks const& ranks, st::RunOptions const& options) {
        auto const grid = st::make_grid<suri::AccDefault>({.x = 1, .ranks = ranks}, axis(60), axis(200, true));
        auto const T = st::make_field<double>(grid, "T", st::even());
        auto const total = st::make_scalar(grid, "total");
        st::assign(T, [](double x, double y) { return x * y * y; });
        auto const step = st::make_step(st::stage(Diffuse{}, T), st::stage(Total{}, st::sum_over(T).into(total), T));
        st::run(step, 1500, options);
        auto const& tuner = suri::detail::state_of(step)->choices.at(0)->tuner;
        double const steps = tuner.leader().tiles.steps;
        CHECK(st::sum_over_ranks(steps, ranks) == steps * st::rank_count(ranks));
        return std::tuple(st::gather(T), st::value(total), tuner.timed());
    };
    auto const ranks = group_of(3);
    auto const [values, total, timed] = result(ranks, {.fused_steps = 4});
    auto const single_steps = result(ranks, {.fused_steps = 1});
    CHECK(timed > 1);
    CHECK((values == std::get<0>(single_steps)));
    CHECK(total == std::get<1>(single_steps));
}

TEST_CASE("fused steps share one exchange of a deep halo, and compute while it travels") {
    // Only the calling thread polls, so there must be no other threads that could take all its tiles.
    auto const result = [](st::Ranks const& ranks) {
        auto const T = st::make_field<double>(
            st::make_grid<suri::AccSerial>({.x = 1, .ranks = ranks}, axis(20), axis(160, true)), "T", st::even());
        st::assign(T, [](double x, double y) { return x * y * y; });
        st::run(st::make_step(st::stage(Diffuse{}, T)), 10, {.tiles = {.steps = 5, .y = 2}});
        return T;
    };
    suri::detail::Shared<Spy> const spy(std::in_place, st::all_ranks(), false);
    auto const T = result(st::Ranks(spy));
    CHECK(spy->messages == 2 * 2);
    CHECK(spy->bytes == Index{2} * 2 * 5 * 20 * 8);
    CHECK(spy->polls > 0);
    CHECK((st::gather(T) == on_root(st::all_ranks(), st::gather(result(st::this_rank())))));
}

} // namespace test
