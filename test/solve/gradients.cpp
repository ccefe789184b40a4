#include "support.hpp"

#include <suri/autodiff.hpp>

namespace test::solving {

namespace ad = suri::autodiff;

struct Masked {
    SURI_FN constexpr auto operator()(auto u, auto k, auto f, auto mask, auto strength, auto of) const {
        return select(mask > 0.5, u - f, General{}(u, k, strength * f, of));
    }
};

struct Feed {
    SURI_FN constexpr void operator()(auto k, auto u) const { next(k) = k + u * u; }
};

struct Product {
    SURI_FN constexpr auto operator()(auto a, auto b) const { return a * b; }
};

struct Cubes {
    SURI_FN constexpr void operator()(auto total, auto u, auto r) const { next(total) = u * u * u + r.x * u; }
};

TEST_CASE("gradients and tangents pass through solves, and agree with finite differences") {
    struct Case {
        Terms<double> of{};
        bool is_masked = false;
        bool is_singular = false;
        bool in_part = false;
    };
    for (int number = 0; auto const& [of, is_masked, is_singular, in_part] :
                         {Case{}, Case{{.wind = 6}}, Case{{.along_y = 0, .wind = 3, .mass = 2}}, Case{{.growth = 4}},
                          Case{{.wind = 2}, true}, Case{{}, true}, Case{{}, false, true},
                          Case{{.wind = 2}, false, true}, Case{{}, false, false, true}}) {
        CAPTURE(number++);
        Square const it(9, is_singular ? st::neumann(0) : st::dirichlet(0.3));
        auto const mask = st::make_field<double>(it.grid, "mask");
        st::assign(within(mask, {{2, 3}, {5, 5}}), is_masked ? 1 : 0);
        auto const strength = st::make_scalar(it.grid, "strength");
        auto const total = st::make_scalar(it.grid, "total");
        auto const direction = [](double x, double y) { return std::cos(5 * x + 3 * y); };
        auto const start = [&](double by) {
            st::assign(it.k, [&](double x, double y) { return 1 + x * y + by * direction(x, y); });
            st::assign(it.u, [&](double x, double y) { return x + by * direction(x, y); });
            st::assign(it.f, [&](double x, double y) { return bumps(x, y) + by * direction(x, y); });
            st::assign(strength, 3 + by);
        };
        auto const step = st::make_step(st::solve({.tolerance = 1e-13, .remove_mean = true}, Masked{},
                                                  inner(it.u, in_part ? 1 : 0), it.k, it.f, mask, strength, of),
                                        st::stage(Feed{}, it.k, it.u));
        auto const measure = st::stage(Cubes{}, st::sum_over(it.u).into(total), it.u, st::position);
        auto const total_at = [&](double by) {
            start(by);
            st::run(step, 3);
            st::run(measure);
            return value(total);
        };
        double const slope = (total_at(1e-5) - total_at(-1e-5)) / 2e-5;

        start(0);
        auto const inputs = ad::wrt(it.k, it.u, it.f, strength);
        auto const gradient =
            ad::gradient(step, 3, ad::misfit(total, measure), inputs, {.states = 2, .code = ad::Code::interpreted});
        st::assign(mask, direction);
        double along = value(gradient[strength]);
        for (auto const& field : {it.k, it.u, it.f})
            along += st::sum_of(Product{}, gradient[field], mask);
        CHECK(along == About(slope).within(1e-6 * std::abs(slope)));

        st::assign(mask, 0);
        st::assign(within(mask, {{2, 3}, {5, 5}}), is_masked ? 1 : 0);
        auto const tangent = ad::tangent(st::make_step(step, measure), inputs, ad::Code::interpreted);
        for (auto const& field : {it.k, it.u, it.f})
            st::assign(tangent[field], direction);
        st::assign(tangent[strength], 1);
        st::run(tangent, 3);
        CHECK(value(tangent[total]) == About(slope).within(1e-6 * std::abs(slope)));
    }
}

} // namespace test::solving
