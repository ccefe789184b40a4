// Implicit problems, and the transfers between a grid and its coarsened twin. Link suri::solve.
#pragma once

#include <suri/solve/solve.hpp>
#include <suri/solve/transfer.hpp>
#include <suri/stencil.hpp>
