// A step with all that can be fused, on a random grid, for comparing schedules and splits bit for bit.
#pragma once

#include <support/host_arrays.hpp>

#include <algorithm>
#include <cmath>

namespace test::rich {

template <int N>
SURI_FN constexpr auto near(auto f, int x, int y, int z) {
    if constexpr (N == 2)
        return f(x, y);
    else
        return f(x, y, z);
}

struct Wall {
    SURI_FN constexpr auto operator()(auto r, auto t) const { return r.x * r.y / 100 + t; }
};

template <int N>
struct Flux {
    SURI_FN constexpr void operator()(auto Q, auto T, auto fixed, auto i, auto step) const {
        next(Q) = near<N>(T, 0, -1, 1) * near<N>(fixed, -1, -1, 0) - near<N>(T, -2, 0, 0) + (i.y + step) % 3;
    }
};

template <int N>
struct Rates {
    SURI_FN constexpr void operator()(auto T, auto U, auto Q, auto profile, auto r, auto t) const {
        auto const k = cached(T * T / (2 + T * T) + r.y / 64);
        rate(T) = near<N>(k, 1, 1, -1) - k() + near<N>(Q, 1, 0, 0) * near<N>(profile, 0, 1, 0) / 8 + t();
        rate(U) = near<N>(Q, 0, -1, 0) - near<N>(U, 0, 0, -1);
    }
};

struct Damp {
    SURI_FN constexpr void operator()(auto U, auto total, auto by) const {
        next(U) = by * U;
        next(total) = U;
    }
};

struct Shrink {
    SURI_FN constexpr void operator()(auto dt) const { next(dt) = 0.9 * dt; }
};

struct Ping {
    SURI_FN constexpr auto operator()(auto t, auto number) const { return t + number.x; }
};

/// Whose split and memory the fields have.
enum class Common : bool { suri, host };

/// A random grid, with random walls and regions for its fields.
template <class Acc, int N>
struct Problem {
    Problem(unsigned seed, st::Split const& split, bool with_functors, Common its_home)
        : home(its_home), arrays(seed), random(seed), grid([&]<std::size_t... A>(std::index_sequence<A...>) {
              st::Axis axes[std::size_t{N}];
              for (auto& along : axes) {
                  along = axis(5 + draw((N == 2 ? 110 : 28) / (Acc::shape == suri::Shape::gpu ? N : 1)));
                  along.periodic = draw(3) == 0;
                  along = along.periodic && with_functors && draw(4) == 0 ? axis(1 + draw(2), true) : along;
              }
              if (home == Common::suri)
                  return st::make_grid<Acc>(split, axes[A]...);
              return st::adopt_grid<Acc>(split.ranks, arrays.own_cells(split, suri::Vec<N>(axes[A].cells...)),
                                         axes[A]...);
          }(std::make_index_sequence<std::size_t{N}>{})) {
        if (with_functors)
            kinds[4] = st::dirichlet(grid, Wall{}, st::position, st::current_time);
    }

    Index draw(Index count) { return static_cast<Index>(random()) % count; }

    st::Walls walls() { return {.x_low = kinds[draw(5)], .y_high = kinds[draw(5)], .others = kinds[draw(5)]}; }

    template <class T, st::Location L>
    auto field(char const* name, st::At<L> at, st::Walls const& its_walls) {
        return home == Common::host && !arrays.leaves_to_suri() ? arrays.wrap<T>(grid, name, at, its_walls)
                                                                : st::make_field<T>(grid, name, at, its_walls);
    }

    /// Suri's own, and never written, so that its halo stays fresh from run to run.
    auto fixed() {
        auto const made = st::make_field<double>(grid, "fixed", st::even());
        st::assign(made, [](auto... x) { return std::cos((x + ...)); });
        return made;
    }

    /// Runs whose tiles differ, so that halos widen in between.
    void run(auto const& step, Index first, st::RunOptions options) {
        auto shallow = options;
        shallow.tiles = {.steps = std::min(options.tiles.steps, 2)};
        st::run(step, 2, shallow);
        st::run(step, first, options);
        st::run(step, 1, {.fused_steps = 1, .flush_to_zero = options.flush_to_zero});
        st::run(step, 2, options);
        arrays.reload();
    }

    auto region(auto const& field) {
        suri::Box<N> box{{}, extents(field)};
        for (int a = 0; a < N && draw(2) == 0; ++a) {
            box.lo[a] = draw(box.hi[a]);
            box.hi[a] -= draw(box.hi[a] - box.lo[a]);
        }
        return within(field, box);
    }

