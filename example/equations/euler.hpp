// The Euler equations of an ideal gas in two dimensions, by finite volumes: ∂U/∂t + ∂F/∂x + ∂G/∂y = 0. U holds the
// density, the momentum along x and y, and the total energy. WENO5 gives U on both sides of each face,
// and the HLLC Riemann solver turns those two states into a flux.
#pragma once

#include <suri/stencil.hpp>

namespace euler {

namespace st = suri::stencil;

constexpr double gamma = 1.4;

/// Holds the density, the velocity and the pressure. Beside a face, `u` is the velocity across that face.
template <class T>
struct Gas {
    T rho, u, v, p;
};

template <class T>
SURI_FN constexpr Gas<T> gas_of(T rho, T momentum_u, T momentum_v, T energy) {
    T const volume = 1 / rho;
    T const u = volume * momentum_u;
    T const v = volume * momentum_v;
    return {rho, u, v, (gamma - 1) * (energy - 0.5 * (u * momentum_u + v * momentum_v))};
}

/// Returns the fluxes of mass, normal momentum, tangential momentum and energy, with Davis's bounds on the waves.
template <class T>
SURI_FN constexpr std::array<T, 4> hllc(Gas<T> const& L, Gas<T> const& R) {
    T const sound_left = sqrt(gamma * L.p / L.rho);
    T const sound_right = sqrt(gamma * R.p / R.rho);
    T const slowest = min(L.u - sound_left, R.u - sound_right);
    T const fastest = max(L.u + sound_left, R.u + sound_right);
    T const swept_left = L.rho * (slowest - L.u);
    T const swept_right = R.rho * (fastest - R.u);
    T const contact = (R.p - L.p + swept_left * L.u - swept_right * R.u) / (swept_left - swept_right);

    // Only the gas upstream of the contact matters. If the flow is supersonic, its wave does not reach the face.
    auto const from_left = contact >= 0;
    T const rho = select(from_left, L.rho, R.rho);
    T const u = select(from_left, L.u, R.u);
    T const v = select(from_left, L.v, R.v);
    T const p = select(from_left, L.p, R.p);
    T const wave = select(from_left, slowest, fastest);
    T const passing = select(from_left, min(slowest, 0), max(fastest, 0));
    T const E = p / (gamma - 1) + 0.5 * rho * (u * u + v * v);

    // The jumps across that wave follow from the Rankine-Hugoniot conditions.
    T const squeeze = passing * (contact - u) / (wave - contact);
    T const mass = rho * (u + squeeze);
    return {mass, rho * u * u + p + squeeze * rho * wave, mass * v,
            u * (E + p) + squeeze * (E + p + rho * (wave - u) * contact)};
}

template <int Axis>
struct Flux {
    SURI_FN constexpr void operator()(auto F, auto U) const {
        auto const mass = st::weno<Axis, 5>(U[0]);
        auto const across = st::weno<Axis, 5>(U[1 + Axis]);
        auto const along = st::weno<Axis, 5>(U[2 - Axis]);
        auto const energy = st::weno<Axis, 5>(U[3]);
        auto const flux = hllc(gas_of(mass.left(), across.left(), along.left(), energy.left()),
                               gas_of(mass.right(), across.right(), along.right(), energy.right()));
        next(F[0]) = flux[0];
        next(F[1 + Axis]) = flux[1];
        next(F[2 - Axis]) = flux[2];
        next(F[3]) = flux[3];
    }
};

struct Conserve {
    SURI_FN constexpr void operator()(auto U, auto F, auto G) const {
        for (std::size_t i = 0; i < 4; ++i)
            rate(U[i]) = -(ddx(F[i]) + ddy(G[i]));
    }
};

struct Speed {
    SURI_FN constexpr void operator()(auto fastest, auto U) const {
        auto const gas = gas_of(U[0](), U[1](), U[2](), U[3]());
        next(fastest) = abs(gas.u) + abs(gas.v) + 2 * sqrt(gamma * gas.p / gas.rho);
    }
};

struct ChooseStep {
    SURI_FN constexpr void operator()(auto dt, auto fastest, auto reach) const { next(dt) = reach / fastest; }
};

/// Makes U from a function of x and y that returns a `Gas`. The gas flows freely through any wall.
auto make_state(auto const& grid, auto const& gas_at) {
    auto const make = [&](char const* name) { return st::make_field<double>(grid, name, st::extrapolate<1>()); };
    std::array const U{make("density"), make("momentum_x"), make("momentum_y"), make("energy")};
    for (std::size_t i = 0; i < 4; ++i)
        st::assign(U[i], [&](double x, double y) {
            auto const [rho, u, v, p] = gas_at(x, y);
            return std::array{rho, rho * u, rho * v, p / (gamma - 1) + rho * (u * u + v * v) / 2}[i];
        });
    return U;
}

/// Makes a step of SSP-RK3 that keeps to this Courant number, summed over both axes. The cells must be square.
auto make_step(auto const& grid, auto const& U, double courant) {
    auto const F = st::make_fields<double, 4>(grid, "F", st::face_x);
    auto const G = st::make_fields<double, 4>(grid, "G", st::face_y);
    auto const dt = st::make_scalar(grid, "dt");
    auto const fastest = st::make_scalar(grid, "fastest");
    return st::make_step(
        st::stage(Speed{}, st::max_over(U[0]).into(fastest), U),
        st::stage(ChooseStep{}, dt, fastest, courant * st::spacing(grid)[0]),
        st::ssp_rk3(dt, st::stage(Flux<0>{}, F, U), st::stage(Flux<1>{}, G, U), st::stage(Conserve{}, U, F, G)));
}

} // namespace euler
