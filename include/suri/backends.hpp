// The backends that this file's target links, the default among them, and choosing one at run time.
#pragma once

#include <boost/mp11/list.hpp>

#include <suri/backends/serial.hpp>

#ifdef SURI_HAS_FIBERS
#include <suri/backends/fibers.hpp>
#endif
#ifdef SURI_HAS_OPENMP
#include <suri/backends/openmp.hpp>
#endif
#ifdef SURI_HAS_TBB
#include <suri/backends/tbb.hpp>
#endif
#ifdef SURI_HAS_CUDA
#include <suri/backends/cuda.hpp>
#endif
#ifdef SURI_HAS_HIP
#include <suri/backends/hip.hpp>
#endif
#ifdef SURI_EXTERNAL_HEADER
#include SURI_EXTERNAL_HEADER
#endif

namespace suri {

/// The linked backends, as a Boost.MP11 list.
using Backends = boost::mp11::mp_list<
#ifdef SURI_EXTERNAL_ACCELERATOR
    SURI_EXTERNAL_ACCELERATOR,
#endif
#ifdef SURI_HAS_CUDA
    AccCuda,
#endif
#ifdef SURI_HAS_HIP
    AccHip,
#endif
#ifdef SURI_HAS_OPENMP
    AccOpenMp,
#endif
#ifdef SURI_HAS_TBB
    AccTbb,
#endif
#ifdef SURI_HAS_FIBERS
    AccFibers,
#endif
    AccSerial>;

/// The backend given to `suri_use_backend`, or else the most parallel CPU backend that is linked.
#if defined(SURI_DEFAULT_ACCELERATOR)
using AccDefault = SURI_DEFAULT_ACCELERATOR;
#elif defined(SURI_HAS_OPENMP)
using AccDefault = AccOpenMp;
#elif defined(SURI_HAS_TBB)
using AccDefault = AccTbb;
#else
using AccDefault = AccSerial;
#endif

/// Calls `visit(Acc{})` for each backend of the list, whether or not it has a device here.
template <class List = Backends, std::invocable<boost::mp11::mp_front<List>> Visit>
void for_each_accelerator(Visit&& visit) {
    [&]<Backend... Accs>(boost::mp11::mp_list<Accs...>) {
        (static_cast<void>(visit(Accs{})), ...);
    }(boost::mp11::mp_rename<List, boost::mp11::mp_list>{});
}

namespace detail {

template <class Visit, class Acc, class... Rest>
decltype(auto) visit_named(std::string_view name, Visit& visit, boost::mp11::mp_list<Acc, Rest...>) {
    if constexpr (sizeof...(Rest) > 0) {
        if (name != Acc::name)
            return visit_named(name, visit, boost::mp11::mp_list<Rest...>{});
    }
    return visit(Acc{});
}

template <Backend... Accs>
void check_backend_name(std::string_view name, boost::mp11::mp_list<Accs...>) {
    check_backend_name(name, std::initializer_list<std::string_view>{Accs::name...});
}

} // namespace detail

/// Returns `visit(Acc{})` for the backend of that name, which must give one type for all. Throws if the list has none.
template <class List = Backends, std::invocable<boost::mp11::mp_front<List>> Visit>
decltype(auto) with_accelerator(std::string_view name, Visit&& visit) {
    boost::mp11::mp_rename<List, boost::mp11::mp_list> const list;
    detail::check_backend_name(name, list);
    return detail::visit_named(name, visit, list);
}

} // namespace suri
