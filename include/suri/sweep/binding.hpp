// Copies what a sweep needs from a stage's run-time state into a flat struct, which a kernel can take by value.
#pragma once

#include <suri/analysis/stage_state.hpp>

namespace suri::detail {

/// Holds a stage's addresses and numbers for one sweep. Only constants index its arrays, so the compiler can keep the
/// members in registers.
template <class S>
struct Binding {
    using T = typename S::Precision;
    using Invariant = typename S::Invariant;
    static constexpr auto size = static_cast<std::size_t>(S::count);
    static constexpr SlotSet written = footprint_of<S>.written;
    static constexpr SlotSet evolved = footprint_of<S>.evolved;
    static constexpr bool has_positions = S::template having<Role::position> != 0;
    static constexpr bool has_scalars =
        S::template having<Role::scalar> + S::template having<Role::time> != 0 || evolved != 0;

    template <int Slot>
    static constexpr bool writes = contains(written, Slot);

    template <int Slot>
    static constexpr bool evolves = contains(evolved, Slot);

    /// This is the index of a written slot in `outputs`.
    template <int Slot>
    static constexpr int output = size_of(written & ((SlotSet{1} << Slot) - 1));

    SURI_ALWAYS_INLINE Binding(StageState const& stage, SweepOptions const& options) {
        bind(stage, options, typename S::Slots{});
        bind_axis<0>(*stage.grid);
        bind_axis<1>(*stage.grid);
        bind_axis<2>(*stage.grid);
        step_number = stage.grid->step;
        if constexpr (footprint_of<S>.cached != 0) {
            cache = static_cast<T*>(options.scratch);
            cache_spacing = options.spacing;
            scratch_pitches[0] = options.pitches[1];
            scratch_pitches[1] = options.pitches[2];
            scratch_origin = options.origin;
        }
        if constexpr (evolved != 0) {
            alpha = static_cast<T>(stage.substep.alpha);
            beta = stage.substep.beta;
            beta_dt = static_cast<T>(beta * stage.substep.dt);
            dt = stage.substep.dt_scalar ? stage.substep.dt_scalar->data : nullptr;
            update = stage.substep.update;
        }
    }

    /// Loads the values of the scalars. They lie in the device's memory, so this must be called where the sweep runs.
    SURI_FN void fetch_scalars() {
        fetch(typename S::Slots{});
        if constexpr (evolved != 0)
            if (dt != nullptr)
                beta_dt = static_cast<T>(beta * *dt);
    }

    /// Returns the offset of a point, in elements of the leaf at `slot`.
    template <class Leaf>
    SURI_FN Index offset([[maybe_unused]] int slot, [[maybe_unused]] Index x, [[maybe_unused]] Index y,
                         [[maybe_unused]] Index z) const {
        if constexpr (Leaf::role == Role::reduction)
            return 0;
        else if constexpr (!Leaf::has_own_pitches)
            return offset<Leaf::location>(shared_pitches[sizeof(typename Leaf::Element) / 4], x, y, z);
        else
            return offset<Leaf::location>(own_pitches[slot], x, y, z);
    }

    SURI_FN T* cached(int cache_index, Index x, Index y, Index z) const {
        return cache + (cache_index * cache_spacing + scratch_origin +
                        offset<stencil::Location::cell>(scratch_pitches, x, y, z));
    }

    struct Output {
        void* data = nullptr;
        Box<3> region{};
        void const* previous = nullptr;
        void* carry = nullptr;
    };

    void const* inputs[size]{};
    Invariant numbers[size]{};
    Output outputs[static_cast<std::size_t>(size_of(written))]{};
    /// Fields that span all axes share their pitches if their elements have the same size.
    Index shared_pitches[3][2]{};
    Index own_pitches[S::has_own_pitches ? size : 1][2]{};
    Index scratch_pitches[2]{};
    Index scratch_origin = 0;
    T* cache = nullptr;
    Index cache_spacing = 0;

