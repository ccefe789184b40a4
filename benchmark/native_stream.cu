#include "native_stream.hpp"

#include <numeric>

namespace bench {
namespace {

constexpr int dot_threads = 1024;

template <int Operation>
__global__ void update(double* a, double const* b, double const* c, double scale, long count) {
    long const i = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count)
        a[i] = Operation == 0   ? b[i]
               : Operation == 1 ? scale * b[i]
               : Operation == 2 ? b[i] + c[i]
                                : b[i] + scale * c[i];
}

__global__ void __launch_bounds__(dot_threads) dot(double* totals, double const* b, double const* c, long count) {
    __shared__ double partial[dot_threads];
    double total = 0;
    for (long i = static_cast<long>(blockIdx.x) * dot_threads + threadIdx.x; i < count; i += gridDim.x * dot_threads)
        total += b[i] * c[i];
    partial[threadIdx.x] = total;
    for (unsigned half = dot_threads / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        totals[blockIdx.x] = partial[0];
}

/// Four blocks for each multiprocessor, whose totals go straight to pinned memory.
struct DotTotals {
    DotTotals() {
        cudaDeviceGetAttribute(&blocks, cudaDevAttrMultiProcessorCount, 0);
        blocks *= 4;
        cudaMallocHost(&data, static_cast<std::size_t>(blocks) * sizeof(double));
    }

    int blocks = 0;
    double* data = nullptr;
};

} // namespace

double native_stream(int operation, double* a, double const* b, double const* c, double scale, long count) {
    if (operation == 4) {
        static DotTotals const totals;
        dot<<<static_cast<unsigned>(totals.blocks), dot_threads>>>(totals.data, b, c, count);
        cudaDeviceSynchronize();
        return std::accumulate(totals.data, totals.data + totals.blocks, 0.0);
    }
    auto const kernel = operation == 0   ? update<0>
                        : operation == 1 ? update<1>
                        : operation == 2 ? update<2>
                                         : update<3>;
    kernel<<<static_cast<unsigned>((count + 255) / 256), 256>>>(a, b, c, scale, count);
    return 0;
}

} // namespace bench
