// The stencil library, and the portability layer beneath it.
#pragma once

#ifdef SURI_NO_STENCIL
#error "this Suri was built without its stencil library; configure it with SURI_STENCIL=ON"
#endif

#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ <= 4
#error "this nvcc cannot compile Suri's stencils; use CUDA 12.6 or later"
#endif

#include <suri/grid/vector_field.hpp>
#include <suri/run/access.hpp>
#include <suri/run/assign.hpp>
#include <suri/run/columns.hpp>
#include <suri/run/explain.hpp>
#include <suri/run/gather.hpp>
#include <suri/run/halos.hpp>
#include <suri/run/integrators.hpp>
#include <suri/run/iterate.hpp>
#include <suri/run/points.hpp>
#include <suri/run/reduce.hpp>
#include <suri/run/time_levels.hpp>
#include <suri/run/timeline.hpp>
#include <suri/run/wall_functors.hpp>
#include <suri/run/wrap.hpp>
#include <suri/stencil/reconstruction.hpp>

#include <suri/stencil/indices.hpp>
#include <suri/suri.hpp>
