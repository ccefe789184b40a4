// This header is for programs that call MPI themselves. Other programs only link suri::mpi.
#pragma once

#include <suri/ranks/ranks.hpp>

#include <mpi.h>

namespace suri::stencil {

/// Returns the ranks of a communicator, which must all make this call. Suri duplicates the communicator, so the caller
/// may use it or free it.
Ranks ranks_of(MPI_Comm communicator);

} // namespace suri::stencil
