#include </work/main/backends/common/memory/pool.hpp>
