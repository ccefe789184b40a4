// Shallow ice of thickness H and surface S = bed + H, in metres and years: ∂H/∂t = ∇·(D ∇S) + M, with D = Γ H⁵ |∇S|² at
// the nodes, and a mass balance M that grows with height.
#pragma once

#include <suri/stencil.hpp>

#include <cmath>

namespace ice {

/// 2A (ρg)³ / 5, for Glen's law with A = 10⁻¹⁶ Pa⁻³ yr⁻¹.
inline constexpr double gamma = 2e-16 * (910 * 9.81) * (910 * 9.81) * (910 * 9.81) / 5;

/// The shape that a dome of ice on a flat bed takes (Halfar).
inline double dome(double height, double radius, double x, double y) {
    return height * std::pow(std::fmax(1 - std::pow(std::hypot(x, y) / radius, 4.0 / 3), 0.0), 3.0 / 7);
}

template <class T = double>
struct Climate {
    T gradient, snow_line, most;
};

/// One pass over memory, which also finds the greatest D for the next step.
struct Flow {
    SURI_FN constexpr void operator()(auto H, auto fastest, auto bed, auto climate, auto dt) const {
        auto const S = bed + H;
        auto const slope = avg_to(fastest, grad(S));
        auto const D = cached(pow(avg_to(fastest, H), 5) * (gamma * dot(slope, slope)));
        auto const M = min(climate.gradient * (S - climate.snow_line), climate.most);
        next(H) = max(H + dt * (div(avg_to(grad(S), D) * grad(S)) + M), 0);
        next(fastest) = D;
    }
};

/// Likewise with a fixed step, and with Γ times a `softness` at the nodes.
struct SoftFlow {
    SURI_FN constexpr void operator()(auto H, auto softness, auto bed, auto climate, auto dt) const {
        auto const S = bed + H;
        auto const slope = avg_to(softness, grad(S));
        auto const D = cached(softness * pow(avg_to(softness, H), 5) * (gamma * dot(slope, slope)));
        auto const M = min(climate.gradient * (S - climate.snow_line), climate.most);
        next(H) = max(H + dt * (div(avg_to(grad(S), D) * grad(S)) + M), 0);
    }
};

struct ChooseStep {
    SURI_FN constexpr void operator()(auto dt, auto fastest, auto h, auto longest, auto t, auto end) const {
        next(dt) = min(0.12 * h * h / fastest, min(longest, end - t));
    }
};

/// Steps stop at the time `end`. Each sets `dt` for the next, so a first one of no length only finds D.
auto make_step(auto const& grid, auto const& H, auto const& bed, auto const& dt, Climate<> const& climate,
               double longest, double end) {
    namespace st = suri::stencil;
    auto const fastest = st::make_scalar(grid, "fastest");
    return st::make_step(st::stage(Flow{}, H, st::max_over(grid, st::node).into(fastest), bed, climate, dt),
                         st::tick(grid, dt),
                         st::stage(ChooseStep{}, dt, fastest, st::spacing(grid)[0], longest, st::current_time, end));
}

} // namespace ice
