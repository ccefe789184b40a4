#include </work/main/backends/cpu/shared_arena.hpp>
