// The backends that this file's target links, and the default among them.
#pragma once

#include <boost/mp11/list.hpp>

#include <suri/backends/serial.hpp>

#ifdef SURI_HAS_OPENMP
#include <suri/backends/openmp.hpp>
#endif
#ifdef SURI_HAS_CUDA
#include <suri/backends/cuda.hpp>
#endif

namespace suri {

/// The linked backends, as a Boost.MP11 list.
using Backends = boost::mp11::mp_list<
#ifdef SURI_HAS_CUDA
    AccCuda,
#endif
#ifdef SURI_HAS_OPENMP
    AccOpenMp,
#endif
    AccSerial>;

/// The backend given to `suri_use_backend`, or else the most parallel CPU backend that is linked.
#if defined(SURI_DEFAULT_ACCELERATOR)
using AccDefault = SURI_DEFAULT_ACCELERATOR;
#elif defined(SURI_HAS_OPENMP)
using AccDefault = AccOpenMp;
#else
using AccDefault = AccSerial;
#endif

} // namespace suri
