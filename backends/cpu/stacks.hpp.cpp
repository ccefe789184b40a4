#include </work/main/backends/cpu/stacks.hpp>
