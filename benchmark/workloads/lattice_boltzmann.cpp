// Lattice Boltzmann on the D3Q19 lattice: a force drives a periodic flow round a sphere, from which particles bounce
// back.
#include "workload.hpp"

namespace {

namespace st = suri::stencil;

constexpr std::size_t directions = 19;
constexpr double relaxation = 1.07;
constexpr double force = 1e-6;

struct Direction {
    int x, y, z;
    double weight;
    std::size_t opposite;
};

constexpr auto lattice = [] {
    std::array<Direction, directions> all{};
    std::size_t count = 0;
    for (int code = 0; code < 27; ++code) {
        int const x = code % 3 - 1;
        int const y = code / 3 % 3 - 1;
        int const z = code / 9 - 1;
        if (int const square = x * x + y * y + z * z; square < 3) {
            all[count] = {x, y, z, square == 0 ? 1.0 / 3 : 1.0 / 18 / square, directions - 1 - count};
            ++count;
        }
    }
    return all;
}();

// The stencil is written once with pragmas that unroll its loops, and once without.
#define STREAM_AND_COLLIDE(Name, LOOP)                                                                                 \
    struct Name {                                                                                                      \
        SURI_FN constexpr void operator()(auto f, auto solid) const {                                                  \
            std::array<decltype(f[0]()), directions> g;                                                                \
            LOOP for (std::size_t q = 0; q < directions; ++q) {                                                        \
                auto const c = lattice[q];                                                                             \
                g[q] = select(solid(-c.x, -c.y, -c.z) != 0, f[c.opposite](), f[q](-c.x, -c.y, -c.z));                  \
            }                                                                                                          \
            COLLIDE(LOOP, next(f[q]))                                                                                  \
        }                                                                                                              \
    };

// Both sides relax the populations `g` with these lines.
#define COLLIDE(LOOP, result)                                                                                          \
    auto density = g[0];                                                                                               \
    auto u = lattice[0].x * g[0];                                                                                      \
    auto v = lattice[0].y * g[0];                                                                                      \
    auto w = lattice[0].z * g[0];                                                                                      \
    LOOP for (std::size_t q = 1; q < directions; ++q) {                                                                \
        density += g[q];                                                                                               \
        u = lattice[q].x == 0 ? u : u + lattice[q].x * g[q];                                                           \
        v = lattice[q].y == 0 ? v : v + lattice[q].y * g[q];                                                           \
        w = lattice[q].z == 0 ? w : w + lattice[q].z * g[q];                                                           \
    }                                                                                                                  \
    auto const volume = 1 / density;                                                                                   \
    u *= volume;                                                                                                       \
    v *= volume;                                                                                                       \
    w *= volume;                                                                                                       \
    auto const at_rest = 1 - 1.5 * (u * u + v * v + w * w);                                                            \
    LOOP for (std::size_t q = 0; q < directions; ++q) {                                                                \
        auto const c = lattice[q];                                                                                     \
        auto const along = c.x * u + c.y * v + c.z * w;                                                                \
        auto const equilibrium = c.weight * density * (at_rest + along * (3 + 4.5 * along));                           \
        (result) = g[q] + relaxation * (equilibrium - g[q]) + 3 * c.weight * c.x * force;                              \
    }

#define UNROLLED _Pragma("GCC unroll 19")
#define NATURAL
STREAM_AND_COLLIDE(Unrolled, UNROLLED)
STREAM_AND_COLLIDE(Natural, NATURAL)

double sphere(double x, double y, double z) {
    return std::hypot(x - 12, y - 12, z - 12) < 6 ? 1 : 0;
}

class PlainLattice {
public:
    explicit PlainLattice(long cells)
        : n_(cells), row_(cells + 2), plane_(row_ * row_), size_(plane_ * row_ + 9), now_(long{directions} * size_),
          next_(long{directions} * size_), solid_(size_) {
        for (std::size_t q = 0; q < directions; ++q)
            std::fill_n(population(q), size_, lattice[q].weight);
        auto const centre = [](long i) { return static_cast<double>(i) - 0.5; };
        for (long i = 0; i < plane_ * row_; ++i)
            solid_.data()[i] = sphere(centre(i % row_), centre(i / row_ % row_), centre(i / plane_));
    }

