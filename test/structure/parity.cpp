// Two kernels, each on Suri and in plain CUDA or HIP, whose machine code parity.cmake compares.
#include <suri/suri.hpp>

using Queue = suri::Queue<suri::AccDefault>;
using Array = suri::Buffer<double, 1, suri::AccDefault>;
constexpr int block_size = 256;

struct SuriAxpy {
    SURI_FN void operator()(suri::Accelerator auto const& acc, double a, auto x, auto y) const {
        for (auto i : suri::elements(acc, y.extents()))
            y[i] += a * x[i];
    }
};

struct SuriSum {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto values, auto totals) const {
        auto& partial = suri::shared<double[block_size], struct Partial>(acc);
        int const thread = suri::thread_number(acc);
        suri::Index const i = suri::index<suri::Grid, suri::Threads>(acc);
        partial[thread] = i < values.extents()[0] ? values[i] : 0;
        for (int half = block_size / 2; half > 0; half /= 2) {
            suri::sync_block(acc);
            if (thread < half)
                partial[thread] += partial[thread + half];
        }
        if (thread == 0)
            totals[suri::index<suri::Grid, suri::Blocks>(acc)] = partial[0];
    }
};

namespace {

struct Private : suri::Constant<double, Private> {};

} // namespace

/// Has no twin. A compiler that does not see that the host sets the constant leaves the load out.
struct ReadConstant {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto out) const {
        out[0] = suri::constant<Private>(acc);
    }
};

void launch_all(Queue const& queue, Array const& x, Array const& y) { // NOLINT(misc-use-internal-linkage)
    suri::launch(queue, y.extents(), SuriAxpy{}, 2.0, x, y);
    suri::launch(queue, suri::WorkDiv<1>{.threads = block_size}, SuriSum{}, x, y);
    suri::launch(queue, 1, ReadConstant{}, y);
}

#if SURI_GPU_COMPILER
__global__ void NativeAxpy(double a, double const* x, double* y, long count) {
    long const stride = static_cast<long>(gridDim.x) * blockDim.x;
    for (long i = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += stride)
        y[i] += a * x[i];
}

__global__ void NativeSum(double const* values, long count, double* totals) {
    __shared__ double partial[block_size];
    int const thread = static_cast<int>(threadIdx.x);
    long const i = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    partial[thread] = i < count ? values[i] : 0;
    for (int half = block_size / 2; half > 0; half /= 2) {
        __syncthreads();
        if (thread < half)
            partial[thread] += partial[thread + half];
    }
    if (thread == 0)
        totals[blockIdx.x] = partial[0];
}
#endif
