#include "native_triad.hpp"

namespace bench {

__global__ void native_triad(double* a, double const* b, double const* c, double scale, long count) {
    long const i = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count)
        a[i] = b[i] + scale * c[i];
}

void launch_native_triad(double* a, double const* b, double const* c, double scale, long count) {
    native_triad<<<static_cast<unsigned>((count + 255) / 256), 256>>>(a, b, c, scale, count);
}

} // namespace bench
