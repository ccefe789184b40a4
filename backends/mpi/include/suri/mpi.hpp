// For programs that use MPI themselves. Others only link suri::mpi.
#pragma once

#include <suri/ranks/ranks.hpp>

#include <mpi.h>

namespace suri::stencil {

/// The ranks of a communicator, which must all make this call. It is duplicated, so the caller may use it or free it.
Ranks ranks_of(MPI_Comm communicator);

} // namespace suri::stencil
