#include </work/main/backends/cpu/faults.hpp>
