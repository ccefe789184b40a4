// All that differentiation needs compiled from a user's types. The rest works on graphs, and is compiled once.
#pragma once

#include <suri/autodiff/interpreted_sweep.hpp>
#include <suri/jit/launcher.hpp>
#include <suri/run/run.hpp>
#include <suri/stencil/arithmetic.hpp>

namespace suri {
namespace autodiff {

/// What runs the derived stages.
enum class Code : std::uint8_t {
    automatic,   ///< generated code on all but small grids, and the interpreter at the walls
    generated,   ///< generated code on small grids too
    interpreted, ///< the interpreter alone, which needs no compiler
};

} // namespace autodiff

namespace detail::autodiff {

struct TakeSum {
    SURI_FN constexpr void operator()(auto total, auto values) const {
        next(total) = values;
        next(values) = 0;
    }
};

struct FindGreatest {
    SURI_FN constexpr void operator()(auto greatest, auto values) const { next(greatest) = values; }
};

struct CountTies {
    SURI_FN constexpr void operator()(auto count, auto values, auto greatest) const {
        next(count) = select(values == greatest, 1, 0);
    }
};

/// A reduction of any field of doubles, on any grid.
template <class Functor, Reduction R, class... Rest>
using Reducer = Signature<Functor, 3, ReductionParameter<R, stencil::Location::cell>,
                          FieldParameter<double, stencil::Location::cell>, Rest...>;

using TakeSumSignature = Reducer<TakeSum, Reduction::sum>;
using FindGreatestSignature = Reducer<FindGreatest, Reduction::max>;
using CountTiesSignature = Reducer<CountTies, Reduction::sum, InvariantParameter<Role::scalar>>;

struct BackendTable {
    Kernels kernels;
    jit::Launcher launcher;
    bool has_fma;
    int float_lanes = 1;
    int double_lanes = 1;

    /// A GPU's.
    void (*interpret_stencil)(GridState const&, Bytecode const&, StencilSlots const&, Box<3> const&, double* registers,
                              Index threads) = nullptr;
    void (*interpret_formula)(GridState const&, Bytecode const&, FormulaSlots const&, Sites const&, double* registers,
                              Index threads) = nullptr;
    StageCode take_sum{};
    StageCode find_greatest{};
    StageCode count_ties{};
};

template <Backend Acc, class Slots, class Points>
void launch_interpreter(GridState const& grid, Bytecode const& bytecode, Slots const& by_slot, Points const& points,
                        double* registers, Index threads) {
    launch(queue_of<Acc>(grid), threads, Interpret{}, bytecode, by_slot, points, registers, threads);
}

template <Backend Acc, class S>
StageCode reducer_code() {
    return {.launch = &launch_column_sweep<S, Acc>, .merge_accumulators = &merge_accumulators<Acc>};
}

template <Backend Acc>
BackendTable backend_table_of() {
    BackendTable backend_table{kernels_of<Acc>(), jit::launcher_of<Acc>(), jit::LoadsKernels<Acc> || has_fma};
    if constexpr (Acc::shape == Shape::gpu) {
        backend_table.interpret_stencil = &launch_interpreter<Acc, StencilSlots, Box<3>>;
        backend_table.interpret_formula = &launch_interpreter<Acc, FormulaSlots, Sites>;
        backend_table.take_sum = reducer_code<Acc, TakeSumSignature>();
        backend_table.find_greatest = reducer_code<Acc, FindGreatestSignature>();
        backend_table.count_ties = reducer_code<Acc, CountTiesSignature>();
    } else {
        backend_table.float_lanes = native_width<float>;
        backend_table.double_lanes = native_width<double>;
    }
    return backend_table;
}

struct Tracer {
    void const* signature;
    void (*trace)();
};

/// Stages, with the means to trace their functors.
struct Traceable {
    std::vector<Shared<StageState>> stages;
    std::vector<Tracer> tracers;
};

void append(Traceable& to, Part const& part);

template <class S>
void append_tracer([[maybe_unused]] Traceable& to) {
    if constexpr (!std::is_void_v<S>)
        to.tracers.push_back(Tracer{&ir::signature_tag<S>, &ir::call_with_symbols<S>});
}

template <class Acc, class... Signatures>
void append_tracers([[maybe_unused]] Traceable& to, mp::mp_list<Acc, Signatures...> /*contents*/) {
    (append_tracer<Signatures>(to), ...);
}

template <stencil::StepPart... Parts>
Traceable traceable(Parts const&... parts) {
    Traceable all;
    (append(all, state_of(parts)), ...);
    (append_tracers(all, ContentsOf<Parts>{}), ...);
    return all;
}

/// A stage or a step on this backend.
template <class Part, class Acc>
concept PartOn = stencil::StepPart<Part> && std::same_as<mp::mp_front<ContentsOf<Part>>, Acc>;

} // namespace detail::autodiff
} // namespace suri
