// A step with all that a derivative can go through, on a random grid with random walls and regions.
#pragma once

#include "support.hpp"

namespace test::smooth {

struct Flux {
    SURI_FN constexpr void operator()(auto Q, auto T, auto k, auto i, auto step) const {
        next(Q) = k(-1, 0) * T(0, -1) - sin(T(-2, 0)) + (i.y + step) % 3 * T() / 8;
    }
};

struct Rates {
    SURI_FN constexpr void operator()(auto T, auto U, auto Q, auto profile, auto r, auto t) const {
        auto const k = cached(T * T / (2 + T * T) + r.y / 64);
        rate(T) = k(1, 1) - k() + Q(1, 0) * profile(0, 1) / 2 + t() * U(1, 0);
        rate(U) = Q(0, -1) - U(1, 0) * U() / 4;
    }
};

struct Damp {
    SURI_FN constexpr void operator()(auto U, auto total, auto most, auto by) const {
        next(U) = (1 - by) * U;
        next(total) = U * U;
        next(most) = U;
    }
};

struct Adapt {
    SURI_FN constexpr void operator()(auto dt, auto total, auto most) const {
        next(dt) = 0.5 * dt + 0.1 / (2 + sqrt(total) + most * most);
    }
};

struct Ping {
    SURI_FN constexpr auto operator()(auto t, auto gain, auto r) const { return gain * sin(3 * t + r.x); }
};

struct Leak {
    SURI_FN constexpr auto operator()(auto self, auto gain, auto t) const { return gain * tanh(self) + t; }
};

template <class Acc>
class Problem {
    template <st::Location L>
    using Field = st::Field<double, 2, Acc, L>;
    using enum st::Location;

    Index draw(Index count) { return static_cast<Index>(random_() % static_cast<unsigned>(count)); }

    st::Grid<Acc, 2> draw_grid(st::Split const& split) {
        st::Axis axes[2];
        for (auto& along : axes) {
            along = axis(6 + draw(Acc::shape == suri::Shape::gpu ? 3 : 14));
            along.periodic = draw(3) == 0;
        }
        return st::make_grid<Acc>(split, axes[0], axes[1]);
    }

    template <st::Location L>
    Field<L> draw_field(char const* name, st::At<L> at) {
        auto const wall = [&] {
            st::Boundary const kinds[] = {st::even(), st::odd(), st::neumann(0.25), st::outside(1), leak_};
            return kinds[draw(5)];
        };
        st::Walls const walls{.x_low = wall(), .y_high = wall(), .others = wall()};
        return st::make_field<double>(grid, name, at, walls);
    }

    template <st::Location L>
    Field<L> draw_region(Field<L> const& field) {
        suri::Box<2> box{{}, extents(field)};
        for (int a = 0; a < 2 && draw(2) == 0; ++a) {
            box.lo[a] = draw(3);
            box.hi[a] -= draw(3);
        }
        return within(field, box);
    }

    std::vector<suri::Vec<2, double>> draw_points() {
        std::vector<suri::Vec<2, double>> points(4);
        for (auto& point : points)
            for (int a = 0; a < 2; ++a)
                point[a] = static_cast<double>(draw(4) == 0 ? 0 : draw(4 * cells(grid)[a] + 1)) / 4;
        return points;
    }

    std::mt19937 random_;

public:
    static constexpr Index steps = 5;

    explicit Problem(unsigned seed, st::Split const& split = {}) : random_(seed), grid(draw_grid(split)) {
        x.randomise(seed, 0.1, 0.9);
        st::assign(dt, 0.1);
    }

    auto draw_step() {
        auto const most = st::make_scalar(grid, "most");
        auto const flux = st::stage(Flux{}, draw_region(Q), T, k, st::point_index, st::step_number);
        auto const advanced = draw_region(T);
        auto const rates = st::stage(Rates{}, advanced, draw_region(U), Q, profile, st::position, st::current_time);
        Index const method = draw(3);
        auto const integrator = method == 0   ? st::euler(dt, flux, rates)
                                : method == 1 ? st::rk3(dt, flux, rates)
                                              : st::rk4(dt, flux, rates);
        auto const ping = st::sources(T, draw_points(), Ping{}, st::current_time, gain, st::position);
        auto const table = st::sources(U, draw_points(), Values(12, 0.3));
        return st::make_step(
            ping, integrator, table, listen, probe,
            st::stage(Damp{}, draw_region(U), st::sum_over(U).into(total), st::max_over(inner(U, 1)).into(most), dt),
            st::stage(Adapt{}, dt, total, most));
    }

    ad::Inputs<Acc> inputs() const { return ad::wrt(T, U, Q, k, profile, gain, dt); }