    Common home;
    HostArrays arrays;
    std::mt19937 random;
    st::Grid<Acc, N> grid;
    st::Boundary kinds[5]{st::even(), st::odd(), st::neumann(0.25), st::outside(1), st::dirichlet(0.5)};
};

template <int N>
struct Push {
    SURI_FN constexpr void operator()(auto T, auto Q, auto mask, auto profile, auto r, auto by) const {
        next(T) = by() * T() +
                  select(near<N>(mask, -1, 0, 0) > 0, near<N>(Q, 1, 1, -1), r.y() / 64) * near<N>(profile, 0, 1, 0);
    }
};

/// All that a GPU fuses.
template <class Acc, int N>
auto simulate_light(unsigned seed, st::Split const& split, st::RunOptions const& options, Common home) {
    Problem<Acc, N> problem(seed, split, false, home);
    auto const T = problem.template field<double>("T", st::cell, problem.walls());
    auto const Q = problem.template field<float>("Q", st::node, problem.walls());
    auto const mask = problem.template field<std::uint8_t>("mask", st::cell, {.others = st::outside(1)});
    auto const profile = st::make_field<double>(problem.grid, "profile", st::along_y, st::even());
    st::assign(T, [](auto... x) { return std::sin((x * ...)); });
    st::assign(mask, [](auto... x) { return std::sin((x + ...)) > -0.5; });
    st::assign(profile, [](double y) { return std::cos(y); });
    auto const flux = st::stage(Flux<N>{}, problem.region(Q), T, problem.fixed(), st::point_index, st::step_number);
    auto const step = st::make_step(flux, st::stage(Push<N>{}, problem.region(T), Q, mask, profile, st::position,
                                                    st::make_scalar(problem.grid, "by", 0.3)));
    REQUIRE((options.tiles.steps == 0 || st::explanation(step, options).find(" in a pass") != std::string::npos));
    problem.run(step, 4, options);
    auto result = st::gather(T);
    std::ranges::copy(st::gather(Q), std::back_inserter(result));
    return result;
}

/// Returns the fields, which only a root gets, and then all else. The seed alone sets the problem.
template <class Acc, int N>
auto simulate(unsigned seed, st::Split const& split, st::RunOptions const& options, Common home) {
    Problem<Acc, N> problem(seed, split, true, home);
    auto const& grid = problem.grid;
    auto const T = problem.template field<double>("T", st::cell, problem.walls());
    auto const U = problem.template field<float>("U", st::face_y, problem.walls());
    auto const Q = problem.template field<double>("Q", st::node, problem.walls());
    auto const profile = st::make_field<double>(grid, "profile", st::along_y, st::even());
    st::assign(T, [](auto... x) { return std::sin((x * ...)); });
    st::assign(profile, [](double y) { return std::cos(y); });

    std::vector<suri::Vec<N, double>> points(6);
    for (auto& point : points)
        for (int a = 0; a < N; ++a)
            point[a] = static_cast<double>(problem.draw(3) == 0 ? 0 : problem.draw(4 * cells(grid)[a] + 1)) / 4;
    auto const dt = st::make_scalar(grid, "dt", 0.1);
    auto const total = st::make_scalar(grid, "total");
    auto const flux = st::stage(Flux<N>{}, problem.region(Q), T, problem.fixed(), st::point_index, st::step_number);
    auto const advanced = problem.region(T);
    auto const rates = st::stage(Rates<N>{}, advanced, problem.region(U), Q, profile, st::position, st::current_time);
    auto const integrator = seed % 3 == 0   ? st::euler(dt, flux, rates)
                            : seed % 3 == 1 ? st::rk3(dt, flux, rates)
                                            : st::rk4(dt, flux, rates);
    auto const listen = st::receivers(U, points);
    auto const probe = st::receivers(T, points);
    auto const step =
        st::make_step(st::sources(T, points, Ping{}, st::current_time, st::point_index), integrator,
                      st::sources(U, points, std::vector<double>(24, 0.3)), listen, probe,
                      st::stage(Damp{}, problem.region(U), st::sum_over(U).into(total), dt), st::stage(Shrink{}, dt));
    REQUIRE((options.tiles.steps == 0 || home == Common::host || grid.rank == 3 || cells(grid)[0] < 16 ||
             cells(grid)[1] < 16 || st::explanation(step, options).find(" in a pass") != std::string::npos));
    problem.run(step, 5, options);

    std::pair result{st::gather(T), st::traces(listen)};
    std::ranges::copy(st::gather(U), std::back_inserter(result.first));
    std::ranges::copy(st::gather(Q), std::back_inserter(result.first));
    std::ranges::copy(st::traces(probe), std::back_inserter(result.second));
    result.second.insert(result.second.end(),
                         {st::value(total), st::current_time(grid), static_cast<double>(st::step_number(grid))});
    return result;
}

inline st::Tiles random_tiles(unsigned seed) {
    std::mt19937 random(~seed);
    auto const size = [&](unsigned most) { return static_cast<Index>(random() % 4 == 0 ? 0 : 1 + random() % most); };
    return {1 + static_cast<int>(random() % 5), size(40), size(12), size(5), 1 + static_cast<int>(random() % 4)};
}

} // namespace test::rich
