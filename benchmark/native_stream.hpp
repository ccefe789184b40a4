#pragma once

namespace bench {

/// In plain CUDA, on the default stream: operation 0 to 4 of copy, mul, add, triad and dot. Only dot waits, and returns
/// its result.
double native_stream(int operation, double* a, double const* b, double const* c, double scale, long count);

} // namespace bench
