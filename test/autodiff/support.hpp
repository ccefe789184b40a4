// Checks of derivatives against differences of the compiled-in stages, and of the two modes against each other.
#pragma once

#include <support/accelerators.hpp>
#include <support/model.hpp>

#include <suri/autodiff.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace test {

namespace ad = suri::autodiff;
using Values = std::vector<double>;

#if SURI_GPU_COMPILER
using CpuAndGpu = Accelerators;
#else
using CpuAndGpu = boost::mp11::mp_list<suri::AccDefault, suri::AccFibers>;
#endif

inline Values noise(std::size_t count, unsigned seed, double low = -1, double high = 1) {
    std::mt19937 random(seed);
    Values values(count);
    std::ranges::generate(values, [&] { return std::uniform_real_distribution(low, high)(random); });
    return values;
}

/// a + by b
inline Values plus(Values a, double by, Values const& b) {
    std::ranges::transform(a, b, a.begin(), [&](double x, double y) { return x + by * y; });
    return a;
}

inline double inner_product(Values const& a, Values const& b) {
    return static_cast<double>(std::inner_product(a.begin(), a.end(), b.begin(), 0.0L));
}

inline double norm(Values const& a) {
    return std::sqrt(inner_product(a, a));
}

/// Fields and scalars as one vector, which only a root has of the fields.
template <class Acc>
class Unknowns {
public:
    explicit Unknowns(auto const&... all) { (add(all), ...); }

    Values get() const {
        Values values;
        for (auto const& part : parts_)
            std::ranges::copy(part.get(), std::back_inserter(values));
        return values;
    }

    void set(Values const& values) const {
        auto next = values.begin();
        for (auto const& part : parts_) {
            part.set({next, next + part.size});
            next += part.size;
        }
    }

    void randomise(unsigned seed, double low = -1, double high = 1) const {
        set(noise(std::accumulate(
                      parts_.begin(), parts_.end(), std::size_t{0},
                      [](std::size_t sum, Part const& part) { return sum + static_cast<std::size_t>(part.size); }),
                  seed, low, high));
    }

    Unknowns in(ad::Derivatives<Acc> const& derivatives) const {
        Unknowns found;
        for (auto const& part : parts_)
            part.add_derivative(found, derivatives);
        return found;
    }

private:
    struct Part {
        Index size;
        std::function<Values()> get;
        std::function<void(Values const&)> set;
        std::function<void(Unknowns&, ad::Derivatives<Acc> const&)> add_derivative;
    };

    void add(st::Scalar<Acc> const& scalar) {
        parts_.push_back({1, [=] { return Values{st::value(scalar)}; },
                          [=](Values const& values) { st::assign(scalar, values[0]); },
                          [=](Unknowns& to, ad::Derivatives<Acc> const& d) { to.add(d[scalar]); }});
    }

    template <class T, int N, st::Location L>
    void add(st::Field<T, N, Acc, L> const& field) {
        parts_.push_back(
            {product(extents(field)),
             [=] {
                 auto const values = st::gather(field);
                 return Values(values.begin(), values.end());
             },
             [=](Values const& values) { st::scatter(field, std::vector<T>(values.begin(), values.end())); },
             [=](Unknowns& to, ad::Derivatives<Acc> const& d) { to.add(d[field]); }});
    }

    std::vector<Part> parts_;
};

inline void check_close(double a, double b, double tolerance) {
    CAPTURE(a, b);
    CHECK(a != 0);
    CHECK(std::abs(a - b) <= tolerance * std::abs(a));
}

/// Leaves the unknowns as they were.
template <class Acc>
void check_products(std::function<void()> const& run, ad::Linearised<Acc> const& tangent,
                    ad::Linearised<Acc> const& adjoint, Unknowns<Acc> const& x) {
    auto const start = x.get();
    x.in(tangent).randomise(1, 0.1, 1);
    x.in(adjoint).randomise(2, 0.1, 1);
    auto const v = x.in(tangent).get();
    auto const w = x.in(adjoint).get();
    st::run(adjoint);
    CHECK((x.get() == start));
    st::run(tangent);
    auto const jv = x.in(tangent).get();
    check_close(inner_product(jv, w), inner_product(v, x.in(adjoint).get()), 1e-12);

    auto const after = [&](double by) {
        x.set(plus(start, by, v));
        run();
        return x.get();
    };
    auto const end = x.get();
    CHECK((after(0) == end));
    constexpr double epsilon = 1e-6;
    CHECK(norm(plus(jv, -0.5 / epsilon, plus(after(epsilon), -1, after(-epsilon)))) < 1e-7 * norm(jv));
    x.set(start);
}

/// With respect to all of these, which get random values from 0.5 to 1.5.
template <class Acc, class Signature>
void check_stage(st::Stage<Acc, Signature> const& stage, auto const&... all) {
    Unknowns<Acc> const x(all...);
    x.randomise(3, 0.5, 1.5);
    check_products([&] { st::run(stage); }, ad::tangent(stage, ad::wrt(all...)), ad::adjoint(stage, ad::wrt(all...)),
                   x);
}

struct SquaredDistance {
    SURI_FN constexpr void operator()(auto total, auto a, auto b) const { next(total) = (a - b) * (a - b) / 2; }
};

template <class Acc, int N>
auto distance_of(st::Grid<Acc, N> const& grid, auto const& field, auto const& wanted) {
    auto const total = st::make_scalar(grid, "distance");
    return ad::misfit(total, st::stage(SquaredDistance{}, st::sum_over(field).into(total), field, wanted));
}

} // namespace test
