#include "support.hpp"

namespace test {
namespace {

struct Skewed {
    static constexpr double weights[] = {0.5, -2, 0.25, 3};
    static constexpr int derivative = 1;
};

/// Each result has an operator of its own, so that none can hide another's error.
struct AlongAxes {
    SURI_FN constexpr void operator()(auto out, auto face, auto f, auto v) const {
        next(out[0]) = cdx<6>(f) * cdy(v);
        next(out[1]) = d2dx<4>(f) + d2dy(v) * f;
        next(out[2]) = d2dxy<4>(f * v);
        next(out[3]) = upwind_x<3>(v - 1, f) + upwind_y<1>(1 - v, f);
        next(out[4]) = local_min(f) * local_max(v);
        next(out[5]) = dissipation<4>(f) + laplace<4>(v);
        next(face[0]) = ddx<4>(f) * avg_x<6>(v);
        next(face[1]) = harm_x(f);
        next(face[2]) = weigh_x<Skewed>(f);
        next(face[3]) = donor_x(ddx(v), f);
    }
};

struct OverAxes {
    SURI_FN constexpr void operator()(auto f, auto g, auto V, auto U, auto twist) const {
        auto const D = cached(pow(avg_to(twist, f), 3) * curl(V));
        auto const strain = strain_rate(V);
        next(f) = div(avg_to(V, D) * grad(f)) - div(V * donor(V - 1, g)) + trace(strain) + div(div(strain));
        next(g) = cdiv(U) * ccurl(U) + upwind(U - 1, g) + determinant(hessian(g));
        next(V) = harm_to(V, f) * grad<4>(g) + curl(twist);
        next(U) = grad_div(U) + dot(cgrad(U), U);
        next(twist) = D;
    }
};

struct Functions {
    SURI_FN constexpr void operator()(auto out, auto a, auto b, auto gain, auto r, auto at, auto mask) const {
        next(out[0]) = sqrt(a) * exp(-b) + log(a(1, 0)) / b();
        next(out[1]) = sin(gain * a) * cos(b * r.x)(-1, 1) + tanh(a * b);
        next(out[2]) = pow(a, b) + pow(b, 2.5) + pow(a, -3) + pow(gain, a);
        next(out[3]) = abs(a - 1) + min(a, b) * max(a, gain);
        next(out[4]) = select(a() > 1 || (at.x + whole(mask)) % 3 == 0, a(0, 1) * b(), -b(-2, 0));
        next(out[5]) = mul_add(a(), b(1, 1), gain()) + (a * b - a) * (b - a * gain) + whole(4 * a) * b() * at.y;
    }
};

struct Reductions {
    SURI_FN constexpr void operator()(auto total, auto least, auto most, auto f, auto g, auto gain) const {
        next(total) = gain * avg_x(f) * g;
        next(least) = f * avg_x(g);
        next(most) = avg_x(f) * ddy(avg_y(g)) * gain;
        next(f) = f * f;
    }
};

struct WithProfiles {
    SURI_FN constexpr void operator()(auto f, auto across, auto depth, auto slab) const {
        next(f) = ddx(across * avg_x(f)) + ddz(avg_z(depth * f * slab)) + cdy(slab) * f + cdz(depth);
    }
};

struct OfScalars {
    SURI_FN constexpr void operator()(auto a, auto b, auto c) const {
        next(a) = min(a * b, exp(c)) / b;
        next(b) = a + sqrt(c);
    }
};

struct Kinks {
    SURI_FN constexpr void operator()(auto out, auto x, auto y) const {
        next(out[0]) = abs(x);
        next(out[1]) = sqrt(x);
        next(out[2]) = pow(x, 0.5) + pow(x, 2.5) + pow(x, 1 + y);
        next(out[3]) = min(x, 2 * y) + 10 * max(3 * y, x);
        next(out[4]) = select(x > 0, log(x) / y, 7 * y);
        next(out[5]) = pow(x, 1) + pow(x, 2) + pow(x, 0);
    }
};

struct Harmonic {
    SURI_FN constexpr void operator()(auto mean, auto k) const { next(mean) = harm_x(k); }
};

struct SafeRoot {
    SURI_FN constexpr void operator()(auto f, auto gain) const {
        next(f) = select(f > 0 && gain > 1, laplace(sqrt(f) * log(f) * gain) * f, f);
    }
};

struct Greatest {
    SURI_FN constexpr void operator()(auto most, auto f) const { next(most) = f; }
};

template <std::size_t Count>
auto fields_on(auto const& grid, auto at) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return std::array{st::make_field<double>(grid, "out" + std::to_string(I), at)...};
    }(std::make_index_sequence<Count>{});
}

