#include </work/main/backends/cpu/sequence.hpp>
