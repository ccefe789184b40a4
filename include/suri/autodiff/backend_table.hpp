// The first step of differentiation, in the user's file. It collects all that has to be compiled from the user's types:
// the backend's kernels, and the functors' tracers. The later steps work on graphs, and are compiled once.
#pragma once

#include <suri/autodiff/interpreted_sweep.hpp>
#include <suri/run/run.hpp>
#include <suri/stencil/arithmetic.hpp>

namespace suri {
namespace autodiff {

/// Says what runs the derived stages.
enum class Code : std::uint8_t {
    automatic,   ///< Generated code runs all but small grids, and the interpreter runs the walls.
    generated,   ///< Generated code runs small grids too.
    interpreted, ///< The interpreter runs everything, so no compiler is needed.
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

/// This signature reduces any field of doubles, on any grid.
template <class Functor, Reduction R, class... Rest>
using Reducer = Signature<Functor, 3, ReductionParameter<R, stencil::Location::cell>,
                          FieldParameter<double, stencil::Location::cell>, Rest...>;

using TakeSumSignature = Reducer<TakeSum, Reduction::sum>;
using FindGreatestSignature = Reducer<FindGreatest, Reduction::max>;
using CountTiesSignature = Reducer<CountTies, Reduction::sum, InvariantParameter<Role::scalar>>;

template <class Binding>
using InterpreterLaunch = void (*)(GridState const&, Bytecode const&, Binding const&, Box<3> const&, double* registers,
                                   Index threads);

struct BackendTable {
    Kernels kernels;
    Launcher launcher;
    bool has_fma;
    int float_lanes = 1;
    int double_lanes = 1;

    /// Only a GPU has the members below.
    InterpreterLaunch<StencilBinding> interpret_stencil = nullptr;
    InterpreterLaunch<FormulaBinding> interpret_formula = nullptr;
    StageCode take_sum{};
    StageCode find_greatest{};
    StageCode count_ties{};
};

template <Backend Acc, class Binding>
void launch_interpreter(GridState const& grid, Bytecode const& bytecode, Binding const& binding, Box<3> const& box,
                        double* registers, Index threads) {
    launch(queue_of<Acc>(grid), threads, Interpret{}, bytecode, binding, box, registers, threads);
}

template <Backend Acc, class S>
StageCode reducer_code() {
    return {.launch = &launch_column_sweep<S, Acc>, .merge_accumulators = &merge_accumulators<Acc>};
}

template <Backend Acc>
BackendTable backend_table_of() {
    BackendTable table{kernels_of<Acc>(), launcher_of<Acc>(), LoadsKernels<Acc> || has_fma};
    if constexpr (Acc::shape == Shape::gpu) {
        table.interpret_stencil = &launch_interpreter<Acc, StencilBinding>;
        table.interpret_formula = &launch_interpreter<Acc, FormulaBinding>;
        table.take_sum = reducer_code<Acc, TakeSumSignature>();
        table.find_greatest = reducer_code<Acc, FindGreatestSignature>();
        table.count_ties = reducer_code<Acc, CountTiesSignature>();
    } else {
        table.float_lanes = native_width<float>;
        table.double_lanes = native_width<double>;
    }
    return table;
}

struct Tracer {
    void const* signature;
    void (*trace)();
};

/// Holds stages together with the means to trace their functors.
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

/// The part is a stage or a step on this backend.
template <class Part, class Acc>
concept PartOn = stencil::StepPart<Part> && std::same_as<mp::mp_front<ContentsOf<Part>>, Acc>;

} // namespace detail::autodiff
} // namespace suri
