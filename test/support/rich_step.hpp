// A step with all that can be fused, on a random grid, for comparing schedules and splits bit for bit.
#pragma once

#include <support/host_arrays.hpp>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdlib>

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

/// Says whether Suri or the host's code owns the split and the fields' memory.
enum class Owner : bool { suri, host };

/// The seed chooses Euler's method, RK3 or RK4.
inline int substeps_for(unsigned seed) {
    return seed % 3 == 0 ? 1 : seed % 3 == 1 ? 3 : 4;
}

/// A random grid, with random walls and regions for its fields.
template <class Acc, int N>
struct Problem {
    Problem(unsigned seed, st::Split const& split, bool with_functors, Owner its_owner)
        : owner(its_owner), arrays(seed), random(seed), grid([&]<std::size_t... A>(std::index_sequence<A...>) {
              // In three dimensions, random axes would rarely all have room for the halo of two Runge-Kutta steps.
              bool const has_long_axes = N == 3 && with_functors && substeps_for(seed) > 1;
              for (auto& along : axes) {
                  if (has_long_axes) {
                      along = axis(20 + draw(7));
                      along.periodic = draw(3) == 0;
                      continue;
                  }
                  along = axis(5 + draw((N == 2 ? 110 : 28) / (Acc::shape == suri::Shape::gpu ? N : 1)));
                  along.periodic = draw(3) == 0;
                  along = along.periodic && with_functors && draw(4) == 0 ? axis(1 + draw(2), true) : along;
              }
              if (owner == Owner::suri)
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
        return owner == Owner::host && !arrays.leaves_to_suri() ? arrays.wrap<T>(grid, name, at, its_walls)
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

    /// Some of these positions lie on walls.
    auto points() {
        std::vector<suri::Vec<N, double>> positions(6);
        for (auto& point : positions)
            for (int a = 0; a < N; ++a)
                point[a] = static_cast<double>(draw(3) == 0 ? 0 : draw(4 * cells(grid)[a] + 1)) / 4;
        return positions;
    }

    auto region(auto const& field) {
        suri::Box<N> box{{}, extents(field)};
        for (int a = 0; a < N && draw(2) == 0; ++a) {
            box.lo[a] = draw(box.hi[a]);
            box.hi[a] -= draw(box.hi[a] - box.lo[a]);
        }
        return within(field, box);
    }

    Owner owner;
    HostArrays arrays;
    std::mt19937 random;
    st::Axis axes[std::size_t{N}];
    st::Grid<Acc, N> grid;
    st::Boundary kinds[5]{st::even(), st::odd(), st::neumann(0.25), st::outside(1), st::dirichlet(0.5)};
};

struct Outcome {
    std::vector<double> fields; ///< Only the root rank gets these.
    std::vector<double> others; ///< These are the traces, the scalars and the clock.
    int fused_steps;
};

template <int N>
struct Push {
    SURI_FN constexpr void operator()(auto T, auto Q, auto mask, auto profile, auto r, auto by) const {
        next(T) = by() * T() +
                  select(near<N>(mask, -1, 0, 0) > 0, near<N>(Q, 1, 1, -1), r.y() / 64) * near<N>(profile, 0, 1, 0);
    }
};

/// A step with all that a GPU fuses. Three seeds in four add an integrator, sources, receivers and a changing scalar.
/// The result's `fused_steps` is 1 if the tiles fitted.
template <class Acc, int N>
auto simulate_on_gpu(unsigned seed, st::Split const& split, st::RunOptions const& options, Owner owner) {
    Problem<Acc, N> problem(seed, split, false, owner);
    auto const& grid = problem.grid;
    auto const T = problem.template field<double>("T", st::cell, problem.walls());
    auto const U = problem.template field<float>("U", st::face_y, problem.walls());
    auto const Q = problem.template field<float>("Q", st::node, problem.walls());
    auto const mask = problem.template field<std::uint8_t>("mask", st::cell, {.others = st::outside(1)});
    auto const profile = st::make_field<double>(grid, "profile", st::along_y, st::even());
    st::assign(T, [](auto... x) { return std::sin((x * ...)); });
    st::assign(mask, [](auto... x) { return std::sin((x + ...)) > -0.5; });
    st::assign(profile, [](double y) { return std::cos(y); });
    auto const points = problem.points();
    auto const dt = st::make_scalar(grid, "dt", 0.1);
    auto const flux = st::stage(Flux<N>{}, problem.region(Q), T, problem.fixed(), st::point_index, st::step_number);
    auto const push = st::stage(Push<N>{}, problem.region(T), Q, mask, profile, st::position, dt);
    auto const advanced = problem.region(T);
    auto const rates = st::stage(Rates<N>{}, advanced, problem.region(U), Q, profile, st::position, st::current_time);
    auto const listen = st::receivers(U, points);
    auto const run = [&](auto const& step) {
        auto const explanation = st::explanation(step, options);
        INFO(explanation);
        // A long integrator's rim may be wider than a short periodic axis, or than a wrapped array's ghosts.
        REQUIRE((options.tiles.steps == 0 || explanation.find(" in a pass") != std::string::npos ||
                 (seed % 4 != 0 && explanation.find("the tiles do not fit") != std::string::npos)));
        st::run(step, 1, {.fused_steps = 1});
        st::run(step, 7, options);
        problem.arrays.reload();
        return explanation.find(" in a pass") != std::string::npos;
    };
    auto const run_with = [&](auto const& integrator) {
        return run(st::make_step(st::sources(T, points, Ping{}, st::current_time, st::point_index), integrator,
                                 st::sources(U, points, std::vector<double>(24, 0.3)), listen,
                                 st::stage(Shrink{}, dt)));
    };
    bool const is_fused = seed % 4 == 0             ? run(st::make_step(flux, push))
                          : substeps_for(seed) == 1 ? run_with(st::euler(dt, flux, rates))
                          : substeps_for(seed) == 3 ? run_with(st::rk3(dt, flux, rates))
                                                    : run_with(st::rk4(dt, flux, rates));

    Outcome result{st::gather(T), st::traces(listen), is_fused ? 1 : 0};
    std::ranges::copy(st::gather(U), std::back_inserter(result.fields));
    std::ranges::copy(st::gather(Q), std::back_inserter(result.fields));
    result.others.insert(result.others.end(),
                         {st::value(dt), st::current_time(grid), static_cast<double>(st::step_number(grid))});
    return result;
}

/// Returns the number that follows `phrase` in an explanation, or `fallback` if the phrase is not there.
inline Index number_after(std::string const& explanation, std::string const& phrase, Index fallback) {
    auto const at = explanation.find(phrase);
    return at == std::string::npos ? fallback : std::strtol(explanation.c_str() + at + phrase.size(), nullptr, 10);
}

/// Returns how many steps of `simulate` share a pass, and requires two, or as many as the tiles ask for if that is
/// fewer. The only excuse is a lack of room. Along an axis that is split, or periodic and cut into tiles, each fused
/// step widens the halo. That halo can be neither longer than the axis, nor deeper than the ghosts of a wrapped array.
template <class Acc, int N>
int check_fusing(Problem<Acc, N> const& problem, st::Split const& split, st::RunOptions const& options,
                 std::string const& explanation, int substeps) {
    // `Flux` and `Rates` together read up to 2 points away in each substep, and the receivers 1 more.
    Index const halo_per_step = 2 * substeps + 1;
    // The storage also has room for the halo of a single stage.
    constexpr Index halo_of_stage = 2;
    Index const parts[] = {split.x, split.y, split.z};
    Index const tile[] = {options.tiles.x, options.tiles.y, options.tiles.z};
    Index const ghosts = number_after(explanation, "limit the halo of fused steps to {", INT_MAX);

    Index required = std::min(options.tiles.steps, 2);
    for (int a = 0; a < N; ++a)
        if (parts[a] > 1 || (problem.axes[a].periodic && tile[a] > 0))
            required = std::min(required, std::min(problem.axes[a].cells - halo_of_stage, ghosts) / halo_per_step);
    auto const fused = static_cast<int>(number_after(explanation, "schedule: ", 0));
    INFO(explanation);
    CHECK(fused >= required);
    return fused;
}

/// The seed alone sets the problem.
template <class Acc, int N>
Outcome simulate(unsigned seed, st::Split const& split, st::RunOptions const& options, Owner owner) {
    Problem<Acc, N> problem(seed, split, true, owner);
    auto const& grid = problem.grid;
    auto const T = problem.template field<double>("T", st::cell, problem.walls());
    auto const U = problem.template field<float>("U", st::face_y, problem.walls());
    auto const Q = problem.template field<double>("Q", st::node, problem.walls());
    auto const profile = st::make_field<double>(grid, "profile", st::along_y, st::even());
    st::assign(T, [](auto... x) { return std::sin((x * ...)); });
    st::assign(profile, [](double y) { return std::cos(y); });

    auto const points = problem.points();
    auto const dt = st::make_scalar(grid, "dt", 0.1);
    auto const total = st::make_scalar(grid, "total");
    auto const flux = st::stage(Flux<N>{}, problem.region(Q), T, problem.fixed(), st::point_index, st::step_number);
    auto const advanced = problem.region(T);
    auto const rates = st::stage(Rates<N>{}, advanced, problem.region(U), Q, profile, st::position, st::current_time);
    int const substeps = substeps_for(seed);
    auto const integrator = substeps == 1   ? st::euler(dt, flux, rates)
                            : substeps == 3 ? st::rk3(dt, flux, rates)
                                            : st::rk4(dt, flux, rates);
    auto const listen = st::receivers(U, points);
    auto const probe = st::receivers(T, points);
    auto const step =
        st::make_step(st::sources(T, points, Ping{}, st::current_time, st::point_index), integrator,
                      st::sources(U, points, std::vector<double>(24, 0.3)), listen, probe,
                      st::stage(Damp{}, problem.region(U), st::sum_over(U).into(total), dt), st::stage(Shrink{}, dt));
    int const fused = check_fusing(problem, split, options, st::explanation(step, options), substeps);
    problem.run(step, 5, options);

    Outcome result{st::gather(T), st::traces(listen), fused};
    std::ranges::copy(st::gather(U), std::back_inserter(result.fields));
    std::ranges::copy(st::gather(Q), std::back_inserter(result.fields));
    std::ranges::copy(st::traces(probe), std::back_inserter(result.others));
    result.others.insert(result.others.end(),
                         {st::value(total), st::current_time(grid), static_cast<double>(st::step_number(grid))});
    return result;
}

inline st::Tiles random_tiles(unsigned seed) {
    std::mt19937 random(~seed);
    auto const size = [&](unsigned most) { return static_cast<Index>(random() % 4 == 0 ? 0 : 1 + random() % most); };
    return {1 + static_cast<int>(random() % 5), size(40), size(12), size(5), 1 + static_cast<int>(random() % 4)};
}

} // namespace test::rich
