#include </work/main/backends/fibers/memory.hpp>
