// Evaluates a functor at a few sites instead of on a grid, for the value on a wall, the strength of a source, or an
// update of scalars. It computes in double, one site at a time, and is compiled without knowing its fields' layout.
#pragma once

#include <suri/analysis/stage_state.hpp>
#include <suri/kernel/elements.hpp>
#include <suri/runtime/launch.hpp>
#include <suri/stencil/pack_arithmetic.hpp>

namespace suri::detail {

template <class S>
struct SiteArguments {
    SiteArgument by_slot[static_cast<std::size_t>(S::count)];
};

/// Locates one site, and loads the arguments that a functor reads from there.
class SitePlace {
public:
    SURI_FN SitePlace(Sites const& sites, Vec<3> const& at, int rank)
        : sites_(sites), rank_(rank), given_(at), at_(wrapped(at)) {}

    SURI_FN double load(SiteArgument const& from, Vec<3> const& offset) const {
        auto at = given_ + offset;
        auto const image = wrapped(at);
        for (int axis = 0; axis < rank_; ++axis)
            at[axis] = from.has_halo[axis] ? at[axis] : image[axis];
        return load_element(from.type, from.data, dot(max(from.points.lo, min(at, from.points.hi - 1)), from.pitches));
    }

    SURI_FN static double number(SiteArgument const& from) {
        return from.data != nullptr ? *static_cast<double const*>(from.data) : from.number;
    }

    SURI_FN Pack<double, 1> position(int axis, int offset) const {
        if (sites_.positions != nullptr)
            return sites_.positions[at_[0]][axis];
        auto const& along = sites_.geometry[axis];
        return along.coordinate(along.wrapped(at_[axis] + offset), sites_.on_faces[axis]);
    }

    SURI_FN Index index(int axis) const { return at_[axis]; }

private:
    SURI_FN Vec<3> wrapped(Vec<3> at) const {
        for (int axis = 0; axis < rank_; ++axis)
            at[axis] = sites_.geometry[axis].wrapped(at[axis]);
        return at;
    }

    Sites const& sites_;
    int rank_;
    Vec<3> given_;
    Vec<3> at_;
};

template <class S>
class Site : public PackArithmetic<double, 1> {
public:
    static constexpr int rank = S::rank;
    static constexpr int stretched_axes = S::stretched_axes;

    SURI_FN static void evaluate(SiteArgument const* by_slot, Sites const& sites, Vec<3> const& at) {
        Site site(by_slot, sites, at);
        S::call(site);
        site.store(at, typename S::Slots{});
    }

    template <class Leaf>
    SURI_FN Simd read(int slot, [[maybe_unused]] int x, [[maybe_unused]] int y, [[maybe_unused]] int z) const {
        if constexpr (Leaf::role != Role::field)
            return number(slot);
        else
            return place_.load(slots_[slot], Vec<3>(x, y, z));
    }

    template <int Key>
    SURI_FN Simd metric(int x, int y, int z) const {
        return read<MetricParameter<Key>>(S::template metric_slot<Key>, x, y, z);
    }

    template <class Leaf>
    SURI_FN Integers read_integer(int slot) const {
        return to_integers(read<Leaf>(slot, 0, 0, 0));
    }

    template <bool Rate>
    SURI_FN void write(int slot, Simd lanes) {
        results_[slot] = lanes[0];
    }

    template <class Node>
    SURI_FN int cache(double const* /*numbers*/) const {
        return 0;
    }

    template <class Node>
    SURI_FN Simd cached(int /*cache_index*/, double const* numbers, int x, int y, int z) {
        return Node::at(*this, numbers, x, y, z);
    }

    SURI_FN double number(int slot) const { return SitePlace::number(slots_[slot]); }

    template <int Axis, int Power>
    SURI_FN double inverse_spacing() const {
        return sites_.geometry[Axis].inverse_spacing(Power);
    }

    template <int Axis, bool Staggered>
    SURI_FN Simd position(int offset) const {
        return place_.position(Axis, offset);
    }

    template <int Axis>
    SURI_FN Integers index() const {
        return to_integers(place_.index(Axis));
    }

    SURI_FN Integers step_number() const { return to_integers(sites_.step_number); }

private:
    SURI_FN Site(SiteArgument const* by_slot, Sites const& sites, Vec<3> const& at)
        : slots_(by_slot), sites_(sites), place_(sites, at, rank) {}

    template <int... Slot>
    SURI_FN void store(Vec<3> const& at, std::integer_sequence<int, Slot...>) const {
        (store_slot<Slot>(at), ...);
    }

    template <int Slot>
    SURI_FN void store_slot([[maybe_unused]] Vec<3> const& at) const {
        if constexpr (contains(footprint_of<S>.written, Slot))
            static_cast<double*>(slots_[Slot].data)[dot(at, slots_[Slot].pitches)] = results_[Slot];
    }

    SiteArgument const* slots_;
    Sites const& sites_;
    SitePlace place_;
    double results_[static_cast<std::size_t>(S::count)]{};
};

template <class S>
struct EvaluateSites {
    template <Accelerator A>
    SURI_FN void operator()(A const& acc, SiteArguments<S> const& arguments, Sites const& sites) const {
        for (Index const number : elements(acc, product(sites.box.extents())))
            Site<S>::evaluate(arguments.by_slot, sites, sites.box.lo + unflatten(number, sites.box.extents()));
    }

    static void on_host(StageState const& /*formula*/, SiteArgument const* by_slot, Sites const& sites) {
        Vec<3> at;
        do
            Site<S>::evaluate(by_slot, sites, sites.box.lo + at);
        while (advance(at, sites.box.extents()));
    }

    template <Backend Acc>
    static void on_device(StageState const& formula, SiteArgument const* by_slot, Sites const& sites) {
        SiteArguments<S> arguments;
        for (int slot = 0; slot < S::count; ++slot)
            arguments.by_slot[slot] = by_slot[slot];
        launch(queue_of<Acc>(*formula.grid), product(sites.box.extents()), EvaluateSites{}, arguments, sites);
    }
};

} // namespace suri::detail
