// Compressible magnetohydrodynamics as in the Pencil Code, to sixth order, for the logarithm of density, the velocity,
// the entropy and the vector potential. The units make c_p and μ₀ one, and the speed of sound one where ln ρ = s = 0.
//
//   D ln ρ / Dt = −∇·u
//   Du / Dt     = −c² ∇(s + ln ρ) + j × B / ρ + ν (∇²u + ⅓ ∇∇·u + 2 S·∇ln ρ)
//   Ds / Dt     = (2ν S:S + η j² / ρ) / T + χ (∇²ln T + ∇ln T · ∇ln ρT)
//   ∂A / ∂t     = u × B + η ∇²A
//
// Here B = B₀ + ∇ × A, j = ∇∇·A − ∇²A, S is the traceless rate of strain, and c² = (γ − 1) T = exp(γs + (γ − 1) ln ρ).
#pragma once

#include <suri/stencil.hpp>

namespace mhd {

namespace st = suri::stencil;

inline constexpr double gamma = 5.0 / 3;

template <class Field>
struct State {
    Field lnrho;
    st::Vector<Field, Field, Field> u;
    Field s;
    st::Vector<Field, Field, Field> A;
};

template <class T = double>
struct Plasma {
    T nu, eta, chi;
    st::Vector<T, T, T> B0;
};

struct Rates {
    SURI_FN constexpr void operator()(auto f, auto plasma) const {
        auto const [nu, eta, chi, B0] = plasma;
        auto const c2 = exp(gamma * f.s + (gamma - 1) * f.lnrho)();
        auto const per_rho = exp(-f.lnrho)();
        auto const u = f.u();

        auto const B = B0 + ccurl<6>(f.A)();
        auto const laplace_A = laplace<6>(f.A)();
        auto const j = grad_div<6>(f.A)() - laplace_A;
        rate(f.A) = mul_add(eta, laplace_A, cross(u, B));
        auto const lorentz = cross(j, B) * per_rho;
        auto const ohmic = eta * dot(j, j) * per_rho;

        auto const grad_lnrho = cgrad<6>(f.lnrho)();
        auto const grad_s = cgrad<6>(f.s)();
        auto const grad_lnT = mul_add(gamma, grad_s, (gamma - 1) * grad_lnrho);
        auto const laplace_lnT = gamma * laplace<6>(f.s)() + (gamma - 1) * laplace<6>(f.lnrho)();
        auto const conduction = chi * (laplace_lnT + dot(grad_lnT, grad_lnT + grad_lnrho)) - dot(u, grad_s);
        auto const push = mul_add(-c2, grad_s + grad_lnrho, lorentz);

        auto const grad_u = cgrad<6>(f.u)();
        auto const div_u = trace(grad_u);
        auto const S = add_diagonal(symmetric(grad_u), div_u * (-1.0 / 3));
        rate(f.lnrho) = -dot(u, grad_lnrho) - div_u;
        rate(f.s) = conduction + (2 * nu * contract(S, S) + ohmic) * (gamma - 1) / c2;
        auto const inviscid = mul_add(2 * nu, dot(S, grad_lnrho), push - dot(grad_u, u));
        rate(f.u) = mul_add(nu, (laplace<6>(f.u) + grad_div<6>(f.u) * (1.0 / 3))(), inviscid);
    }
};

/// Zero throughout, and mirrored in any walls.
template <class Acc>
State<st::Field<double, 3, Acc>> make_state(st::Grid<Acc, 3> const& grid) {
    return {st::make_field<double>(grid, "lnrho", st::even()),
            st::make_vector_field<double>(grid, "u", st::cell, st::odd(), st::even()),
            st::make_field<double>(grid, "s", st::even()),
            st::make_vector_field<double>(grid, "A", st::cell, st::even(), st::odd())};
}

auto make_step(auto const& state, Plasma<> const& plasma, double dt) {
    return st::rk3(dt, st::stage(Rates{}, state, plasma));
}

struct Energies {
    SURI_FN constexpr void operator()(auto squares, auto kinetic, auto f) const {
        next(squares) = dot(f.u, f.u);
        next(kinetic) = exp(f.lnrho) * dot(f.u, f.u) / 2;
    }
};

/// The root mean square of u, and the means of the kinetic energy and the entropy.
std::array<double, 3> means(auto const& f) {
    auto const points = static_cast<double>(product(extents(f.s)));
    auto const [squares, kinetic] = st::reduce(Energies{}, st::sum_over(f.s), st::sum_over(f.s), f);
    return {suri::sqrt(squares / points), kinetic / points, st::sum(f.s) / points};
}

} // namespace mhd
