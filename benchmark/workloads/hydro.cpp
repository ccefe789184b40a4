// A step of many light stages, in the manner of CloverLeaf: gas on a staggered grid, with the velocity at the nodes. A
// Lagrangian predictor and corrector come first, and then mass and energy are advected along each axis.
#include "workload.hpp"

namespace {

namespace st = suri::stencil;

constexpr double dt = 0.02;

struct IdealGas {
    SURI_FN constexpr void operator()(auto p, auto rho, auto e) const { next(p) = 0.4 * rho * e; }
};

struct Viscosity {
    SURI_FN constexpr void operator()(auto q, auto rho, auto u, auto v) const {
        auto const squeeze = min(avg_y(ddx(u)) + avg_x(ddy(v)), 0)();
        next(q) = 2 * rho * squeeze * squeeze;
    }
};

struct Compress {
    SURI_FN constexpr void operator()(auto rho1, auto e1, auto rho, auto e, auto p, auto q, auto u, auto v,
                                      auto time) const {
        auto const growth = (time * (avg_y(ddx(u)) + avg_x(ddy(v))))();
        next(e1) = e - (p + q) / rho * growth;
        next(rho1) = rho / (1 + growth);
    }
};

struct Accelerate {
    SURI_FN constexpr void operator()(auto u, auto v, auto rho, auto p, auto q) const {
        auto const kick = dt / avg_x(avg_y(rho));
        next(u) = u - kick * avg_y(ddx(p + q));
        next(v) = v - kick * avg_x(ddy(p + q));
    }
};

template <int Axis>
struct Carry {
    SURI_FN constexpr void operator()(auto mass, auto heat, auto rho, auto e, auto velocity) const {
        constexpr int x = Axis == 0 ? 1 : 0;
        constexpr int y = 1 - x;
        auto const volume = 0.5 * dt * (velocity() + velocity(y, x));
        auto const moved = volume * select(volume > 0, rho(-x, -y), rho());
        next(mass) = moved;
        next(heat) = moved * select(volume > 0, e(-x, -y), e());
    }
};

template <int Axis>
struct Remap {
    SURI_FN constexpr void operator()(auto rho, auto e, auto rho1, auto e1, auto mass, auto heat) const {
        constexpr int x = Axis == 0 ? 1 : 0;
        constexpr int y = 1 - x;
        auto const remapped = rho1() + mass() - mass(x, y);
        next(e) = (rho1() * e1() + heat() - heat(x, y)) / remapped;
        next(rho) = remapped;
    }
};

double density_at(double x, double y, double /*z*/ = 0) {
    return 1 + 0.2 * std::sin(0.05 * x) * std::cos(0.03 * y);
}

class PlainHydro {
public:
    explicit PlainHydro(long n)
        : blocks_(bench::array_of<10>([&](std::size_t) { return plain::Block<double>(n, 2); })) {
        for (std::size_t i = 0; i < 5; ++i)
            blocks_[i].assign_with_ghosts(density_at);
    }

    plain::Block<double> const& density() const { return blocks_[0]; }

    void step() const {
        ideal_gas(rho_, e_);
        cells(0, [q = q_, rho = rho_, u = u_, v = v_, row = row_](long i) {
            double const squeeze = std::min(divergence(u, v, i, row), 0.0);
            q[i] = 2 * rho[i] * squeeze * squeeze;
        });
        compress(dt / 2);
        ideal_gas(rho1_, e1_);
        cells(1, [u = u_, v = v_, rho = rho_, p = p_, q = q_, row = row_](long i) {
            double const kick = 2 * dt / (rho[i] + rho[i - 1] + rho[i - row] + rho[i - row - 1]);
            double const rising = p[i] + q[i] - p[i - row - 1] - q[i - row - 1];
            double const falling = p[i - row] + q[i - row] - p[i - 1] - q[i - 1];
            u[i] -= kick * (rising + falling);
            v[i] -= kick * (rising - falling);
        });
        compress(dt);
        advect(rho1_, e1_, rho1_, e1_, u_, 1, row_);
        advect(rho_, e_, rho1_, e1_, v_, row_, 1);
    }

private:
    static double divergence(double const* u, double const* v, long i, long row) {
        return 0.5 * (u[i + 1] - u[i] + u[i + row + 1] - u[i + row] + v[i + row] - v[i] + v[i + row + 1] - v[i + 1]);
    }

