// Euler's equations in two dimensions, with fifth-order WENO reconstruction and the HLLC flux. Both sides compute the
// fluxes through the faces with the same templates, and then their divergence.
#include "workload.hpp"

namespace {

namespace st = suri::stencil;

constexpr double heat_ratio = 1.4;
constexpr double dt = 0.02;

template <class T>
using State = std::array<T, 4>; // Density, momentum across the face and along it, and energy.

using std::sqrt;

SURI_FN constexpr double select(bool condition, double yes, double no) {
    return condition ? yes : no;
}

SURI_FN constexpr auto square(auto x) {
    return x * x;
}

/// Returns the value on the face between `c` and `d`, as seen from `c`.
SURI_FN constexpr auto reconstruct(auto a, auto b, auto c, auto d, auto e) {
    auto const left = 0.1 / square(1e-6 + 13.0 / 12 * square(a - 2 * b + c) + 0.25 * square(a - 4 * b + 3 * c));
    auto const middle = 0.6 / square(1e-6 + 13.0 / 12 * square(b - 2 * c + d) + 0.25 * square(b - d));
    auto const right = 0.3 / square(1e-6 + 13.0 / 12 * square(c - 2 * d + e) + 0.25 * square(3 * c - 4 * d + e));
    return (left * (2 * a - 7 * b + 11 * c) + middle * (5 * c - b + 2 * d) + right * (2 * c + 5 * d - e)) /
           (6 * (left + middle + right));
}

template <class T>
SURI_FN constexpr State<T> hllc(State<T> const& left, State<T> const& right) {
    auto const pressure = [](State<T> const& u, T volume) SURI_ALWAYS_INLINE {
        return (heat_ratio - 1) * (u[3] - 0.5 * volume * (u[1] * u[1] + u[2] * u[2]));
    };
    T const left_volume = 1 / left[0];
    T const right_volume = 1 / right[0];
    T const left_speed = left[1] * left_volume;
    T const right_speed = right[1] * right_volume;
    T const left_pressure = pressure(left, left_volume);
    T const right_pressure = pressure(right, right_volume);
    T const left_sound = sqrt(heat_ratio * left_pressure * left_volume);
    T const right_sound = sqrt(heat_ratio * right_pressure * right_volume);
    T const slowest =
        select(left_speed - left_sound < right_speed - right_sound, left_speed - left_sound, right_speed - right_sound);
    T const fastest =
        select(left_speed + left_sound > right_speed + right_sound, left_speed + left_sound, right_speed + right_sound);
    T const left_mass = left[0] * (slowest - left_speed);
    T const right_mass = right[0] * (fastest - right_speed);
    T const contact =
        (right_pressure - left_pressure + left_mass * left_speed - right_mass * right_speed) / (left_mass - right_mass);

    // The rest takes the upwind side of the contact.
    auto const upwind = [&](T a, T b) SURI_ALWAYS_INLINE { return select(contact >= 0, a, b); };
    State<T> const u{upwind(left[0], right[0]), upwind(left[1], right[1]), upwind(left[2], right[2]),
                     upwind(left[3], right[3])};
    T const speed = upwind(left_speed, right_speed);
    T const p = upwind(left_pressure, right_pressure);
    T const wave = upwind(slowest, fastest);
    T const inward = select(upwind(-slowest, fastest) > 0, wave, 0);
    T const star_pressure = p + upwind(left_mass, right_mass) * (contact - speed);
    T const gap = 1 / (wave - contact);
    T const squeeze = (wave - speed) * gap - 1;
    return {u[0] * (speed + inward * squeeze), u[1] * speed + p + inward * (u[1] * squeeze + (star_pressure - p) * gap),
            u[2] * (speed + inward * squeeze),
            (u[3] + p) * speed + inward * (u[3] * squeeze + (star_pressure * contact - p * speed) * gap)};
}

/// Returns the flux through the face below a cell. `at(k, i)` is variable `k`, `i` cells further along the axis.
SURI_FN constexpr auto flux_below(auto const& at) {
    State<decltype(at(0, 0))> left{};
    auto right = left;
#pragma GCC unroll 4
    for (std::size_t k = 0; k < 4; ++k) {
        left[k] = reconstruct(at(k, -3), at(k, -2), at(k, -1), at(k, 0), at(k, 1));
        right[k] = reconstruct(at(k, 2), at(k, 1), at(k, 0), at(k, -1), at(k, -2));
    }
    return hllc(left, right);
}

/// Along y, the two momenta change places.
constexpr std::size_t turned(std::size_t k, int axis) {
    return axis == 1 && (k == 1 || k == 2) ? 3 - k : k;
}

template <int Axis>
struct Flux {
    SURI_FN constexpr void operator()(auto F, auto U) const {
        auto const flux = flux_below([&](std::size_t k, int i) SURI_ALWAYS_INLINE {
            return U[turned(k, Axis)](Axis == 0 ? i : 0, Axis == 1 ? i : 0);
        });
        for (std::size_t k = 0; k < 4; ++k)
            next(F[turned(k, Axis)]) = flux[k];
    }
};

struct Update {
    SURI_FN constexpr void operator()(auto U, auto F, auto G) const {
        for (std::size_t k = 0; k < 4; ++k)
            next(U[k]) = U[k] - dt * (ddx(F[k]) + ddy(G[k]));
    }
};

double initial(std::size_t k, double x, double y) {
    double const wave = std::sin(0.05 * x + static_cast<double>(k)) * std::cos(0.03 * y);
    return k == 0 ? 1 + 0.2 * wave : k == 3 ? 3 + 0.5 * wave : 0.3 * wave;
}

struct PlainEuler {
    using Blocks = State<plain::Block<double>>;

