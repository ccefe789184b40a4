#include </work/main/backends/cpu/sanitizers.hpp>
