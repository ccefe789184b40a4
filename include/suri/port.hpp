// The header of the C++ that `suri-port` writes. Nothing in it is for users.
#pragma once

#include <suri/port/program.hpp>
#include <suri/suri.hpp>

#include <array>
