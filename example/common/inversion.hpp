// What the inversions share: a check of the gradient, its cost, the descent and the picture.
#pragma once

#include "example.hpp"

#include <suri/autodiff.hpp>
#include <suri/io/picture.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

namespace example {

struct Step {
    SURI_FN constexpr void operator()(auto to, auto from, auto by, auto direction) const {
        next(to) = from + by * direction;
    }
};

struct Product {
    SURI_FN constexpr auto operator()(auto a, auto b) const { return a * b; }
};

struct Clamp {
    SURI_FN constexpr void operator()(auto x, auto low, auto high) const { next(x) = min(max(x, low), high); }
};

/// Recovers a field `x` that a misfit depends on.
template <class Acc, class Field>
struct Inversion {
    /// Reports on the gradient at the first guess, descends from there, and draws the truth above the result.
    void solve(Run& run) {
        double const first = gradient.misfit();
        double const first_error = distance(x, truth);
        run.report("gradient_error", gradient_error());
        run.report("cost_ratio", cost_ratio());
        run.report("misfit_ratio", descend(run.iterations) / first);
        run.report("error_ratio", distance(x, truth) / first_error);
        if (!run.output.empty())
            draw(run.output);
    }

    suri::autodiff::Gradient<Acc> gradient;
    Field x;
    Field truth;
    double low; ///< x stays between these, where the steps are stable
    double high;
    std::function<Field()> make_field;
    std::function<void()> reset;     ///< to the state before the first step
    std::function<void()> advance;   ///< through all steps, one at a time
    std::function<double()> compare; ///< the misfit after that

private:
    static void set(Field const& to, Field const& from, double by, Field const& direction) {
        suri::stencil::run(suri::stencil::stage(Step{}, to, from, by, direction));
    }

    static double dot(Field const& a, Field const& b) { return suri::stencil::sum_of(Product{}, a, b); }

    double distance(Field const& a, Field const& b) const {
        auto const gap = make_field();
        set(gap, a, -1, b);
        return std::sqrt(dot(gap, gap));
    }

    /// Against central differences of plain runs, along a random direction.
    double gradient_error() const {
        auto const start = make_field();
        auto const direction = make_field();
        set(start, x, 0, x);
        suri::stencil::assign(direction, [random = std::mt19937(1)](double, double) mutable {
            return std::uniform_real_distribution(-1.0, 1.0)(random);
        });
        auto const misfit_at = [&](double by) {
            set(x, start, by, direction);
            advance();
            double const misfit = compare();
            reset();
            return misfit;
        };
        double const by = 1e-5 * (high - low);
        double const slope = (misfit_at(by) - misfit_at(-by)) / (2 * by);
        set(x, start, 0, start);
        return std::abs(dot(gradient[x], direction) / slope - 1);
    }

    /// The two take turns, so that a machine whose speed drifts slows both alike.
    double cost_ratio() const {
        auto const seconds_for = [](auto const& work) {
            auto const start = std::chrono::steady_clock::now();
            work();
            return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        };
        double ratios[9];
        for (double& ratio : ratios) {
            double const plain = seconds_for(advance);
            reset();
            ratio = seconds_for([&] { update(gradient); }) / plain;
        }
        std::ranges::sort(ratios);
        return ratios[std::size(ratios) / 2];
    }

    /// Steepest descent, with Barzilai and Borwein's lengths. The misfit may rise on the way, so it keeps the best.
    double descend(suri::Index iterations) const {
        auto const best = make_field();
        auto const move = make_field();
        auto const change = make_field();
        auto const slope = gradient[x];
        double least = gradient.misfit();
        double length = 0.01 * (high - low) / std::max(suri::stencil::max(slope), -suri::stencil::min(slope));
        set(best, x, 0, x);
        for (suri::Index iteration = 0; iteration < iterations && std::isfinite(length); ++iteration) {
            set(move, x, 0, x);
            set(change, slope, 0, slope);
            set(x, x, -length, slope);
            suri::stencil::run(suri::stencil::stage(Clamp{}, x, low, high));
            if (double const misfit = update(gradient); misfit < least) {
                least = misfit;
                set(best, x, 0, x);
            }
            set(move, x, -1, move);
            set(change, slope, -1, change);
            length = std::abs(dot(move, change)) / dot(change, change);
        }
        set(x, best, 0, best);
        return least;
    }

    void draw(std::string const& path) const {
        auto both = suri::stencil::gather(x);
        std::ranges::copy(suri::stencil::gather(truth), std::back_inserter(both));
        if (auto const size = extents(x); !both.empty())
            suri::io::write_png(path, suri::View<double, 2>(both.data(), {size[0], 2 * size[1]}),
                                {.caption = "true above found"});
    }
};

} // namespace example