    static Blocks blocks(long n) {
        return bench::array_of<4>([&](std::size_t) { return plain::Block<double>(n, 2); });
    }

    static State<double*> pointers(Blocks const& of) {
        return bench::array_of<4>([&](std::size_t k) { return of[k].at(0, 0); });
    }

    explicit PlainEuler(long n) : u(blocks(n)), f(blocks(n)), g(blocks(n)) {
        for (std::size_t k = 0; k < 4; ++k)
            u[k].assign_with_ghosts([k](double x, double y, double) { return initial(k, x, y); });
    }

    template <int Axis>
    void find_fluxes(Blocks const& fluxes) const {
        bench::for_cells(u[0], 1,
                         [from = pointers(u), to = pointers(fluxes), row = u[0].row](long cell) SURI_ALWAYS_INLINE {
                             auto const flux = flux_below([&](std::size_t k, int i) SURI_ALWAYS_INLINE {
                                 return from[turned(k, Axis)][cell + i * (Axis == 0 ? 1 : row)];
                             });
                             for (std::size_t k = 0; k < 4; ++k)
                                 to[turned(k, Axis)][cell] = flux[k];
                         });
    }

    void step() const {
        find_fluxes<0>(f);
        find_fluxes<1>(g);
        for (std::size_t k = 0; k < 4; ++k)
            bench::for_cells(u[0], 0,
                             [U = u[k].at(0, 0), F = f[k].at(0, 0), G = g[k].at(0, 0), row = u[0].row](long i) {
                                 U[i] -= dt * (F[i + 1] - F[i] + G[i + row] - G[i]);
                             });
    }

    Blocks u, f, g;
};

void workload_weno(benchmark::State& state) {
    constexpr int steps = 10;
    long const n = bench::at_run_time(400);
    auto const grid = bench::make_square<bench::OneThread>(n);
    auto const U = bench::array_of<4>([&](std::size_t k) {
        auto const field = st::make_field<double>(grid, "U", st::even());
        st::assign(field, [k](double x, double y) { return initial(k, x, y); });
        return field;
    });
    auto const F = bench::array_of<4>([&](std::size_t) { return st::make_field<double>(grid, "F", st::face_x); });
    auto const G = bench::array_of<4>([&](std::size_t) { return st::make_field<double>(grid, "G", st::face_y); });
    auto const step =
        st::make_step(st::stage(Flux<0>{}, F, U), st::stage(Flux<1>{}, G, U), st::stage(Update{}, U, F, G));
    PlainEuler const plain(n);
    auto const ours = [&] { st::run(step, steps); };
    auto const baseline = bench::repeated(steps, [&] { plain.step(); });
    ours();
    baseline();
    if (bench::require(state, bench::agree_inside(U[3], plain.u[3], 3L * steps + 1, 1e-10), "the results differ"))
        bench::compare(state, bench::at_least(1.0), ours, baseline);
}

SURI_COMPARISON(workload_weno, 9);

} // namespace
