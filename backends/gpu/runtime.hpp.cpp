#include </work/main/backends/gpu/runtime.hpp>
