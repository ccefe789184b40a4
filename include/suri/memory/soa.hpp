// A struct of arrays keeps each member of a record in a buffer of its own, so that neighbouring threads read
// neighbouring memory. The record is a template of how its members are stored:
//
//   template <template <class> class Of>
//   struct Particle {
//       Of<double> x, v;
//       Of<int> cell;
//   };
#pragma once

#include <suri/kernel/elements.hpp>
#include <suri/memory/copy.hpp>
#include <suri/memory/struct_argument.hpp>

namespace suri {

/// `Record<Single>` is one record, with plain members.
template <class T>
using Single = T;

namespace detail {

template <class Acc, Place P>
struct Columns {
    template <class T>
    using Of = Buffer<T, 1, Acc, P>;
};

} // namespace detail

/// Has the members of the record, each as a buffer. Its copies share those buffers.
template <template <template <class> class> class Record, Backend Acc, Place P = Place::device>
struct Soa : Record<detail::Columns<Acc, P>::template Of> {};

namespace detail {

template <template <template <class> class> class Record, class Acc, Place P>
struct MembersFrom<Soa<Record, Acc, P>> : std::type_identity<Record<Columns<Acc, P>::template Of>> {};

/// Calls `visit(a, b)` for each member `a` of the first struct, with the member `b` at the same place in the second.
template <class First, class Second, class Visit>
SURI_FN void zip_members(First& first, Second& second, Visit const& visit) {
    with_all_members(first, [&](auto&... as) SURI_ALWAYS_INLINE {
        with_all_members(second, [&](auto&... bs) SURI_ALWAYS_INLINE { (visit(as, bs), ...); });
    });
}

} // namespace detail

/// Makes a buffer of `count` elements for each member of the record, with undefined contents.
template <template <template <class> class> class Record, Place P = Place::device, Backend Acc, Integer Count>
Soa<Record, Acc, P> alloc_soa(Queue<Acc> const& queue, AllocOptions const& options, Count count) {
    Soa<Record, Acc, P> soa{};
    detail::with_all_members(soa, [&]<class... Column>(Column&... buffers) {
        ((buffers = alloc<typename Column::Element, P>(queue, options, count)), ...);
    });
    return soa;
}

template <template <template <class> class> class Record, Place P = Place::device, Backend Acc, Integer Count>
Soa<Record, Acc, P> alloc_soa(Queue<Acc> const& queue, Count count) {
    return alloc_soa<Record, P>(queue, AllocOptions{}, count);
}

/// Returns the number of records.
template <template <template <class> class> class Record, Backend Acc, Place P>
SURI_FN Index record_count(Soa<Record, Acc, P> const& soa) {
    return detail::with_all_members(soa, [](auto const& first, auto const&...) { return first.size(); });
}

/// Returns the record at position `i`.
template <template <template <class> class> class Record, Backend Acc, Place P>
SURI_FN Record<Single> load(Soa<Record, Acc, P> const& soa, Index i) {
    Record<Single> record{};
    detail::zip_members(record, soa, [&](auto& member, auto const& column) SURI_ALWAYS_INLINE { member = column[i]; });
    return record;
}

/// Sets the record at position `i`.
template <template <template <class> class> class Record, Backend Acc, Place P>
SURI_FN void store(Soa<Record, Acc, P> const& soa, Index i, std::type_identity_t<Record<Single>> const& record) {
    detail::zip_members(record, soa,
                        [&](auto const& member, auto const& column) SURI_ALWAYS_INLINE { column[i] = member; });
}

/// Returns the records in `box`, as a struct of arrays that shares their memory.
template <template <template <class> class> class Record, Backend Acc, Place P>
Soa<Record, Acc, P> subview(Soa<Record, Acc, P> soa, Box<1> const& box) {
    detail::with_all_members(soa, [&](auto&... buffers) { ((buffers = subview(buffers, box)), ...); });
    return soa;
}

namespace detail {

template <bool Stores>
struct MoveRecords {
    template <class Arrays, class Records>
    SURI_FN void operator()(Accelerator auto const& acc, Arrays const& soa, Records records) const {
        for (Index const i : elements(acc, records.extents())) {
            if constexpr (Stores)
                store(soa, i, records[i]);
            else
                records[i] = load(soa, i);
        }
    }
};

template <class A, class Element>
concept ArrayOf = Array<A> && ViewOf<A>::rank == 1 && std::same_as<typename ViewOf<A>::Element const, Element const>;

} // namespace detail

/// Queues a copy of each member. Both sides need the same number of records.
template <Backend Acc, template <template <class> class> class Record, Backend ToAcc, Place ToPlace, Backend FromAcc,
          Place FromPlace>
void copy(Queue<Acc> const& queue, Soa<Record, ToAcc, ToPlace> const& to, Soa<Record, FromAcc, FromPlace> const& from) {
    detail::zip_members(to, from, [&](auto const& target, auto const& source) { copy(queue, target, source); });
}

/// Queues a copy from an array of single records, such as a `std::vector` on the host.
template <Backend Acc, template <template <class> class> class Record, Backend ToAcc, Place P,
          detail::ArrayOf<Record<Single>> From>
void copy(Queue<Acc> const& queue, Soa<Record, ToAcc, P> const& to, From&& from) {
    auto const records = alloc<Record<Single>>(queue, AllocOptions{"records of a copy", true}, record_count(to));
    copy(queue, records, std::forward<From>(from));
    launch(queue, records.extents(), detail::MoveRecords<true>{}, to, records);
}

/// Queues a copy to an array of single records.
template <Backend Acc, template <template <class> class> class Record, Backend FromAcc, Place P,
          detail::ArrayOf<Record<Single>> To>
void copy(Queue<Acc> const& queue, To&& to, Soa<Record, FromAcc, P> const& from) {
    auto const records = alloc<Record<Single>>(queue, AllocOptions{"records of a copy", true}, record_count(from));
    launch(queue, records.extents(), detail::MoveRecords<false>{}, from, records);
    copy(queue, std::forward<To>(to), records);
}

} // namespace suri