auto small_grid(bool periodic) {
    return st::make_grid<suri::AccDefault>(st::Axis{.cells = 9, .length = 6, .periodic = periodic},
                                           st::Axis{.cells = 7, .length = 5, .origin = -1});
}

} // namespace

TEST_CASE("every operator's tangent is its derivative, and its adjoint the transpose of that") {
    for (bool const periodic : {false, true}) {
        auto const grid = small_grid(periodic);
        auto const f = st::make_field<double>(grid, "f", st::neumann(0.01));
        auto const v = st::make_field<double>(grid, "v", st::dirichlet(1.1));
        auto const out = fields_on<6>(grid, st::cell);
        auto const face = fields_on<4>(grid, st::face_x);
        auto const stage = st::stage(AlongAxes{}, out, face, f, v);
        check_stage(stage, f, v, out[0], out[1], out[2], out[3], out[4], out[5], face[0], face[1], face[2], face[3]);

        auto const V = st::make_vector_field<double>(grid, "V", st::faces, st::dirichlet(1.2), st::even());
        st::Vector const U{st::make_field<double>(grid, "Ux", st::odd()),
                           st::make_field<double>(grid, "Uy", st::outside(2))};
        auto const twist = st::make_field<double>(grid, "twist", st::node, st::even());
        check_stage(st::stage(OverAxes{}, f, v, V, U, twist), f, v, V.x, V.y, U.x, U.y, twist);
    }
}

TEST_CASE("so are those of every function, in a region too") {
    for (bool const periodic : {false, true}) {
        auto const grid = small_grid(periodic);
        auto const a = st::make_field<double>(grid, "a", st::even());
        auto const b = st::make_field<double>(grid, "b", st::outside(0.7));
        auto const gain = st::make_scalar(grid, "gain");
        auto const mask = st::make_field<std::uint8_t>(grid, "mask");
        st::assign(mask, [](double x, double y) { return x > y; });
        auto const all = fields_on<6>(grid, st::cell);
        auto out = all;
        out[1] = inner(all[1], 2);
        out[4] = within(all[4], {{0, 1}, {3, 7}});
        check_stage(st::stage(Functions{}, out, a, b, gain, st::position, st::point_index, mask), a, b, gain, all[0],
                    all[1], all[2], all[3], all[4], all[5]);
    }
}

TEST_CASE("so are those of reductions and of stages of scalars") {
    auto const grid = small_grid(false);
    auto const f = st::make_field<double>(grid, "f", st::neumann(0.3));
    auto const g = st::make_field<double>(grid, "g", st::face_x, st::neumann(0.1));
    auto const total = st::make_scalar(grid, "total");
    auto const least = st::make_scalar(grid, "least");
    auto const most = st::make_scalar(grid, "most");
    auto const gain = st::make_scalar(grid, "gain");
    check_stage(st::stage(Reductions{}, st::sum_over(g).into(total), st::min_over(inner(f, 1)).into(least),
                          st::max_over(inner(g, 1)).into(most), f, g, gain),
                f, g, total, least, most, gain);
    check_stage(st::stage(OfScalars{}, total, least, gain), total, least, gain);
}

TEST_CASE("so are those with respect to profiles and slabs") {
    for (bool const periodic : {false, true}) {
        auto const grid = st::make_grid<suri::AccDefault>(axis(5), st::Axis{.cells = 4, .periodic = periodic}, axis(6));
        auto const f = st::make_field<double>(grid, "f", st::odd());
        auto const across = st::make_field<double>(grid, "across", st::along_x(st::face_x), st::neumann(1));
        auto const depth = st::make_field<double>(grid, "depth", st::along_z, st::dirichlet(1));
        auto const slab = st::make_field<double>(grid, "slab", st::along_xy, st::even());
        check_stage(st::stage(WithProfiles{}, f, across, depth, slab), f, across, depth, slab);
    }
}

