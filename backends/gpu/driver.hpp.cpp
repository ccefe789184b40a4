#include </work/main/backends/gpu/driver.hpp>
