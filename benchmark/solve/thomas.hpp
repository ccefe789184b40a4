// Thomas's algorithm for u - dt * d(k * du) = old along one axis, on cells of width 1 between insulated walls.
// With `Varies`, k is a field on the faces that is zero on the walls. Otherwise it is 1.
#pragma once

#include "../plain_block.hpp"

namespace plain {

template <bool Varies>
class Thomas {
public:
    /// Blocks need one layer of ghosts, and a size that is a multiple of `lanes`.
    using Cells = Block<double>;
    static constexpr long lanes = Cells::line;

    /// Constant coefficients are factored once. Varying ones are factored in each solve, since a division takes less
    /// time than reading a second field of factors.
    Thomas(Cells const& k, double dt) : k_(k), dt_(dt), factors_(k.n + 1), pivots_(k.n) {
        double* const factor = factors_.data() + 1;
        for (long i = 0; i < k.n; ++i) {
            double const below = i > 0 ? dt : 0;
            double const above = i + 1 < k.n ? dt : 0;
            pivots_.data()[i] = 1 / (1 + above + below * (1 - factor[i - 1]));
            factor[i] = above * pivots_.data()[i];
        }
    }

    /// Solves one row of columns at a time, so that back substitution finds it in the cache. The ghosts of `u` must be
    /// zero.
    void along_z(Cells const& u, Cells const& old) const {
        long const n = u.n;
        long const row = u.row;
        long const plane = u.plane;
#pragma omp parallel
        {
            std::vector<double> scratch(static_cast<std::size_t>(Varies ? (n + 1) * row : row));
#pragma omp for
            for (long j = 0; j < n; ++j) {
                auto const factors = [&](long s) { return scratch.data() + (Varies ? (s + 1) * row : 0); };
                for (long s = 0; s < n; ++s) {
                    for (long i = 0; i < n; i += lanes) {
                        prefetch(u.at(i, j, s + 1), old.at(i, j, s + 1), k_.at(i, j, s + 2));
                        eliminate(s, u.at(i, j, s), plane, old.at(i, j, s), k_.at(i, j, s), plane, factors(s) + i, row);
                    }
                }
                for (long s = n - 2; s >= 0; --s)
                    substitute(s, n, u.at(0, j, s), plane, factors(s));
            }
        }
    }

    /// Transposes eight rows at a time, so that each row takes one SIMD lane.
    void along_x(Cells const& u, Cells const& old) const {
        long const n = u.n;
        long const row = u.row;
#pragma omp parallel
        {
            std::vector<double> scratch(static_cast<std::size_t>(3 * (n + 2) * lanes));
            double* const x = scratch.data() + lanes;
            double* const k = x + (n + 2) * lanes;
            double* const factors = k + (n + 2) * lanes;
#pragma omp for collapse(2)
            for (long s = 0; s < n; ++s) {
                for (long j = 0; j < n; j += lanes) {
                    for (long first = 0; first < n; first += 4) {
                        for (long lane = 0; lane < lanes; lane += 4) {
                            transpose(old.at(first, j + lane, s), row, x + first * lanes + lane, lanes);
                            if constexpr (Varies)
                                transpose(k_.at(first + 1, j + lane, s), row, k + (first + 1) * lanes + lane, lanes);
                        }
                        for (long i = first; i < first + 4; ++i) {
                            long const at = i * lanes;
                            prefetch(u.at(at, j, s), old.at(at, j + lanes, s), k_.at(at, j + lanes, s));
                            eliminate(i, x + at, lanes, x + at, k + at, lanes, factors + at, lanes);
                        }
                    }
                    for (long first = n - 4; first >= 0; first -= 4) {
                        for (long i = first + 3; i >= first; --i)
                            substitute(i, lanes, x + i * lanes, lanes, factors + i * lanes);
                        for (long lane = 0; lane < lanes; lane += 4)
                            transpose(x + first * lanes + lane, lanes, u.at(first, j + lane, s), row);
                    }
                }
            }
        }
    }

private:
    /// Takes `lanes` systems one step forward, to their unknown number `step`.
    void eliminate(long step, double* x, long x_pitch, double const* right, double const* k, long k_pitch,
                   double* factors, long factor_pitch) const {
        double const dt = dt_;
        double const constant_pivot = pivots_.data()[step];
#pragma omp simd
        for (long i = 0; i < lanes; ++i) {
            if constexpr (Varies) {
                double const below = dt * k[i];
                double const above = dt * k[i + k_pitch];
                double const pivot = 1 / (1 + above + below * (1 - factors[i - factor_pitch]));
                factors[i] = above * pivot;
                x[i] = (right[i] + below * x[i - x_pitch]) * pivot;
            } else {
                x[i] = (right[i] + dt * x[i - x_pitch]) * constant_pivot;
            }
        }
    }

    void substitute(long step, long count, double* x, long x_pitch, double const* factors) const {
        double const constant_factor = factors_.data()[step + 1];
#pragma omp simd
        for (long i = 0; i < count; ++i)
            x[i] += (Varies ? factors[i] : constant_factor) * x[i + x_pitch];
    }

    /// The processor's own prefetcher loses track of short rows.
    static void prefetch(double const* u, double const* old, double const* k) {
        __builtin_prefetch(u, 1, 2);
        __builtin_prefetch(old, 0, 2);
        if constexpr (Varies)
            __builtin_prefetch(k, 0, 2);
    }

    /// Transposes 4 × 4 numbers.
    static void transpose(double const* __restrict from, long from_pitch, double* __restrict to, long to_pitch) {
        for (long i = 0; i < 4; ++i)
            for (long j = 0; j < 4; ++j)
                to[i * to_pitch + j] = from[j * from_pitch + i];
    }

    Cells const& k_;
    double dt_;
    Array<double> factors_;
    Array<double> pivots_;
};

} // namespace plain
