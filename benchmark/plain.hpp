// The baselines' arrays. They use nothing of Suri, but get what a careful programmer would give them: alignment, huge
// pages, a parallel first touch, and starts that do not alias in the cache.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <vector>

#include <sys/mman.h>

namespace plain {

template <class T>
class Array {
public:
    explicit Array(long size, T value = 0) {
        constexpr std::size_t huge_page = std::size_t{2} << 20U;
        static std::size_t made = 0;
        std::size_t const stagger = made++ % 8 * 2368;
        std::size_t const pages = (static_cast<std::size_t>(size) * sizeof(T) + stagger) / huge_page + 1;
        memory_.reset(std::aligned_alloc(huge_page, pages * huge_page));
        if (!memory_)
            throw std::bad_alloc();
        madvise(memory_.get(), pages * huge_page, MADV_HUGEPAGE);
        data_ = reinterpret_cast<T*>(static_cast<char*>(memory_.get()) + stagger);
#pragma omp parallel for
        for (long i = 0; i < size; ++i)
            data_[i] = value;
    }

    T* data() const { return data_; }

private:
    struct Free {
        void operator()(void* memory) const { std::free(memory); }
    };

    std::unique_ptr<void, Free> memory_;
    T* data_;
};

/// n³ cells of width 1 inside one layer of ghosts.
template <class T>
struct Cube {
    explicit Cube(long cells) : n(cells), row(cells + 2), plane(row * row), values(plane * row) {}

    T* at(long i, long j, long k) const { return values.data() + (k + 1) * plane + (j + 1) * row + i + 1; }

    void assign(auto function) const {
#pragma omp parallel for
        for (long k = 0; k < n; ++k)
            for (long j = 0; j < n; ++j)
                for (long i = 0; i < n; ++i)
                    *at(i, j, k) = static_cast<T>(function(centre(i), centre(j), centre(k)));
        insulate();
    }

    /// Gives each ghost the value of the cell beside it.
    void insulate() const {
#pragma omp parallel for
        for (long a = 0; a < n; ++a) {
            for (long b = 0; b < n; ++b) {
                for (long const wall : {0L, n - 1}) {
                    long const ghost = wall == 0 ? -1 : n;
                    *at(ghost, b, a) = *at(wall, b, a);
                    *at(b, ghost, a) = *at(b, wall, a);
                    *at(b, a, ghost) = *at(b, a, wall);
                }
            }
        }
    }

    std::vector<T> cells() const {
        std::vector<T> all;
        all.reserve(static_cast<std::size_t>(n * n * n));
        for (long k = 0; k < n; ++k)
            for (long j = 0; j < n; ++j)
                all.insert(all.end(), at(0, j, k), at(n, j, k));
        return all;
    }

    static double centre(long i) { return static_cast<double>(i) + 0.5; }

    long n;
    long row;
    long plane;
    Array<T> values;
};

/// Between 1 and 2, and different in neighbouring cells. One copy of its code gives both sides the same rounding.
[[gnu::noinline]] inline double ripple(double x, double y, double z) {
    double const phase = 0.37 * x + 0.23 * y + 0.11 * z;
    return 1 + phase - std::floor(phase);
}

/// One step of diffusion at unit spacing, the way that it is usually written.
template <class T>
void diffuse(Cube<T>& field, Cube<T>& spare, T rate) {
    long const n = field.n;
    long const row = field.row;
    long const plane = field.plane;
#pragma omp parallel for
    for (long k = 0; k < n; ++k) {
        for (long j = 0; j < n; ++j) {
            T const* __restrict const t = field.at(0, j, k);
            T* __restrict const next = spare.at(0, j, k);
#pragma omp simd
            for (long i = 0; i < n; ++i)
                next[i] = t[i] + rate * (t[i - 1] + t[i + 1] + t[i - row] + t[i + row] + t[i - plane] + t[i + plane] -
                                         6 * t[i]);
        }
    }
    std::swap(field, spare);
}

} // namespace plain
