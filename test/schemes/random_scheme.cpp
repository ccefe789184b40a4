#include "random_scheme.hpp"

#if HAS_JIT
#include <suri/jit.hpp>
#endif

#if !SURI_GPU_COMPILER
#include <suri/backends/fibers.hpp>
#endif

#include <cmath>

namespace test {
namespace {

struct Wall {
    SURI_FN constexpr auto operator()(auto r, auto t) const { return sin(r.x + r.y * r.z / 8) + t; }
};

struct Diffuse {
    SURI_FN constexpr void operator()(auto T, auto W, auto profile, auto r) const {
        rate(T) = 0.1 * laplace(T) + profile * cdz<4>(T) + sin(r.x) - avg_z(W);
        rate(W) = -ddz(T) + 0.05 * d2dx(W);
    }
};

struct Advect {
    SURI_FN constexpr void operator()(auto T, auto W, auto widths) const {
        rate(T) = -ddz(W * weno_z<3>(T).upwind(W)) * widths.x;
    }
};

struct Absorb {
    SURI_FN constexpr void operator()(auto psi, auto T) const {
        rate(psi) = ddx(T) - psi;
        rate(T) = ddx(psi) + psi(0, 1, -1);
    }
};

struct Force {
    SURI_FN constexpr void operator()(auto profile, auto r, auto t) const {
        next(profile) = 0.5 * profile(0, 0, 1) + 0.25 * sin(r.z + t)();
    }
};

struct Drift {
    SURI_FN constexpr void operator()(auto profile) const { rate(profile) = d2dz(profile) - profile * profile; }
};

struct Smooth {
    SURI_FN constexpr void operator()(auto T) const { next(T) = 0.875 * T() + 0.125 * T(0, -1, 0); }
};

struct Leap {
    SURI_FN constexpr void operator()(auto old, auto T) const { next(old) = 1.25 * T - 0.25 * old; }
};

struct HalfSquare {
    SURI_FN constexpr void operator()(auto total, auto T) const { next(total) = T * T / 2; }
};

/// Kutta and Merson's scheme has five stages.
st::Tableau merson() {
    return {.a = {{1.0 / 3}, {1.0 / 6, 1.0 / 6}, {0.125, 0, 0.375}, {0.5, 0, -1.5, 2}},
            .b = {1.0 / 6, 0, 0, 2.0 / 3, 1.0 / 6}};
}

template <class Acc>
st::AnyStep<Acc> integrated(Index method, st::AnyStep<Acc> const& rates, st::AnyStep<Acc> const& limiter) {
    constexpr double dt = 0.02;
    auto const after = st::after_substep(limiter);
    switch (method) {
    case 0:
        return st::euler(dt, rates, after);
    case 1:
        return st::ssp_rk2(dt, rates, after);
    case 2:
        return st::ssp_rk3(dt, rates, after);
    case 3:
        return st::rk3(dt, rates, after);
    case 4:
        return st::rk4(dt, rates, after);
    default:
        return st::runge_kutta(merson(), dt, rates, after);
    }
}

} // namespace

template <class Acc>
RandomScheme<Acc>::RandomScheme(unsigned seed, SchemeOptions const& options)
    : is_fusible(seed % 3 < (Acc::shape == suri::Shape::gpu ? 1 : 2)) {
    std::mt19937 random(seed);
    auto const draw = [&](Index count) { return static_cast<Index>(random()) % count; };
    auto const any_axis = [&](Index most) {
        Index const cells = 8 + draw(options.is_small ? 2 : most);
        return axis(cells, draw(4) == 0);
    };
    auto const x = any_axis(40);
    auto const y = any_axis(12);
    auto const z = any_axis(20);
    std::vector<double> faces{0};
    for (Index cell = 0; cell < z.cells; ++cell)
        faces.push_back(faces.back() + 0.75 + static_cast<double>(draw(8)) / 16);
    auto const grid = st::make_grid<Acc>(
        options.split, st::stretched(x, [](double s) { return s + 0.4 * std::sin(s); }), y, st::stretched(z, faces));

    st::Boundary const kinds[] = {
        st::even(),           st::neumann(0.25),     st::inflow(1),
        st::dirichlet(0.5),   st::dirichlet<4>(0.5), st::neumann<4>(-0.25),
        st::robin(0.5, 2, 1), st::extrapolate<3>(),  st::dirichlet<4>(grid, Wall{}, st::position, st::current_time)};
    auto const any_walls = [&] {
        auto const one = [&] { return kinds[draw(seed % 3 == 0 ? 4 : 9)]; };
        return st::Walls{.x_low = one(), .y_high = one(), .z_low = one(), .others = one()};
    };
    auto const walls = any_walls();
    auto const own_T = st::make_field<double>(grid, "T", walls);
    auto const own_old = st::make_field<double>(grid, "old", walls);
    auto const own_W = st::make_field<double>(grid, "W", st::face_z, any_walls());
    auto const own_profile = st::make_field<double>(grid, "profile", st::along_z, st::neumann(0.125));
    suri::Box<3> box{{}, cells(grid)};
    for (int a = 0; a < 3; ++a) {
        box.lo[a] = draw(2) * draw(box.hi[a] - 2);
        box.hi[a] -= draw(2) * draw(box.hi[a] - box.lo[a]);
    }
    auto const own_psi = st::make_box_field<double>(grid, "psi", st::face_x, box);
    T = own_T;
    old = own_old;
    W = own_W;
    psi = own_psi;
    profile = own_profile;
    st::assign(T, [](double a, double b, double c) { return std::sin(a * b / 16 + c); });
    st::assign(W, [](double a, double b, double c) { return 0.5 * std::cos(a + b - c); });
    st::assign(psi, [](double a, double b, double) { return std::cos(a * b); });
    st::assign(profile, [](double c) { return std::cos(c); });

    auto const made = [&](auto const& stage) {
#if HAS_JIT
        if (options.is_generated)
            return st::AnyStep<Acc>(suri::jit::generate(stage));
#endif
        return st::AnyStep<Acc>(stage);
    };
    bool const has_more = seed % 3 != 0;
    std::vector rates{made(st::stage(Diffuse{}, inner(own_T, draw(2)), own_W, own_profile, st::position))};
    if (draw(2) == 0)
        rates.push_back(made(st::stage(Advect{}, own_T, own_W, st::cell_widths)));
    if (has_more && draw(3) != 0)
        rates.push_back(made(st::stage(Absorb{}, own_psi, within(own_T, box))));
    if (has_more && draw(3) == 0)
        rates.push_back(made(st::stage(Drift{}, own_profile)));
    auto const smooth = made(st::stage(Smooth{}, own_T));
    auto const force = made(st::stage(Force{}, own_profile, st::position, st::current_time));
    st::AnyStep<Acc> const limiters[] = {{}, smooth, has_more ? force : smooth};
    auto const& limiter = limiters[draw(3)];
    step = integrated(draw(6), st::make_step(rates), limiter);
    if (draw(2) == 0)
        step = st::make_step(step, made(st::stage(Leap{}, own_old, own_T)), st::rotate_levels(old, T));
    if (has_more && draw(2) == 0)
        step = st::make_step(force, step, st::repeated(smooth, 2));
    if (seed % 3 == 2) {
        auto const slab = st::make_field<double>(grid, "slab", st::along_xz);
        auto const start = draw(2) == 0 ? st::From::low : st::From::high;
        step = st::make_step(
            step, st::max_into(slab, T), st::mean_into(profile, slab), st::cumulative_sum(old, old, st::along_x, start),
            st::mean_into(within(profile, {{0, 0, 2}, {1, 1, 5}}), inner(T)),
            st::cumulative_sum(within(W, box), within(T, {box.lo, min(box.hi, box.lo + 3)}), st::along_z, start));
    }
    // One receiver lies in a corner, and so reads the ghosts of three walls.
    listeners.push_back(st::receivers(T, {{0.125, 0, 0.25}, {3.3, 2.2, faces.back()}}));
    step = st::make_step(step, listeners[0]);
}

template <class Acc>
std::vector<double> RandomScheme<Acc>::values() const {
    std::vector<double> all;
    for (auto const& part : {st::gather(T), st::gather(old), st::gather(W), st::gather(psi), st::gather(profile)})
        all.insert(all.end(), part.begin(), part.end());
    auto const traces = st::traces(listeners[0]);
    if (!all.empty())
        all.insert(all.end(), traces.begin(), traces.end());
    return all;
}

template <class Acc>
std::vector<double> RandomScheme<Acc>::outcome(st::RunOptions const& options) const {
    st::run(step, 1, {.fused_steps = 1});
    st::run(step, 4, options);
    st::run(step, 2, options);
    return values();
}

template <class Acc>
suri::autodiff::Misfit<Acc> RandomScheme<Acc>::misfit() const {
    auto const total = st::make_scalar(st::Grid<Acc, 3>(suri::detail::state_of(T)->grid), "misfit");
    return suri::autodiff::misfit(total, st::stage(HalfSquare{}, st::sum_over(T).into(total), T));
}

template struct RandomScheme<suri::AccDefault>;
#if !SURI_GPU_COMPILER
template struct RandomScheme<suri::AccFibers>;
#endif

} // namespace test
