// Elastic waves in a plane, to fourth order on a staggered grid: ∂V/∂t = ∇·S and ∂S/∂t = λ (∇·V) I + μ (∇V + ∇Vᵀ).
// The top is a free surface. Convolutional perfectly matched layers (CPML) line the other walls. There, each derivative
// ∂f gains a memory ψ, which follows ψ ← b ψ + a ∂f, and which exists only in the layers.
#pragma once

#include <suri/io/state.hpp>
#include <suri/stencil.hpp>

#include <cmath>
#include <numbers>

namespace elastic {

namespace st = suri::stencil;

// The cells' width, the density and the shear speed are 1, and Poisson's ratio is 1/4.
constexpr double lambda = 1;
constexpr double mu = 1;
constexpr double dt = 0.25;
constexpr double period = 30; // at the peak of the source's spectrum

/// Returns the stress's rate, from the velocity's derivatives along x and along y.
SURI_FN constexpr auto hooke(auto dx, auto dy) {
    return st::Tensor{(lambda + 2 * mu) * dx.x + lambda * dy.y, lambda * dx.x + (lambda + 2 * mu) * dy.y,
                      mu * (dx.y + dy.x)};
}

struct Accelerate {
    SURI_FN constexpr void operator()(auto V, auto S) const { next(V) = V + dt * st::div<4>(S); }
};

struct Strain {
    SURI_FN constexpr void operator()(auto S, auto V) const { next(S) = S + dt * hooke(st::ddx<4>(V), st::ddy<4>(V)); }
};

/// Holds the memory of one derivative, and its coefficients. Those are profiles along the derivative's axis.
template <class Psi, class Profile>
struct Memory {
    Psi psi;
    Profile a, b;
};

/// Advances a memory, and returns its new value.
SURI_FN constexpr auto remember(auto memory, auto derivative) {
    auto const psi = (memory.b * memory.psi + memory.a * derivative)();
    next(memory.psi) = psi;
    return psi;
}

// In a layer, these two add the memories to what `Accelerate` and `Strain` have computed. They serve all sides.
struct AbsorbVelocity {
    SURI_FN constexpr void operator()(auto V, auto S, auto dx, auto dy) const {
        next(V.x) = V.x + dt * (remember(dx.x, st::ddx<4>(S.xx)) + remember(dy.x, st::ddy<4>(S.xy)));
        next(V.y) = V.y + dt * (remember(dx.y, st::ddx<4>(S.xy)) + remember(dy.y, st::ddy<4>(S.yy)));
    }
};

struct AbsorbStress {
    SURI_FN constexpr void operator()(auto S, auto V, auto dx, auto dy) const {
        next(S) = S + dt * hooke(st::Vector{remember(dx.x, st::ddx<4>(V.x)), remember(dx.y, st::ddx<4>(V.y))},
                                 st::Vector{remember(dy.x, st::ddy<4>(V.x)), remember(dy.y, st::ddy<4>(V.y))});
    }
};

/// Returns what the hammer adds to the velocity in one step. Its force is a Ricker wavelet.
struct Hammer {
    SURI_FN constexpr auto operator()(auto t) const {
        auto const s = std::numbers::pi * (t / period - 1.5);
        return dt * (2 * s * s - 1) * exp(-s * s);
    }
};

/// Returns a and b at this distance from a wall. The damping d grows so that, in theory, a P wave returns with 10⁻⁵ of
/// its amplitude. The frequency shift α helps with waves that graze the layer.
inline std::array<double, 2> coefficients(double distance, double thickness) {
    double const way_in = std::max(1 - distance / thickness, 0.0);
    double const d = 1.5 * std::sqrt(lambda + 2 * mu) * std::log(1e5) / thickness * way_in * way_in;
    double const alpha = std::numbers::pi / period * (1 - way_in);
    double const b = std::exp(-(d + alpha) * dt);
    return {d / (d + alpha) * (b - 1), b};
}

template <class Velocity, class Step>
struct Ground {
    Velocity V;
    suri::io::State state;
    Step step;
};

/// Makes a block of ground, which a hammer strikes at the origin, in the middle of its surface. The sizes count cells,
/// and include the layers.
template <class Acc>
auto make_ground(suri::Device<Acc> const& device, suri::Index width, suri::Index depth, suri::Index layer) {
    auto const W = static_cast<double>(width);
    auto const D = static_cast<double>(depth);
    auto const L = static_cast<double>(layer);
    auto const grid = st::make_grid(device, st::Axis{.cells = width, .length = W, .origin = -W / 2},
                                    st::Axis{.cells = depth, .length = D, .origin = -D});
    // No traction acts on the surface. Mirror images there would slow the Rayleigh wave by 0.35%.
    st::Walls const moving{.y_high = st::extrapolate<4>(), .others = st::odd()};
    st::Walls const unloaded{.y_high = st::dirichlet<4>(0), .others = st::even()};
    st::Vector const V{st::make_field<float>(grid, "V.x", st::face_x, moving),
                       st::make_field<float>(grid, "V.y", st::face_y, moving)};
    st::Tensor const S{st::make_field<float>(grid, "S.xx", st::even()), st::make_field<float>(grid, "S.yy", unloaded),
                       st::make_field<float>(grid, "S.xy", st::node, unloaded)};
    suri::io::State state{V, S};
    std::vector<st::AnyStep<Acc>> velocity{st::stage(Accelerate{}, V, S)};
    std::vector<st::AnyStep<Acc>> stress{st::stage(Strain{}, S, V)};

    auto const add_layer = [&](std::string const& side, suri::Box<2> const& box) {
        auto const part = [&](auto const& F) { return intersection(box, suri::Box<2>{{}, extents(F)}); };
        auto const cut = [&](auto const& F) { return within(F, part(F)); };
        auto const memory = [&]<class F>(char const* name, F const& like, auto along, double wall) {
            st::At<F::location> const at{};
            auto const psi = st::make_box_field<float>(grid, side + name, at, part(like));
            auto const a = st::make_field<float>(grid, "a", along(at));
            auto const b = st::make_field<float>(grid, "b", along(at));
            st::assign(a, [&](double x) { return coefficients(wall - std::abs(x), L)[0]; });
            st::assign(b, [&](double x) { return coefficients(wall - std::abs(x), L)[1]; });
            state = suri::io::State(state, psi);
            return Memory<std::remove_const_t<decltype(psi)>, std::remove_const_t<decltype(a)>>{psi, a, b};
        };
        auto const dx = [&](char const* name, auto const& like) { return memory(name, like, st::along_x, W / 2); };
        auto const dy = [&](char const* name, auto const& like) { return memory(name, like, st::along_y, D); };
        st::Vector const dx_S{dx("_dx_Sxx", V.x), dx("_dx_Sxy", V.y)};
        st::Vector const dy_S{dy("_dy_Sxy", V.x), dy("_dy_Syy", V.y)};
        st::Vector const dx_V{dx("_dx_Vx", S.xx), dx("_dx_Vy", S.xy)};
        st::Vector const dy_V{dy("_dy_Vx", S.xy), dy("_dy_Vy", S.yy)};
        velocity.emplace_back(st::stage(AbsorbVelocity{}, st::Vector{cut(V.x), cut(V.y)}, S, dx_S, dy_S));
        stress.emplace_back(st::stage(AbsorbStress{}, st::Tensor{cut(S.xx), cut(S.yy), cut(S.xy)}, V, dx_V, dy_V));
    };
    if (layer > 0) {
        add_layer("left", {{0, 0}, {layer, depth + 1}});
        add_layer("right", {{width - layer, 0}, {width + 1, depth + 1}});
        add_layer("bottom", {{layer, 0}, {width - layer, layer}});
    }

    auto const step =
        st::make_step(velocity, st::sources(V.y, {{0.0, 0.0}}, Hammer{}, st::current_time), stress, st::tick(grid, dt));
    return Ground<std::remove_const_t<decltype(V)>, st::AnyStep<Acc>>{V, state, step};
}

} // namespace elastic
