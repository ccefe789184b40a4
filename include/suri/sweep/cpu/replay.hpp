// Evaluates a stencil's recorded program on a CPU's packs. Every instruction is a template instance of its own, so the
// compiler sees straight-line code.
#pragma once

#include <suri/analysis/program.hpp>
#include <suri/sweep/point.hpp>

namespace suri::detail {

/// Calls `use` with an `mp_int` for each slot from `First` below `Last`.
template <int First, int Last>
SURI_ALWAYS_INLINE inline void for_slots([[maybe_unused]] auto const& use) {
    if constexpr (First < Last) {
        use(mp::mp_int<First>{});
        for_slots<First + 1, Last>(use);
    }
}

/// Evaluates the packs of one row. What is the same along the row is computed once, by the constructor.
template <class S, int W, Caching C>
class Replay {
    using P = Point<S, W, C>;
    using Simd = typename P::Simd;
    using Condition = typename P::Condition;

    static constexpr bool fills_cache = C == Caching::fills;
    static constexpr auto const& program = program_of<S, fills_cache>;
    static constexpr int first_varying = program.first_varying;
    static constexpr int varying = program.size - first_varying;

    /// Holds the results of `Count` instructions. Each uses one of the arrays. They hold bare registers and have no
    /// initialiser, because g++ keeps an array in memory if a loop or a constructor touches it.
    template <int Count>
    struct Values {
        static constexpr auto size = static_cast<std::size_t>(Count) + 1;
        typename P::Invariant invariants[size];
        typename Simd::Lanes reals[size];
        typename Condition::Lanes conditions[size];
        typename P::Integers integers[size];
    };

    using RowValues = Values<first_varying>;
    using PackValues = Values<varying>;

public:
    SURI_ALWAYS_INLINE Replay(Binding<S> const& binding, Index y, Index z, int ahead) {
        execute_all<0>(P(binding, 0, y, z, ahead), row_, std::make_integer_sequence<int, first_varying>{});
    }

    SURI_ALWAYS_INLINE void operator()(P& point) const {
        PackValues pack;
        execute_all<first_varying>(point, pack, std::make_integer_sequence<int, varying>{});
        give_results(point, pack, std::make_integer_sequence<int, int{sizeof program.results / sizeof(int)}>{});
    }

    /// Calls `prefetch(slot)` for each slot, spread evenly among the instructions, and `store(slot)` as soon as the
    /// slot's result may be stored. Each gets the slot as an `mp_int`.
    SURI_ALWAYS_INLINE void operator()(P& point, auto const& prefetch, auto const& store) const {
        PackValues pack;
        auto const give_and_store = [&](auto slot) SURI_ALWAYS_INLINE {
            give_result<slot>(point, pack);
            store(slot);
        };
        interleave(point, pack, prefetch, give_and_store, std::make_integer_sequence<int, varying>{});
        for_slots<prefetched_before(varying), S::count>(prefetch);
        for_slots<stored_before(varying), S::count>(give_and_store);
    }

private:
    // These two use no fold expression, because clang refuses more than 256 operands.
    template <int First, int... Nth>
    SURI_ALWAYS_INLINE void execute_all([[maybe_unused]] P const& point, [[maybe_unused]] auto& values,
                                        std::integer_sequence<int, Nth...>) const {
        [[maybe_unused]] bool const in_order[]{true, (execute<First + Nth, Nth>(point, values), true)...};
    }

    template <int... Nth>
    SURI_ALWAYS_INLINE void interleave([[maybe_unused]] P const& point, [[maybe_unused]] PackValues& values,
                                       [[maybe_unused]] auto const& prefetch, [[maybe_unused]] auto const& store,
                                       std::integer_sequence<int, Nth...>) const {
        [[maybe_unused]] bool const in_order[]{true,
                                               (for_slots<prefetched_before(Nth), prefetched_before(Nth + 1)>(prefetch),
                                                execute<first_varying + Nth, Nth>(point, values),
                                                for_slots<stored_before(Nth), stored_before(Nth + 1)>(store), true)...};
    }

    static constexpr int prefetched_before(int nth) { return ceil_div(nth * S::count, varying > 0 ? varying : 1); }

    /// Slots are stored in their order. None is stored before the last read that it might overwrite.
    static constexpr int stored_before(int nth) {
        int slot = 0;
        if (nth > 0 && first_varying + nth > program.last_read_in_place)
            while (slot < S::count && program.results[slot] < first_varying + nth)
                ++slot;
        return slot;
    }

    template <int... Slot>
    SURI_ALWAYS_INLINE void give_results(P& point, PackValues const& pack, std::integer_sequence<int, Slot...>) const {
        (give_result<Slot>(point, pack), ...);
    }

    template <int Slot>
    SURI_ALWAYS_INLINE void give_result([[maybe_unused]] P& point, [[maybe_unused]] PackValues const& pack) const {
        if constexpr (constexpr int id = program.results[Slot]; id >= 0)
            point.keep(Slot, value<id, ValueKind::real>(pack));
    }

    /// Returns the result of instruction `Id`. An invariant is broadcast if a real is wanted.
    template <int Id, ValueKind Wanted, class Latest>
    SURI_ALWAYS_INLINE auto value(Latest const& latest) const {
        constexpr ValueKind kind = program.instructions[Id].kind;
        if constexpr (Id < first_varying)
            return take<kind, Wanted>(row_, Id);
        else
            return take<kind, Wanted>(latest, Id - first_varying);
    }

