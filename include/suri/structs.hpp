// The portability layer with structs of buffers, and structs of arrays.
#pragma once

#include <suri/memory/soa.hpp>
#include <suri/memory/struct_argument.hpp>
#include <suri/suri.hpp>
