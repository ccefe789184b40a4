#include </work/main/backends/gpu/event.hpp>