    /// Half the sum of the squares of T − k and of the traces, and `total`.
    ad::Misfit<Acc> misfit() const {
        return distance_of(grid, T, k) + ad::misfit(listen, Values(4 * steps)) + ad::misfit(probe, Values(4 * steps)) +
               ad::misfit(total);
    }

    st::Grid<Acc, 2> grid;
    st::Scalar<Acc> gain = st::make_scalar(grid, "gain");
    st::Scalar<Acc> dt = st::make_scalar(grid, "dt");
    st::Scalar<Acc> total = st::make_scalar(grid, "total");

private:
    st::Boundary leak_ = st::neumann(grid, Leak{}, st::itself, gain, st::current_time);

public:
    Field<cell> T = draw_field("T", st::cell);
    Field<cell> k = draw_field("k", st::cell);
    Field<face_y> U = draw_field("U", st::face_y);
    Field<edge_z> Q = draw_field("Q", st::At<edge_z>{});
    decltype(st::make_field<double>(grid, "", st::along_y)) profile =
        st::make_field<double>(grid, "profile", st::along_y, st::even());
    st::Receivers<Acc> listen = st::receivers(U, draw_points());
    st::Receivers<Acc> probe = st::receivers(T, draw_points());
    Unknowns<Acc> x{T, U, Q, k, profile, gain, dt};
};

/// The misfit, and then its gradient as far as this rank gathers that.
template <class Acc>
Values gradient_of(unsigned seed, st::Split const& split, ad::Options const& options) {
    Problem<Acc> problem(seed, split);
    auto const gradient = ad::gradient(problem.draw_step(), problem.steps, problem.misfit(), problem.inputs(), options);
    auto values = problem.x.in(gradient).get();
    values.push_back(gradient.misfit());
    return values;
}

/// Compares a gradient with the tangent of the same steps, and with plain runs.
template <class Acc>
void check_gradient(unsigned seed, ad::Options const& options) {
    CAPTURE(seed);
    Problem<Acc> problem(seed);
    auto const& x = problem.x;
    auto const step = problem.draw_step();
    auto const start = x.get();
    auto const gradient = ad::gradient(step, problem.steps, problem.misfit(), problem.inputs(), options);
    CHECK((x.get() == start));
    CHECK(st::current_time(problem.grid) == 0);
    CHECK(st::step_number(problem.grid) == 0);
    CHECK(st::traces(problem.listen).empty());

    auto const tangent = ad::tangent(step, problem.inputs(), options.code);
    x.in(tangent).randomise(seed + 1);
    auto const v = x.in(tangent).get();
    double const slope = inner_product(x.in(gradient).get(), v);
    st::run(tangent, problem.steps);
    auto const gap = [&](auto const& T, auto const& k) { return plus(st::gather(T), -1, st::gather(k)); };
    check_close(slope,
                inner_product(gap(problem.T, problem.k), gap(tangent[problem.T], tangent[problem.k])) +
                    inner_product(st::traces(problem.listen), st::traces(tangent[problem.listen])) +
                    inner_product(st::traces(problem.probe), st::traces(tangent[problem.probe])) +
                    st::value(tangent[problem.total]),
                1e-12);

    auto const misfit_at = [&](double by) {
        x.set(plus(start, by, v));
        st::set_clock(problem.grid, 0);
        st::clear_traces(problem.listen);
        st::clear_traces(problem.probe);
        st::run(step, problem.steps, {.fused_steps = 1});
        return (std::pow(norm(gap(problem.T, problem.k)), 2) + std::pow(norm(st::traces(problem.listen)), 2) +
                std::pow(norm(st::traces(problem.probe)), 2)) /
                   2 +
               st::value(problem.total);
    };
    check_close(gradient.misfit(), misfit_at(0), 1e-13);
    auto const remainder = [&](double by) { return misfit_at(by) - gradient.misfit() - by * slope; };
    check_close(2, std::log2(remainder(2e-5) / remainder(1e-5)), 0.01);
}

struct Spread {
    SURI_FN constexpr void operator()(auto T, auto k) const {
        next(T) = T + 0.05 * div(avg_to(grad(T), k * k / (1 + T * T)) * grad(T));
    }
};

inline Values large_gradient(st::Split const& split) {
    auto const grid =
        st::make_grid<suri::AccDefault>(split, axis(1500), st::Axis{.cells = 900, .length = 900, .periodic = true});
    auto const T = st::make_field<double>(grid, "T", st::neumann(0.1));
    auto const k = st::make_field<double>(grid, "k", st::odd());
    st::assign(T, [](double x, double y) { return std::sin(x * y); });
    st::assign(k, [](double x, double y) { return std::cos(x + y * y); });
    return Unknowns<suri::AccDefault>(T, k)
        .in(ad::gradient(st::stage(Spread{}, T, k), 3, distance_of(grid, T, k), ad::wrt(T, k)))
        .get();
}

} // namespace test::smooth
