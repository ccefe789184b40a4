#include </work/main/backends/cuda/nvtx.hpp>