    void step() {
        for (std::size_t q = 0; q < directions; ++q) {
            wrap(population(q), lattice[q].x, 1, row_, plane_);
            wrap(population(q), lattice[q].y, row_, 1, plane_);
            wrap(population(q), lattice[q].z, plane_, 1, row_);
        }
        for (long k = 1; k <= n_; ++k)
            for (long j = 1; j <= n_; ++j)
                sweep_row(now_.data(), next_.data(), solid_.data(), k * plane_ + j * row_ + 1);
        std::swap(now_, next_);
    }

    std::vector<double> cells(std::size_t q) const {
        std::vector<double> all;
        for (long k = 1; k <= n_; ++k)
            for (long j = 1; j <= n_; ++j)
                std::copy_n(population(q) + k * plane_ + j * row_ + 1, n_, std::back_inserter(all));
        return all;
    }

private:
    double* population(std::size_t q) const { return now_.data() + static_cast<long>(q) * size_; }

    /// Fills only the side from which the population streams in.
    void wrap(double* f, int velocity, long pitch, long inner, long outer) const {
        long const ghost = velocity > 0 ? 0 : (n_ + 1) * pitch;
        long const image = velocity > 0 ? n_ * pitch : pitch;
        for (long b = 0; b < row_ && velocity != 0; ++b)
            for (long a = 0; a < row_; ++a)
                f[ghost + b * outer + a * inner] = f[image + b * outer + a * inner];
    }

    void sweep_row(double const* __restrict f, double* __restrict next, double const* __restrict solid,
                   long first) const {
        long const row = row_;
        long const plane = plane_;
        long const size = size_;
        long const last = first + n_;
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
        for (long i = first; i < last; ++i) {
            double g[directions];
            UNROLLED for (std::size_t q = 0; q < directions; ++q) {
                auto const c = lattice[q];
                long const from = i - c.x - c.y * row - c.z * plane;
                double const arriving = f[static_cast<long>(q) * size + from];
                g[q] = arriving + solid[from] * (f[static_cast<long>(c.opposite) * size + i] - arriving);
            }
            COLLIDE(UNROLLED, next[static_cast<long>(q) * size + i])
        }
    }

    long n_;
    long row_;
    long plane_;
    long size_;
    plain::Array<double> now_, next_, solid_;
};

template <class Stencil>
void against_plain_loop(benchmark::State& state) {
    constexpr int steps = 60;
    long const n = bench::at_run_time(64);
    st::Axis const axis{.cells = n, .length = static_cast<double>(n), .periodic = true};
    auto const grid = st::make_grid<bench::OneThread>(axis, axis, axis);
    auto const f = bench::array_of<directions>([&](std::size_t q) {
        auto const population = st::make_field<double>(grid, "f");
        st::assign(population, lattice[q].weight);
        return population;
    });
    auto const solid = st::make_field<std::uint8_t>(grid, "solid");
    st::assign(solid, sphere);
    auto const step = st::make_step(st::stage(Stencil{}, f, solid));
    PlainLattice plain(n);
    bench::compare(
        state, bench::at_least(1.2), [&] { st::run(step, steps); }, bench::repeated(steps, [&] { plain.step(); }));
    bench::require(state, bench::agree(st::gather(f[3]), plain.cells(3), 1e-12), "the results differ");
}

void workload_lattice_boltzmann_unrolled(benchmark::State& state) {
    against_plain_loop<Unrolled>(state);
}

void workload_lattice_boltzmann_natural(benchmark::State& state) {
    against_plain_loop<Natural>(state);
}

SURI_COMPARISON(workload_lattice_boltzmann_unrolled, 5);
SURI_COMPARISON(workload_lattice_boltzmann_natural, 5);

} // namespace
