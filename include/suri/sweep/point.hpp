// The point that evaluates a stencil on fields in memory. The CPU's and the GPU's sweeps share it.
#pragma once

#include <suri/stencil/pack_arithmetic.hpp>
#include <suri/sweep/binding.hpp>

namespace suri::detail {

/// Says what a point does about cached terms. A point that fills the cache does nothing else.
enum class Caching : std::uint8_t { none, reads, fills };

/// A point of one lane is a GPU thread, which has no cache.
template <int W>
inline constexpr Caching usual_caching = W == 1 ? Caching::none : Caching::reads;

/// Evaluates a stencil at `W` neighbouring points of a row. The results are held here until the stencil has returned,
/// so that its reads see old values, and the compiler knows that no store comes between them. If there is a `Reader`,
/// it supplies the values of the fields that span all axes, in place of their memory.
template <class S, int W, Caching C = usual_caching<W>, class Reader = void>
class Point : public PackArithmetic<typename S::Precision, W, typename S::Invariant> {
    using T = typename S::Precision;
    using Arithmetic = PackArithmetic<T, W, typename S::Invariant>;
    using Bound = Binding<S>;

public:
    static constexpr int rank = S::rank;
    static constexpr int stretched_axes = S::stretched_axes;

    /// `ahead` moves the point along the last axis. It is kept apart from the position so that the points of an
    /// unrolled loop compute equal addresses in equal ways, and the compiler shares their loads.
    SURI_FN Point(Bound const& binding, Index x, Index y, Index z, int ahead = 0)
        : binding_(binding), x_(x), y_(y), z_(z), ahead_(ahead) {}

    template <std::same_as<Reader> Given>
    SURI_FN Point(Bound const& binding, Given const& reader, Index x, Index y, Index z)
        : binding_(binding), reader_(&reader), x_(x), y_(y), z_(z), ahead_(0) {}

    /// Calls the stencil, and keeps its results.
    SURI_FN Point& evaluate() {
        S::call(*this);
        return *this;
    }

    template <class Leaf>
    SURI_FN Pack<T, W> read(int slot, int x, int y, int z) const {
        if (C == Caching::fills && !filling_)
            return {};
        return load_real<Leaf>(slot, x, y, z);
    }

    template <int Key>
    SURI_FN Pack<T, W> metric(int x, int y, int z) const {
        constexpr int slot = S::template metric_slot<Key>;
        return read<typename S::template Leaf<slot>>(slot, x, y, z);
    }

    template <class Leaf>
    SURI_FN Pack<T, W> load_real(int slot, int x, int y, int z) const {
        return Arithmetic::from_elements(input<Leaf>(slot, x, y, z));
    }

    SURI_FN Pack<T, W> load_cached(int cache_index, int x, int y, int z) const {
        return Pack<T, W>::load(binding_.cached(cache_index, x_ + x, first_index<1>() + y, first_index<2>() + z));
    }

    /// Holds the result of a slot, or a cached term if the point fills the cache.
    SURI_FN void keep(int index, Pack<T, W> value) { results_[index] = value.lanes(); }

    template <class Leaf>
    SURI_FN typename Arithmetic::Integers read_integer(int slot) const {
        if (C == Caching::fills)
            return typename Arithmetic::Integers{};
        return Arithmetic::to_integers(input<Leaf>(slot, 0, 0, 0));
    }

    template <bool Rate>
    SURI_FN void write([[maybe_unused]] int slot, [[maybe_unused]] Pack<T, W> value) {
        if constexpr (C != Caching::fills)
            keep(slot, value);
        if constexpr (W == 1 && footprint_of<S>.large())
            SURI_DETAIL_COMPUTE_HERE(value[0]);
    }

    template <class Node>
    SURI_FN int cache([[maybe_unused]] typename S::Invariant const* numbers) {
        if constexpr (C == Caching::fills) {
            filling_ = true;
            keep(cached_count_, Node::at(*this, numbers, 0, 0, 0));
            filling_ = false;
        }
        return cached_count_++;
    }

    template <class Node>
    SURI_FN Pack<T, W> cached([[maybe_unused]] int cache_index, [[maybe_unused]] typename S::Invariant const* numbers,
                              int x, int y, int z) {
        if constexpr (C == Caching::reads)
            return load_cached(cache_index, x, y, z);
        else
            return Node::at(*this, numbers, x, y, z);
    }

    SURI_FN auto number(int slot) const { return binding_.numbers[slot]; }

    template <int Axis, int Power>
    SURI_FN T inverse_spacing() const {
        return binding_.inverse_spacing[Power - 1][Axis];
    }

