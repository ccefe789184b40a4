// Sums and extremes in a sweep's registers, against a superaccumulator that takes each value on its own. Built once for
// each instruction set.
#include <support/catch.hpp>
#include <support/model.hpp>

#include <algorithm>
#include <cmath>
#include <thread>

namespace test {
namespace {

struct SumAndExtremes {
    SURI_FN constexpr void operator()(auto total, auto least, auto greatest, auto F) const {
        next(total) = F;
        next(least) = F;
        next(greatest) = F;
    }
};

/// Each kind of data makes the registers start again, or hand values to the list, in its own way.
template <class T>
T value_of_kind(unsigned kind, std::size_t i, std::mt19937& random) {
    constexpr int widest = std::numeric_limits<T>::max_exponent - 16;
    double const unit = std::uniform_real_distribution(-1.0, 1.0)(random);
    int const step = static_cast<int>(i / 37);
    switch (kind) {
    case 0:
        return static_cast<T>(unit * unit);
    case 1:
        return static_cast<T>(std::ldexp(unit, static_cast<int>(random() % (2 * widest + 60)) - widest - 60));
    case 2:
        return static_cast<T>(std::ldexp(unit, step % (2 * widest) - widest));
    case 3:
        return static_cast<T>(std::ldexp(unit, widest - step % (2 * widest + 60)));
    case 4: // These come as near to the registers' bound as they can, and all have one sign.
        return static_cast<T>(i < 64 ? 1 : 15.9 + 0.09 * unit);
    case 5:
        return static_cast<T>(random() % 200 == 0 ? unit * 1e9 : random() % 2 == 0 ? 0 : unit);
    default:
        return i != 5000 ? static_cast<T>(unit) : kind == 6 ? std::numeric_limits<T>::infinity() : std::nanf("");
    }
}

} // namespace

TEMPLATE_TEST_CASE("a stage's sums are exact and its extremes right, whatever the range of the values", "", float,
                   double) {
    for (unsigned seed = 0; seed < 24; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        Index const nx = seed < 8 ? 256 : 5 + static_cast<Index>(random() % 6000);
        auto const grid = st::make_grid<suri::AccSerial>(axis(nx), axis(20'000 / nx + 1));
        std::vector<TestType> values(static_cast<std::size_t>(product(cells(grid))));
        suri::detail::Superaccumulator exact{};
        for (std::size_t i = 0; i < values.size(); ++i)
            suri::detail::Superaccumulator::split(
                values[i] = value_of_kind<TestType>(seed % 8, i, random),
                [&](int word, Index amount) { exact.words[word] += static_cast<std::uint64_t>(amount); });
        auto const F = st::make_field<TestType>(grid, "F");
        st::scatter(F, values);
        auto const total = st::make_scalar(grid, "total");
        auto const least = st::make_scalar(grid, "least");
        auto const greatest = st::make_scalar(grid, "greatest");
        st::run(st::stage(SumAndExtremes{}, st::sum_over(F).into(total), st::min_over(F).into(least),
                          st::max_over(F).into(greatest), F));
        if (seed % 8 == 7) {
            CHECK((std::isnan(st::value(total)) && std::isnan(st::value(least)) && std::isnan(st::value(greatest))));
            continue;
        }
        CHECK(st::value(total) == exact.take(suri::detail::Reduction::sum));
        CHECK(st::value(least) == std::ranges::min(values));
        CHECK(st::value(greatest) == std::ranges::max(values));
    }
}

TEST_CASE("a thread can still reduce while its objects are being destroyed") {
    // The main thread is in this state while a program's static destructors run.
    struct Summing {
        ~Summing() { sum_ones(); }

        void sum_ones() const {
            auto const grid = st::make_grid<suri::AccSerial>(axis(100));
            auto const F = st::make_field<double>(grid, "F");
            st::assign(F, 1);
            auto const scalar = st::make_scalar(grid, "total");
            st::run(st::stage(SumAndExtremes{}, st::sum_over(F).into(scalar),
                              st::min_over(F).into(st::make_scalar(grid, "least")),
                              st::max_over(F).into(st::make_scalar(grid, "greatest")), F));
            *total += st::value(scalar);
        }

        double* total;
    };
    double total = 0;
    std::thread([&] {
        thread_local Summing const made_first{&total};
        made_first.sum_ones();
    }).join();
    CHECK(total == 200);
}

} // namespace test
