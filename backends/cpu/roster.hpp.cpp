#include </work/main/backends/cpu/roster.hpp>