    template <int Axis, bool Staggered>
    SURI_FN Pack<T, W> position(int offset) const {
        using Doubles = Pack<double, W>;
        Doubles cells = cells_from_origin(first_index<Axis>() + offset, Staggered);
        if constexpr (Axis == 0)
            cells += Doubles::iota();
        if (offset != 0 || C == Caching::fills) {
            Index const period = binding_.geometry[Axis].period;
            cells = wrap_once<Doubles>(cells, period, 0);
            // If the periodic axis is shorter than the stencil's extent, the index may have to wrap several times.
            constexpr Index cached_extent =
                greater(-footprint_of<S>.cached_offsets.lo[Axis], footprint_of<S>.cached_offsets.hi[Axis]);
            Index const distance = greater(offset, -offset) + (C == Caching::fills ? cached_extent : 0);
            if (period > 0 && period < distance) [[unlikely]]
                for (Index round = 1; round < distance; ++round)
                    cells = wrap_once<Doubles>(cells, period, 0);
        }
        return Pack<T, W>(
            coordinate_of<Doubles>(cells, binding_.geometry[Axis].spacing, binding_.geometry[Axis].origin));
    }

    template <int Axis>
    SURI_FN typename Arithmetic::Integers index() const {
        typename Arithmetic::Integers indices{};
        for (int lane = 0; lane < W; ++lane)
            indices[lane] = first_index<Axis>() + (Axis == 0 ? lane : 0);
        return indices;
    }

    SURI_FN typename Arithmetic::Integers step_number() const { return Arithmetic::to_integers(binding_.step_number); }

    /// Stores all lanes of all results. With `Streaming`, a result bypasses the caches unless its old value was read in
    /// place.
    template <bool Streaming, class Sink, int... Slot>
    SURI_FN void store_all(Sink& sink, std::integer_sequence<int, Slot...>) const {
        if constexpr (C == Caching::fills)
            store_cached(std::make_integer_sequence<int, footprint_of<S>.cached>{});
        else
            (store_one<Slot, Streaming>(sink), ...);
    }

    template <int Slot, bool Streaming, class Sink>
    SURI_FN void store_one(Sink& sink) const {
        store<Slot, Streaming ? Store::streamed : Store::full>(sink, 0, W);
    }

    /// Stores the lanes from `first` to `last` that lie in each result's region.
    template <class Sink, int... Slot>
    SURI_FN void store_in_regions(Sink& sink, int first, int last, std::integer_sequence<int, Slot...>) const {
        (store_in_region<Slot>(sink, first, last), ...);
    }

    /// Calls `take(slot, region, element)` for each result. The point must have a single lane.
    template <int... Slot>
    SURI_FN void give_results(auto const& take, std::integer_sequence<int, Slot...>) const {
        (give_result<Slot>(take), ...);
    }

private:
    enum class Store : std::uint8_t { full, streamed, partial };

    SURI_FN Pack<T, W> result(int index) const { return Pack<T, W>(results_[index]); }

    template <int Slot>
    SURI_FN void give_result([[maybe_unused]] auto const& take) const {
        if constexpr (Bound::template writes<Slot>)
            take(Slot, binding_.outputs[Bound::template output<Slot>].region,
                 Arithmetic::template to_elements<typename S::template Leaf<Slot>::Element>(result(Slot))[0]);
    }

    template <class Leaf, class E = typename Leaf::Element>
    SURI_FN Pack<E, W> input(int slot, int x, int y, int z) const {
        if constexpr (!std::is_void_v<Reader> && spans_all(Leaf::location))
            return reader_->template read<E>(slot, x, y, z);
        else
            return load<Leaf>(binding_.inputs[slot], offset<Leaf>(slot, x, y, z));
    }

    template <int... CacheIndex>
    SURI_FN void store_cached(std::integer_sequence<int, CacheIndex...>) const {
        (result(CacheIndex).store(binding_.cached(CacheIndex, x_, first_index<1>(), first_index<2>())), ...);
    }

    template <int Axis>
    SURI_FN Index first_index() const {
        return Axis == 0 ? x_ : (Axis == 1 ? y_ : z_) + ahead(Axis);
    }

    template <class Leaf>
    SURI_FN Index offset(int slot, int x = 0, int y = 0, int z = 0) const {
        return binding_.template offset<Leaf>(slot, x_, y_, z_) +
               binding_.template offset<Leaf>(slot, x, y + ahead(1), z + ahead(2));
    }

    SURI_FN int ahead(int axis) const { return axis == rank - 1 ? ahead_ : 0; }

    template <class Leaf, class E = typename Leaf::Element>
    SURI_FN Pack<E, W> load(void const* data, Index at) const {
        E const* const from = static_cast<E const*>(data) + at;
        if constexpr (!spans(Leaf::location, 0))
            return *from;
        else
            return Pack<E, W>::load(from);
    }

