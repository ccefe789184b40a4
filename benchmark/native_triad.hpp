#pragma once

namespace bench {

/// `a = b + scale * c` in plain CUDA, on the default stream.
void launch_native_triad(double* a, double const* b, double const* c, double scale, long count);

} // namespace bench