    T inverse_spacing[2][3]{}; ///< The first index is the power minus one, and the second is the axis.
    AxisGeometry geometry[has_positions ? 3 : 1]{};
    Index step_number = 0;

    T alpha = 0;
    T beta_dt = 0;
    double beta = 0;
    double const* dt = nullptr;
    Update update = Update::shu_osher;

private:
    template <stencil::Location L>
    SURI_FN static Index offset(Index const (&pitches)[2], Index x, Index y, Index z) {
        return (spans(L, 0) ? x : 0) + (S::rank > 1 && spans(L, 1) ? y * pitches[0] : 0) +
               (S::rank > 2 && spans(L, 2) ? z * pitches[1] : 0);
    }

    template <int... Slot>
    SURI_ALWAYS_INLINE void bind(StageState const& stage, SweepOptions const& options,
                                 std::integer_sequence<int, Slot...>) {
        Argument const* const arguments = stage.arguments.data();
        (bind_slot<Slot>(arguments, stage.substep, options), ...);
    }

    template <int Slot>
    SURI_ALWAYS_INLINE void bind_slot(Argument const* arguments, [[maybe_unused]] Substep const& substep,
                                      [[maybe_unused]] SweepOptions const& options) {
        using Leaf = typename S::template Leaf<Slot>;
        [[maybe_unused]] auto const& argument = arguments[Slot];
        if constexpr (Leaf::role == Role::number) {
            numbers[Slot] = static_cast<Invariant>(argument.number);
        } else if constexpr (Leaf::role == Role::scalar || Leaf::role == Role::time) {
            inputs[Slot] = argument.scalar->data;
        } else if constexpr (Leaf::role == Role::reduction && writes<Slot>) {
            outputs[output<Slot>].region = argument.region;
        } else if constexpr (Leaf::role == Role::field) {
            auto const& field = *argument.field;
            Index const moved =
                spans_all(Leaf::location) ? dot(options.shift, field.layout.pitches) * field.element_bytes : 0;
            inputs[Slot] = field.data() + moved;
            if constexpr (!Leaf::has_own_pitches) {
                shared_pitches[sizeof(typename Leaf::Element) / 4][0] = field.layout.pitches[1];
                shared_pitches[sizeof(typename Leaf::Element) / 4][1] = field.layout.pitches[2];
            } else {
                own_pitches[Slot][0] = field.layout.pitches[1];
                own_pitches[Slot][1] = field.layout.pitches[2];
            }
            if constexpr (writes<Slot>) {
                auto const& result =
                    evolves<Slot> && argument.rate_slot >= 0 ? arguments[argument.rate_slot] : argument;
                outputs[output<Slot>].data = result.field->data(result.target) + moved;
                outputs[output<Slot>].region = argument.region;
            }
            if constexpr (evolves<Slot>) {
                outputs[output<Slot>].previous = field.data(substep.previous) + moved;
                outputs[output<Slot>].carry = field.data(substep.has_carry() ? Substep::carry_buffer : 0) + moved;
            }
        }
    }

    template <int... Slot>
    SURI_FN void fetch(std::integer_sequence<int, Slot...>) {
        (fetch_slot<Slot>(), ...);
    }

    template <int Slot>
    SURI_FN void fetch_slot() {
        if constexpr (constexpr Role role = S::template Leaf<Slot>::role; role == Role::scalar || role == Role::time)
            numbers[Slot] = static_cast<Invariant>(*static_cast<double const*>(inputs[Slot]));
    }

    template <int Axis>
    SURI_ALWAYS_INLINE void bind_axis(GridState const& grid) {
        inverse_spacing[0][Axis] = static_cast<T>(grid.geometry[Axis].inverse_spacing(1));
        inverse_spacing[1][Axis] = static_cast<T>(grid.geometry[Axis].inverse_spacing(2));
        if constexpr (has_positions)
            geometry[Axis] = grid.geometry[Axis];
    }
};

} // namespace suri::detail
