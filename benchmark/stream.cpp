#include "stream.hpp"

#include <numeric>

#ifdef SURI_HAS_TBB
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_reduce.h>
#endif

namespace {

using bench::Stream;
constexpr long count = bench::stream_count;

template <Stream Op>
double element(double b, double c) {
    return Op == Stream::copy  ? b
           : Op == Stream::mul ? bench::stream_scale * b
           : Op == Stream::add ? b + c
                               : b + bench::stream_scale * c;
}

/// With totals of its own, since a `simd` reduction has only one register of them. The length is a multiple of 16.
double dot_of(double const* b, double const* c, long first, long last) {
    double totals[16]{};
    for (long i = first; i < last; i += 16)
        for (int lane = 0; lane < 16; ++lane)
            totals[lane] += b[i + lane] * c[i + lane];
    return std::accumulate(totals, totals + 16, 0.0);
}

constexpr long dot_part = 65536;

template <Stream Op>
double with_openmp(double* __restrict a, double const* __restrict b, double const* __restrict c) {
    double dot = 0;
    if constexpr (Op == Stream::dot) {
#pragma omp parallel for reduction(+ : dot)
        for (long first = 0; first < count; first += dot_part)
            dot += dot_of(b, c, first, first + dot_part);
    } else {
#pragma omp parallel for simd
        for (long i = 0; i < count; ++i)
            a[i] = element<Op>(b[i], c[i]);
    }
    return dot;
}

template <Stream Op>
void stream_openmp(benchmark::State& state) {
    bench::compare_stream<Op, suri::AccOpenMp>(state, 0.97, 1, with_openmp<Op>);
}

SURI_STREAM_COMPARISONS(stream_openmp, 100);

#ifdef SURI_HAS_TBB
template <Stream Op>
double with_tbb(double* a, double const* b, double const* c) {
    using Range = tbb::blocked_range<long>;
    if constexpr (Op == Stream::dot) {
        auto const part = [=](Range const& range, double dot) {
            return dot + dot_of(b, c, range.begin() * dot_part, range.end() * dot_part);
        };
        return tbb::parallel_reduce(Range(0, count / dot_part), 0.0, part, std::plus());
    } else {
        auto const part = [=](Range const& range) {
#pragma omp simd
            for (long i = range.begin(); i < range.end(); ++i)
                a[i] = element<Op>(b[i], c[i]);
        };
        tbb::parallel_for(Range(0, count), part, tbb::static_partitioner());
        return 0;
    }
}

template <Stream Op>
void stream_tbb(benchmark::State& state) {
    bench::compare_stream<Op, suri::AccTbb>(state, 0.97, 1, with_tbb<Op>);
}

SURI_STREAM_COMPARISONS(stream_tbb, 100);
#endif

} // namespace
