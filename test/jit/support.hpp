#pragma once

#include <support/accelerators.hpp>
#include <support/setting.hpp>

#include <suri/jit.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <random>

namespace test {

namespace st = suri::stencil;
namespace jit = suri::jit;

template <class Field>
Field noisy(Field const& field, unsigned seed, double low = -1, double high = 1) {
    std::mt19937 random(seed);
    st::assign(field, [&](auto...) { return std::uniform_real_distribution(low, high)(random); });
    return field;
}

inline constexpr auto bits_of_nan = ~std::uint64_t{0};

/// The values of all, one after another. A NaN equals a NaN, and the two zeros differ.
std::vector<std::uint64_t> bits_of(auto const&... fields) {
    std::vector<std::uint64_t> bits;
    auto const add = [&](auto const& values) {
        for (double const value : values)
            bits.push_back(std::isnan(value) ? bits_of_nan : std::bit_cast<std::uint64_t>(value));
    };
    (add(st::gather(fields)), ...);
    return bits;
}

/// The stage as it was compiled in if there are no options, and otherwise a generated one that has not fallen back.
struct Form {
    std::optional<jit::Options> options;

    template <class Stage>
    Stage operator()(Stage const& stage) const {
        return options ? jit::generate(stage, *options) : stage;
    }

    void check(auto const& step) const {
        REQUIRE(mentions(st::explanation(step), "is generated as") == options.has_value());
    }

    static bool mentions(std::string const& text, std::string_view part) {
        return text.find(part) != std::string::npos;
    }
};

/// Between them, these use every kind of argument, and every operation.
struct Everything {
    // nvcc crashes on a tenth `auto` parameter.
    template <class Step, class Time, class Gain, class Number>
    SURI_FN constexpr void operator()(auto T, auto wet, auto label, auto mask, auto V, auto depth, auto across, auto r,
                                      auto at, Step step, Time time, Gain gain, Number k) const {
        auto const code = (whole(mask) & 6) | (at.x * at.y - step) % 3;
        auto const ratio = max(abs(-code), whole(k)) / min(at.y, 2) + whole(3 * T);
        auto const waves = sin(k * time) * cos(r.x(1, 0)) + tanh(r.y) * exp(-gain) + log(2 + T) * pow(2 + T, k);
        auto const tame = sqrt(abs(T)) / pow(2 + depth, -3) + pow(k, 2) * cached(T * across)(0, 1);
        auto const inside = (T < 0.5 && !(wet() >= k)) || code == 2 || T(1, 0) <= T(-1, 0);
        next(T) = select(inside, tanh(T - 0.01 * div(V) * waves), min(0.5, max(tame, -0.5)));
        next(wet) = select(k > 1 && gain != 0, wet() * 0.5 + ratio, 0) - T() * depth();
        next(label) = 1000 * T;
        next(mask) = code + 9;
        next(V) = V - gain * grad<4>(T);
    }
};

template <class Acc>
struct SampleFields {
    st::Grid<Acc, 2> grid =
        st::make_grid<Acc>(st::Axis{.cells = 37, .periodic = true}, st::Axis{.cells = 11, .origin = -1});
    st::Field<double, 2, Acc> T = noisy(st::make_field<double>(grid, "T", st::neumann(0.5)), 1);
    st::Field<float, 2, Acc> wet = noisy(st::make_field<float>(grid, "wet"), 2);
    st::Field<std::int32_t, 2, Acc> label = st::make_field<std::int32_t>(grid, "label");
    st::Field<std::uint8_t, 2, Acc> mask = noisy(st::make_field<std::uint8_t>(grid, "mask"), 3, 0, 255);
    decltype(st::make_vector_field<double>(grid, "", st::faces)) V =
        st::make_vector_field<double>(grid, "V", st::faces, st::odd());

    auto stage() const {
        return st::stage(Everything{}, T, inner(wet, 2), label, mask, V,
                         noisy(st::make_field<double>(grid, "depth", st::along_y), 4),
                         noisy(st::make_field<double>(grid, "across", st::along_x), 5), st::position, st::point_index,
                         st::step_number, st::current_time, st::make_scalar(grid, "gain", 0.01), 1.7);
    }
};

} // namespace test