TEST_CASE("derivatives at kinks are those of the manual, and no branch that is not taken gives a NaN") {
    auto const grid = st::make_grid<suri::AccDefault>(axis(1), axis(1));
    auto const x = st::make_field<double>(grid, "x");
    auto const y = st::make_field<double>(grid, "y");
    auto const out = fields_on<6>(grid, st::cell);
    auto const stage = st::stage(Kinks{}, out, x, y);
    Values const by_x{0, 0, 1, 1, 0, 1};
    Values const by_y{0, 0, 0, 30, 7, 0};
    for (auto const code : {ad::Code::interpreted, ad::Code::generated}) {
        auto const tangent = ad::tangent(stage, ad::wrt(x, y), code);
        auto const adjoint = ad::adjoint(stage, ad::wrt(x, y), code);
        st::assign(tangent[x], 1);
        st::assign(tangent[y], 100);
        st::run(tangent);
        for (std::size_t i = 0; i < out.size(); ++i) {
            CAPTURE(i);
            CHECK(st::sum(tangent[out[i]]) == by_x[i] + 100 * by_y[i]);
            Unknowns<suri::AccDefault> const inputs(adjoint[x], adjoint[y]);
            inputs.set({0, 0});
            st::assign(adjoint[out[i]], 1);
            st::run(adjoint);
            CHECK(inputs.get() == Values{by_x[i], by_y[i]});
        }
    }
}

TEST_CASE("a harmonic mean has a derivative at zero, and far from 1 in float") {
    auto const grid = st::make_grid<suri::AccDefault>(axis(6));
    auto const k = st::make_field<float>(grid, "k", st::even());
    auto const mean = st::make_field<float>(grid, "mean", st::face_x);
    st::scatter(k, {0, 0, 0x1p70F, 0x1p70F, 0x1p-80F, 0x1p-80F});
    auto const tangent = ad::tangent(st::stage(Harmonic{}, mean, k), ad::wrt(k));
    st::assign(tangent[k], 1);
    st::run(tangent);
    CHECK(st::gather(tangent[mean]) == std::vector<float>{0, 0, 2, 1, 2, 1, 1});
    auto const adjoint = ad::adjoint(st::stage(Harmonic{}, mean, k), ad::wrt(k));
    st::assign(adjoint[mean], 1);
    st::run(adjoint);
    CHECK(st::gather(adjoint[k]) == std::vector<float>{0, 2, 0.5, 0.5, 2.5, 1.5});
}

TEST_CASE("the check for NaN overlooks what an adjoint stores of a branch that is not taken") {
    auto const grid = small_grid(true);
    auto const f = st::make_field<double>(grid, "f", st::even());
    st::assign(f, -1);
    auto const adjoint =
        ad::adjoint(st::stage(SafeRoot{}, f, st::make_scalar(grid, "gain", 2)), ad::wrt(f), ad::Code::generated);
    st::assign(adjoint[f], 1);
    st::run(adjoint, 2, {.check_nan = true});
    CHECK(st::sum(adjoint[f]) == 9 * 7);
    CHECK(st::explanation(adjoint).find("compiled in") == std::string::npos);
}

TEST_CASE("points that tie for a maximum share its derivative") {
    auto const grid = st::make_grid<suri::AccDefault>(axis(6));
    auto const f = st::make_field<float>(grid, "f");
    auto const most = st::make_scalar(grid, "most");
    st::scatter(f, {3, 1, 3, 3, 2, 3});
    auto const adjoint = ad::adjoint(st::stage(Greatest{}, st::max_over(f).into(most), f), ad::wrt(f));
    st::assign(adjoint[most], 2);
    st::run(adjoint);
    CHECK(st::gather(adjoint[f]) == std::vector<float>{0.5, 0, 0.5, 0.5, 0, 0.5});
}

} // namespace test
