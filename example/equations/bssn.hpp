// Einstein's equations in vacuum, in the form of Baumgarte, Shapiro, Shibata and Nakamura, with G = c = 1.
//
// The metric of a slice is g / W², with det g = 1. Its extrinsic curvature is (A + g K / 3) / W², with tr A = 0.
// Gamma^i stands for g^jk Γ^i_jk. Indices are raised with g, and Γ and D belong to it.
#pragma once

#include <suri/stencil.hpp>

#include <algorithm>

namespace bssn {

namespace st = suri::stencil;
using namespace st::letters;

template <class F>
using Vector = st::Vector<F, F, F>;
template <class F>
using Tensor = st::Tensor<F, F, F, F, F, F>;

template <class Field>
struct State {
    Field W;
    Tensor<Field> g;
    Field K;
    Tensor<Field> A;
    Vector<Field> Gamma;
    Field alpha;
    Vector<Field> beta;
    Vector<Field> B;
};

/// With punctures, the slicing is 1+log and the shift follows the Gamma driver, damped by `eta`. Without, the slicing
/// is harmonic and the shift is only carried along.
template <class Switch = double, class T = double>
struct Gauge {
    Switch punctures;
    T eta;
    T dissipation;
};

/// Γ^k_ij, and W² times the Ricci tensor of the slice.
template <int Order>
SURI_FN constexpr auto curvature(auto const& f, auto const& gu) {
    auto const g = f.g();
    auto const dg = cgrad<Order>(f.g)(); // ∂_k g_ij is dg(i, j, k)
    auto const low = tensor(k, sym(i, j))((dg(k, i, j) + dg(k, j, i) - dg(i, j, k)) / 2);
    auto const up = tensor(k, sym(i, j))(gu(k, l) * low(l, i, j));
    auto const contracted = tensor(k)(gu(i, j) * up(k, i, j));

    auto const ddg = hessian<Order>(f.g)();
    auto const dGamma = cgrad<Order>(f.Gamma)();
    auto const raised = tensor(k, i, l)(gu(l, m) * up(k, i, m));
    auto const half =
        tensor(i, j)(g(k, i) * dGamma(k, j) / 2 + contracted(k) * low(i, j, k) / 2 + raised(k, i, l) * low(j, k, l));
    auto const conformal = tensor(sym(i, j))(-0.5 * (gu(l, m) * ddg(i, j, l, m)) + half(i, j) + half(j, i) +
                                             raised(k, i, l) * low(k, l, j));

    auto const W = f.W();
    auto const dW = cgrad<Order>(f.W)();
    auto const DDW = tensor(sym(i, j))(hessian<Order>(f.W)()(i, j) - up(k, i, j) * dW(k));
    auto const isotropic = scalar(W * (gu(k, l) * DDW(k, l)) - 2 * (gu(k, l) * dW(k) * dW(l)));
    return std::pair(up, tensor(sym(i, j))(W * W * conformal(i, j) + W * DDW(i, j) + isotropic * g(i, j)));
}

template <int Order>
struct Rates {
    SURI_FN constexpr void operator()(auto f, auto gauge) const {
        // What every field has: it moves with the shift, and its shortest waves are damped.
        auto const carried = [&](auto const& field) SURI_ALWAYS_INLINE {
            return (gauge.dissipation * dissipation<Order>(field) - upwind<Order + 1>(-f.beta, field))();
        };
        auto const W = f.W(), K = f.K(), alpha = f.alpha();
        auto const g = f.g(), A = f.A();
        auto const gu = inverse(g);
        auto const [up, ricci] = curvature<Order>(f, gu);

        auto const dW = cgrad<Order>(f.W)();
        auto const dalpha = cgrad<Order>(f.alpha)();
        auto const DDalpha = tensor(sym(i, j))( // of the slice, times W²
            W * W * (hessian<Order>(f.alpha)()(i, j) - up(k, i, j) * dalpha(k)) +
            W * (dW(i) * dalpha(j) + dW(j) * dalpha(i) - g(i, j) * (gu(k, l) * dW(k) * dalpha(l))));
        auto const source = alpha * ricci - DDalpha;

        auto const dbeta = cgrad<Order>(f.beta)(); // ∂_j β^i is dbeta(i, j)
        auto const div_beta = trace(dbeta);
        auto const stretched = [&](auto const& t) SURI_ALWAYS_INLINE {
            return tensor(sym(i, j))(t(i, k) * dbeta(k, j) + t(j, k) * dbeta(k, i) + -2.0 / 3 * div_beta * t(i, j));
        };
        auto const mixed = tensor(i, j)(gu(i, k) * A(k, j));
        auto const Au = tensor(sym(i, j))(mixed(i, k) * gu(k, j));

        rate(f.W) = carried(f.W) + W * (alpha * K - div_beta) * (1.0 / 3);
        rate(f.g) = carried(f.g) + stretched(g) - 2 * alpha * A;
        rate(f.K) = carried(f.K) + scalar(alpha * (A(i, j) * Au(i, j) + K * K * (1.0 / 3)) - gu(i, j) * DDalpha(i, j));
        rate(f.A) = carried(f.A) + stretched(A) +
                    tensor(sym(i, j))(source(i, j) - gu(k, l) * source(k, l) / 3 * g(i, j) +
                                      alpha * (K * A(i, j) - 2 * (A(i, k) * mixed(k, j))));

        auto const Gamma = tensor(k)(gu(i, j) * up(k, i, j));
        auto const ddbeta = hessian<Order>(f.beta)();
        auto const dK = cgrad<Order>(f.K)();
        auto const drive =
            tensor(i)(gu(j, k) * ddbeta(i, j, k) + gu(i, j) * (ddbeta(k, k, j) / 3 - 4.0 / 3 * alpha * dK(j)) +
                      2.0 / 3 * div_beta * Gamma(i) - Gamma(j) * dbeta(i, j) + 2 * alpha * (up(i, j, k) * Au(j, k)) -
                      Au(i, j) * (2 * dalpha(j) + 6 * alpha / max(W, 1e-4) * dW(j)));
        rate(f.Gamma) = carried(f.Gamma) + drive;

        auto const punctures = (gauge.punctures != 0)();
        rate(f.alpha) = carried(f.alpha) - select(punctures, 2 * alpha, alpha * alpha) * K;
        rate(f.beta) = select(punctures, carried(f.beta) + 0.75 * f.B(), carried(f.beta));
        rate(f.B) = select(punctures, carried(f.B) + drive - gauge.eta * f.B(), 0);
    }
};

/// Restores det g = 1 and tr A = 0, which the rates keep only up to their errors.
struct Normalise {
    SURI_FN constexpr void operator()(auto metric, auto curvature) const {
        auto const g = metric() * pow(determinant(metric()), -1.0 / 3);
        next(metric) = g;
        next(curvature) = curvature() - g * (contract(adjugate(g), curvature()) * (1.0 / 3));
    }
};

/// The Hamiltonian constraint, and the length of the momentum constraint. Both are zero in a solution.
template <int Order>
struct Constraints {
    SURI_FN constexpr void operator()(auto hamiltonian, auto momentum, auto f) const {
        auto const K = f.K();
        auto const A = f.A();
        auto const gu = inverse(f.g());
        auto const [up, ricci] = curvature<Order>(f, gu);
        auto const mixed = tensor(i, j)(gu(i, k) * A(k, j));
        next(hamiltonian) = scalar(gu(i, j) * ricci(i, j) - mixed(i, j) * mixed(j, i) + 2.0 / 3 * K * K);

        auto const dA = cgrad<Order>(f.A)();
        auto const dW = cgrad<Order>(f.W)();
        auto const dK = cgrad<Order>(f.K)();
        auto const M = tensor(i)(gu(j, k) * (dA(i, j, k) - up(l, k, i) * A(l, j) - up(l, k, j) * A(i, l)) -
                                 3 / max(f.W(), 1e-4) * (mixed(j, i) * dW(j)) - 2.0 / 3 * dK(i));
        next(momentum) = sqrt(scalar(gu(i, j) * M(i) * M(j)));
    }
};

/// Flat space. Its low walls are planes of symmetry, and nothing varies across its high ones.
template <class Acc>
State<st::Field<double, 3, Acc>> make_state(st::Grid<Acc, 3> const& grid) {
    // A component changes sign in a mirror once for each of its indices that points across it.
    auto const field = [&](std::string const& name, std::string const& indices, double value = 0) {
        auto const mirror = [&](char axis) {
            return std::count(indices.begin(), indices.end(), axis) == 1 ? st::odd() : st::even();
        };
        auto const made = st::make_field<double>(
            grid, indices.empty() ? name : name + '.' + indices,
            st::Walls{.x_low = mirror('x'), .y_low = mirror('y'), .z_low = mirror('z'), .others = st::even()});
        st::assign(made, value);
        return made;
    };
    auto const vector = [&](std::string const& name) {
        return st::Vector{field(name, "x"), field(name, "y"), field(name, "z")};
    };
    auto const tensor = [&](std::string const& name, double diagonal) {
        return st::Tensor{field(name, "xx", diagonal), field(name, "yy", diagonal), field(name, "zz", diagonal),
                          field(name, "xy"),           field(name, "xz"),           field(name, "yz")};
    };
    return {field("W", "", 1), tensor("g", 1),        field("K", ""), tensor("A", 0),
            vector("Gamma"),   field("alpha", "", 1), vector("beta"), vector("B")};
}

} // namespace bssn