    [[gnu::always_inline]] void cells(long more, auto const& compute) const {
        bench::for_cells(density(), more, compute);
    }

    void ideal_gas(double const* rho, double const* e) const {
        cells(0, [=, p = p_](long i) { p[i] = 0.4 * rho[i] * e[i]; });
    }

    void compress(double time) const {
        cells(0,
              [time, rho1 = rho1_, e1 = e1_, rho = rho_, e = e_, p = p_, q = q_, u = u_, v = v_, row = row_](long i) {
                  double const growth = time * divergence(u, v, i, row);
                  e1[i] = e[i] - (p[i] + q[i]) / rho[i] * growth;
                  rho1[i] = rho[i] / (1 + growth);
              });
    }

    void advect(double* rho, double* e, double const* rho1, double const* e1, double const* velocity, long along,
                long across) const {
        cells(1, [=, mass = mass_, heat = heat_](long i) {
            double const volume = 0.5 * dt * (velocity[i] + velocity[i + across]);
            double const sides[] = {rho1[i - along], rho1[i], e1[i - along], e1[i]};
            double const moved = volume * (volume > 0 ? sides[0] : sides[1]);
            mass[i] = moved;
            heat[i] = moved * (volume > 0 ? sides[2] : sides[3]);
        });
        cells(0, [=, mass = mass_, heat = heat_](long i) {
            double const remapped = rho1[i] + mass[i] - mass[i + along];
            e[i] = (rho1[i] * e1[i] + heat[i] - heat[i + along]) / remapped;
            rho[i] = remapped;
        });
    }

    std::array<plain::Block<double>, 10> blocks_;
    long row_ = blocks_[0].row;
    double* rho_ = blocks_[0].at(0, 0);
    double* e_ = blocks_[1].at(0, 0);
    double* rho1_ = blocks_[2].at(0, 0);
    double* e1_ = blocks_[3].at(0, 0);
    double* p_ = blocks_[4].at(0, 0);
    double* q_ = blocks_[5].at(0, 0);
    double* u_ = blocks_[6].at(0, 0);
    double* v_ = blocks_[7].at(0, 0);
    double* mass_ = blocks_[8].at(0, 0);
    double* heat_ = blocks_[9].at(0, 0);
};

void workload_hydro(benchmark::State& state) {
    constexpr int steps = 20;
    long const n = bench::at_run_time(1920);
    auto const grid = bench::make_square<bench::OneThread>(n);
    auto const field = [&](char const* name, auto... location) {
        return st::make_field<double>(grid, name, location..., st::even());
    };
    auto const rho = field("rho");
    auto const e = field("e");
    auto const rho1 = field("rho1");
    auto const e1 = field("e1");
    auto const p = field("p");
    auto const q = field("q");
    auto const u = field("u", st::node);
    auto const v = field("v", st::node);
    auto const mass_x = field("mass_x", st::face_x);
    auto const heat_x = field("heat_x", st::face_x);
    auto const mass_y = field("mass_y", st::face_y);
    auto const heat_y = field("heat_y", st::face_y);
    for (auto const& gas : {rho, e})
        st::assign(gas, [](double x, double y) { return density_at(x, y); });
    auto const step = st::make_step(
        st::stage(IdealGas{}, p, rho, e), st::stage(Viscosity{}, q, rho, u, v),
        st::stage(Compress{}, rho1, e1, rho, e, p, q, u, v, dt / 2), st::stage(IdealGas{}, p, rho1, e1),
        st::stage(Accelerate{}, u, v, rho, p, q), st::stage(Compress{}, rho1, e1, rho, e, p, q, u, v, dt),
        st::stage(Carry<0>{}, mass_x, heat_x, rho1, e1, u), st::stage(Remap<0>{}, rho1, e1, rho1, e1, mass_x, heat_x),
        st::stage(Carry<1>{}, mass_y, heat_y, rho1, e1, v), st::stage(Remap<1>{}, rho, e, rho1, e1, mass_y, heat_y));
    PlainHydro const plain(n);
    auto const ours = [&] { st::run(step, steps); };
    auto const baseline = bench::repeated(steps, [&] { plain.step(); });
    ours();
    baseline();
    if (bench::require(state, bench::agree_inside(rho, plain.density(), 4L * steps, 1e-11), "the results differ"))
        bench::compare(state, bench::at_least(1.0), ours, baseline);
}

SURI_COMPARISON(workload_hydro, 5);

} // namespace