    template <ValueKind Kind, ValueKind Wanted>
    SURI_ALWAYS_INLINE static auto take([[maybe_unused]] auto const& values, [[maybe_unused]] int place) {
        if constexpr (Kind == ValueKind::real)
            return Simd(values.reals[place]);
        else if constexpr (Kind == ValueKind::condition)
            return Condition(values.conditions[place]);
        else if constexpr (Kind == ValueKind::integer)
            return values.integers[place];
        else if constexpr (Wanted == ValueKind::real)
            return Simd(values.invariants[place]);
        else if constexpr (Wanted == ValueKind::condition)
            return Condition(); // Only a condition that was never assigned is a literal.
        else
            return values.invariants[place];
    }

    template <Opcode Op, ValueKind Arithmetic, class... Operands>
    SURI_ALWAYS_INLINE static auto apply(Operands... operands) {
        if constexpr (Arithmetic == ValueKind::real && Op == Opcode::multiply)
            return Simd(Instructions<typename S::Precision, W>::opaque_product(operands.lanes()...));
        else if constexpr (Arithmetic == ValueKind::real)
            return P::template compute<Op>(operands...);
        else if constexpr (Arithmetic == ValueKind::integer)
            return P::template compute_integer<Op>(operands...);
        else
            return P::template compute_invariant<Op>(operands...);
    }

    template <ValueKind Kind, class Result>
    SURI_ALWAYS_INLINE static void put(auto& values, int place, Result result) {
        if constexpr (Kind == ValueKind::real)
            values.reals[place] = result.lanes();
        else if constexpr (Kind == ValueKind::condition)
            values.conditions[place] = result.lanes();
        else if constexpr (Kind == ValueKind::integer)
            values.integers[place] = result;
        else
            values.invariants[place] = static_cast<typename P::Invariant>(result);
    }

    template <int Id, int Place>
    SURI_ALWAYS_INLINE void execute([[maybe_unused]] P const& point, auto& values) const {
        constexpr Instruction in = program.instructions[Id];
        constexpr Opcode op = in.opcode;
        constexpr ValueKind kind = in.kind;
        constexpr int slot = in.slot;
        if constexpr (op == Opcode::literal) {
            put<kind>(values, Place, literal<kind>(in.bits));
        } else if constexpr (op == Opcode::number) {
            put<kind>(values, Place, point.number(slot));
        } else if constexpr (op == Opcode::inverse_spacing) {
            put<kind>(values, Place, point.template inverse_spacing<slot, in.x>());
        } else if constexpr (op == Opcode::read && in.from_cache) {
            put<kind>(values, Place, point.load_cached(slot, in.x, in.y, in.z));
        } else if constexpr (op == Opcode::read && kind == ValueKind::integer) {
            put<kind>(values, Place, point.template read_integer<typename S::template Leaf<slot>>(slot));
        } else if constexpr (op == Opcode::read) {
            put<kind>(values, Place, point.template load_real<typename S::template Leaf<slot>>(slot, in.x, in.y, in.z));
        } else if constexpr (op == Opcode::position) {
            constexpr bool is_staggered = in.y != 0;
            put<kind>(values, Place, point.template position<slot, is_staggered>(in.x));
        } else if constexpr (op == Opcode::index) {
            put<kind>(values, Place, point.template index<slot>());
        } else if constexpr (op == Opcode::step_number) {
            put<kind>(values, Place, point.step_number());
        } else if constexpr (op == Opcode::convert && kind == ValueKind::real) {
            put<kind>(values, Place, P::to_simd(value<in.operands[0], ValueKind::integer>(values)));
        } else if constexpr (op == Opcode::convert) {
            put<kind>(values, Place, P::to_integers(value<in.operands[0], in.arithmetic>(values)));
        } else {
            constexpr ValueKind arithmetic = in.arithmetic;
            constexpr ValueKind first = (condition_operands<op> & 1U) != 0 ? ValueKind::condition : arithmetic;
            constexpr ValueKind second = (condition_operands<op> & 2U) != 0 ? ValueKind::condition : arithmetic;
            if constexpr (arity_of<op> == 1)
                put<kind>(values, Place, apply<op, arithmetic>(value<in.operands[0], first>(values)));
            else if constexpr (arity_of<op> == 2)
                put<kind>(
                    values, Place,
                    apply<op, arithmetic>(value<in.operands[0], first>(values), value<in.operands[1], second>(values)));
            else
                put<kind>(values, Place,
                          apply<op, arithmetic>(value<in.operands[0], first>(values),
                                                value<in.operands[1], second>(values),
                                                value<in.operands[2], arithmetic>(values)));
        }
    }

    template <ValueKind Kind>
    SURI_ALWAYS_INLINE static auto literal(std::uint64_t bits) {
        if constexpr (Kind == ValueKind::integer)
            return P::to_integers(static_cast<Index>(bits));
        else
            return __builtin_bit_cast(double, bits);
    }

    RowValues row_;
};

/// Evaluates the packs of one row by calling the functor for each.
template <class S>
struct DirectCall {
    SURI_ALWAYS_INLINE DirectCall(Binding<S> const& /*binding*/, Index /*y*/, Index /*z*/, int /*ahead*/) {}
    SURI_ALWAYS_INLINE void operator()(auto& point) const { S::call(point); }
};

/// Debug builds call the functor, so that a debugger can step through it.
template <class S, bool FillsCache>
inline constexpr bool can_replay =
#ifdef __OPTIMIZE__
    CanBeRecorded<S, FillsCache>;
#else
    false;
#endif

} // namespace suri::detail