    template <class E, Store How>
    SURI_FN static void put(void* data, Index at, Pack<T, W> lanes, [[maybe_unused]] int first,
                            [[maybe_unused]] int last) {
        auto const elements = Arithmetic::template to_elements<E>(lanes);
        if constexpr (How == Store::streamed && Real<E>)
            stream(static_cast<E*>(data) + at, elements);
        else if constexpr (How == Store::partial && W > 1)
            elements.store(static_cast<E*>(data) + at, first, last);
        else
            elements.store(static_cast<E*>(data) + at);
    }

    /// Gives `runge_kutta_update` the registers of one field, for the lanes from `first` to `last`.
    template <class E, Store How>
    struct Registers {
        SURI_FN Pack<T, W> constant(double value) const { return value; }
        SURI_FN Pack<T, W> carry() const { return Pack<T, W>(Pack<E, W>::load(static_cast<E const*>(data) + at)); }
        SURI_FN void set_carry(Pack<T, W> value) const { put<E, How>(data, at, value, first, last); }
        SURI_FN Pack<T, W> rounded(Pack<T, W> value) const { return Pack<T, W>(Pack<E, W>(value)); }

        void* data;
        Index at;
        int first;
        int last;
    };

    template <int Slot, Store How, class Sink>
    SURI_FN void store([[maybe_unused]] Sink& sink, [[maybe_unused]] int first, [[maybe_unused]] int last) const {
        if constexpr (Bound::template writes<Slot>) {
            using Leaf = typename S::template Leaf<Slot>;
            using E = typename Leaf::Element;
            [[maybe_unused]] constexpr Store cached = How == Store::streamed ? Store::full : How;
            [[maybe_unused]] auto const& output = binding_.outputs[Bound::template output<Slot>];
            [[maybe_unused]] Index const at = offset<Leaf>(Slot);
            if constexpr (Leaf::role == Role::reduction && W == 1) {
                sink.template add<Slot>(result(Slot)[0]);
            } else if constexpr (Leaf::role == Role::reduction && How == Store::partial) {
                SURI_ON_HOST(sink.template add<Slot>(result(Slot), first, last));
            } else if constexpr (Leaf::role == Role::reduction) {
                SURI_ON_HOST(sink.template add<Slot>(result(Slot)));
            } else if constexpr (Bound::template evolves<Slot>) {
                Registers<E, cached> registers{output.carry, at, first, last};
                auto const updated = runge_kutta_update<Pack<T, W>>(
                    binding_.update, registers, read<Leaf>(Slot, 0, 0, 0), Pack<T, W>(load<Leaf>(output.previous, at)),
                    result(Slot), Pack<T, W>(binding_.alpha), Pack<T, W>(binding_.beta_dt));
                put<E, cached>(output.data, at, updated, first, last);
            } else {
                constexpr bool in_place = contains(footprint_of<S>.read_in_place(), Slot);
                put<E, in_place ? cached : How>(output.data, at, result(Slot), first, last);
            }
        }
    }

    template <int Slot, class Sink>
    SURI_FN void store_in_region([[maybe_unused]] Sink& sink, [[maybe_unused]] int first,
                                 [[maybe_unused]] int last) const {
        if constexpr (Bound::template writes<Slot>) {
            auto const& [lo, hi] = binding_.outputs[Bound::template output<Slot>].region;
            Index const y = first_index<1>();
            Index const z = first_index<2>();
            if (y < lo[1] || y >= hi[1] || z < lo[2] || z >= hi[2] || x_ + last <= lo[0] || x_ + first >= hi[0])
                return;
            store<Slot, Store::partial>(sink, static_cast<int>(greater(lo[0] - x_, first)),
                                        static_cast<int>(lesser(hi[0] - x_, last)));
        }
    }

    Bound const& binding_;
    Reader const* reader_ = nullptr;
    Index x_;
    Index y_;
    Index z_;
    int ahead_;
    int cached_count_ = 0;
    bool filling_ = false;
    /// These are bare registers, because g++ would keep a long array of packs in memory in order to clear it.
    Register<T, W> results_[C == Caching::fills ? static_cast<std::size_t>(footprint_of<S>.cached) : Bound::size];
};

/// Computes full packs in `Layers` successive layers of the last axis, and only then stores them, so that the values
/// that they all read are loaded once.
template <class S, int W, int Layers, int Ahead = 0, class Sink>
SURI_FN void compute_layers(Binding<S> const& binding, Sink& sink, Index x, Index y, Index z) {
    Point<S, W> point(binding, x, y, z, Ahead);
    point.evaluate();
    if constexpr (Ahead + 1 < Layers)
        compute_layers<S, W, Layers, Ahead + 1>(binding, sink, x, y, z);
    point.template store_all<false>(sink, typename S::Slots{});
}

} // namespace suri::detail
