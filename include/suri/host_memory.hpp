// The portability layer with the registration of the host's own memory.
#pragma once

#include <suri/memory/register.hpp>
#include <suri/suri.hpp>
