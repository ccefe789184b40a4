#include "support.hpp"

namespace test {
namespace {

struct Cube {
    SURI_FN constexpr void operator()(auto T, auto gain) const { next(T) = gain * T * T * T; }
};

struct CubeKernel {
    SURI_FN void operator()(auto const& acc, suri::View<double> T, suri::View<double const> gain) const {
        for (Index const i : suri::elements(acc, T.extents()[0]))
            T(i) = gain(0) * T(i) * T(i) * T(i);
    }
};

struct CubeTangent {
    SURI_FN constexpr void operator()(auto dT, auto T, auto gain, auto dgain) const {
        next(dT) = T * T * (3 * gain * dT + dgain * T);
    }
};

struct CubeAdjoint {
    SURI_FN constexpr void operator()(auto dT, auto part, auto T, auto gain) const {
        next(part) = dT * T * T * T;
        next(dT) = 3 * gain * T * T * dT;
    }
};

struct AddScalar {
    SURI_FN constexpr void operator()(auto total, auto part) const { next(total) = total + part; }
};

struct Times {
    SURI_FN constexpr void operator()(auto product, auto a, auto b) const { next(product) = a * b; }
};

struct Mix {
    SURI_FN constexpr void operator()(auto T, auto gain) const { next(T) = T + gain * laplace(T) / 4; }
};

struct MeanSquare {
    SURI_FN constexpr void operator()(auto mean, auto T) const { next(mean) = T * T / 8; }
};

} // namespace

TEST_CASE("an opaque stage with the user's derivatives does what the same functor does") {
    auto const grid = st::make_grid<suri::AccDefault>(axis(8));
    auto const T = st::make_field<double>(grid, "T", st::even());
    auto const none = st::make_field<double>(grid, "none");
    auto const gain = st::make_scalar(grid, "gain");
    auto const cube = st::opaque(
        "cube", [](auto const& queue, auto... views) { suri::launch(queue, 8, CubeKernel{}, views...); },
        uses(T, st::read | st::write), uses(gain, st::read));
    auto const known = ad::with_tangent(
        ad::with_adjoint(cube,
                         [&](auto const& d) {
                             auto const part = st::make_scalar(grid, "part");
                             return st::make_step(st::stage(CubeAdjoint{}, d[T], st::sum_over(T).into(part), T, gain),
                                                  st::stage(AddScalar{}, d[gain], part));
                         }),
        [&](auto const& d) { return st::stage(CubeTangent{}, d[T], T, gain, d[gain]); });
    check_stage(known, T, gain);

    Unknowns<suri::AccDefault> const x(T, gain);
    x.randomise(1, 0.8, 1);
    auto const gradient_with = [&](auto const& stage, ad::Options const& options) {
        return x
            .in(ad::gradient(st::make_step(stage, st::stage(Mix{}, T, gain)), 3, distance_of(grid, T, none),
                             ad::wrt(T, gain), options))
            .get();
    };
    auto const wanted = gradient_with(st::stage(Cube{}, T, gain), {});
    CHECK(norm(plus(gradient_with(known, {}), -1, wanted)) < 1e-13 * norm(wanted));
    CHECK(gradient_with(known, {.states = 1}) == gradient_with(known, {}));
}

TEST_CASE("under any budget, a user's adjoint sees the old values of what its stage overwrites") {
    auto const grid = st::make_grid<suri::AccDefault>(axis(8));
    auto const T = st::make_field<double>(grid, "T");
    auto const square = st::make_field<double>(grid, "square");
    st::assign(T, 0.9);
    auto const odd = ad::with_adjoint(st::stage(Times{}, square, T, T),
                                      [&](auto const& d) { return st::stage(Times{}, d[T], d[T], square); });
    auto const with = [&](ad::Options const& options) {
        st::assign(square, 1);
        return st::max(ad::gradient(st::make_step(odd, st::stage(Times{}, T, T, square)), 3,
                                    distance_of(grid, T, square), ad::wrt(T), options)[T]);
    };
    CHECK(with({.states = 1}) == with({}));
}

TEST_CASE("what a frozen stage sets is recorded, and counts as a constant") {
    auto const grid = st::make_grid<suri::AccDefault>(axis(8));
    auto const T = st::make_field<double>(grid, "T");
    auto const gain = st::make_scalar(grid, "gain");
    st::assign(T, 0.5);
    auto const mean = st::stage(MeanSquare{}, st::sum_over(T).into(gain), T);
    auto const slope_with = [&](auto const& first) {
        return st::max(ad::gradient(st::make_step(first, st::stage(Cube{}, T, gain)), 2,
                                    distance_of(grid, T, st::make_field<double>(grid, "none")), ad::wrt(T, gain))[T]);
    };
    // A step takes T to T⁵, or with a constant gain, to a multiple of T³.
    double const end = std::pow(0.5, 25);
    check_close(slope_with(mean), 25 * end * end / 0.5, 1e-14);
    check_close(slope_with(ad::frozen(mean)), 9 * end * end / 0.5, 1e-14);
    auto const opaque_mean = st::opaque(
        "mean", [](auto const&, auto to, auto from) { to(0) = from(0) * from(0); }, uses(gain, st::write),
        uses(T, st::read));
    check_close(slope_with(ad::frozen(opaque_mean)), 9 * end * end / 0.5, 1e-14);
}

} // namespace test
