#include </work/main/backends/cpu/fiber.hpp>
