// Lists the backends that the including file's target links, names the default backend, and chooses a backend at run
// time.
#pragma once

#include <boost/mp11/detail/mp_list.hpp> // MP11's other headers would add 2% to a small program's build.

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

/// This Boost.MP11 list holds the linked backends.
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

/// The default is the backend given to `suri_use_backend`, or else the most parallel CPU backend that is linked.
#if defined(SURI_DEFAULT_ACCELERATOR)
using AccDefault = SURI_DEFAULT_ACCELERATOR;
#elif defined(SURI_HAS_OPENMP)
using AccDefault = AccOpenMp;
#elif defined(SURI_HAS_TBB)
using AccDefault = AccTbb;
#else
using AccDefault = AccSerial;
#endif

namespace detail {

template <class Visit, class List>
inline constexpr bool visits = false;

template <class Visit, Backend... Accs>
inline constexpr bool visits<Visit, boost::mp11::mp_list<Accs...>> = (std::invocable<Visit&, Accs> && ...);

template <class Visit, class... Accs>
void visit_each(Visit& visit, boost::mp11::mp_list<Accs...>) {
    (static_cast<void>(visit(Accs{})), ...);
}

template <class Visit, class Acc, class... Rest>
decltype(auto) visit_named(std::string_view name, Visit& visit, boost::mp11::mp_list<Acc, Rest...>) {
    if constexpr (sizeof...(Rest) > 0) {
        if (name != Acc::name)
            return visit_named(name, visit, boost::mp11::mp_list<Rest...>{});
    }
    return visit(Acc{});
}

template <class... Accs>
void check_backend_name(std::string_view name, boost::mp11::mp_list<Accs...>) {
    check_backend_name(name, std::initializer_list<std::string_view>{Accs::name...});
}

} // namespace detail

/// Calls `visit(Acc{})` for each backend of the `mp_list`, whether or not it has a device here.
template <class List = Backends, class Visit>
    requires detail::visits<Visit, List>
void for_each_accelerator(Visit&& visit) {
    detail::visit_each(visit, List{});
}

/// Returns `visit(Acc{})` for the backend of that name. `visit` must return the same type for all backends. Throws if
/// no backend in the list has that name.
template <class List = Backends, class Visit>
    requires detail::visits<Visit, List>
decltype(auto) with_accelerator(std::string_view name, Visit&& visit) {
    detail::check_backend_name(name, List{});
    return detail::visit_named(name, visit, List{});
}

} // namespace suri
