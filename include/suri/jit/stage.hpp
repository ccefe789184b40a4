// The users' entry to the code generator. It hands the functor's tracer and the backend's launcher to the compiled
// part, which specialises the graph, splits it into sections, orders them, writes their text and compiles it.
#pragma once

#include <suri/jit/options.hpp>
#include <suri/run/stage.hpp>

namespace suri {
namespace detail::jit {

using namespace ir;

struct CodegenOptions : TracedCode {
    suri::jit::Options options;
};

Shared<StageState> generate_stage(StageState const& compiled_in, CodegenOptions const& codegen);
Shared<StageState> generate_stage(StageBuilder& builder, int stretched_axes, CodegenOptions const& codegen);

template <class Acc, class S>
CodegenOptions codegen_for(StageState const& stage, suri::jit::Options const& options) {
    static_assert(S::template having<Role::field> > 0, "only a stage with fields has code worth generating");
    static_assert(S::template having<Role::reduction> == 0,
                  "a generated stage has no reductions; write the values to a field, and reduce that");
    auto code = traced_code_of<Acc, S>();
    if (needs_double_positions(stage))
        code.arithmetic = arithmetic_of<Acc, InDouble<S>>();
    return {code, options};
}

template <class Acc, int N, int Stretched, class Functor, class... Parameters>
CodegenOptions codegen_for(StageState const& stage, suri::jit::Options const& options,
                           ParameterList<Parameters...> /*parameters*/) {
    using S = OnAxes<Signature<Functor, N, Parameters...>, Stretched>;
    static_assert(S::count <= max_slots, "a stencil takes at most 128 fields and numbers; split it");
    static_assert(std::is_invocable_v<Functor const&, decltype(Parameters::template term<0, false>(
                                                          std::declval<TracePoint<N, Stretched>&>()))...>,
                  "the stencil cannot be called with these arguments; it needs a const operator() with one auto "
                  "parameter for each argument of stage");
    return codegen_for<Acc, S>(stage, options);
}

} // namespace detail::jit

namespace jit {

/// Returns the same stage, with code that is generated when it first runs. Without a compiler, the stage runs as it was
/// compiled in, and says so once.
template <Backend Acc, class Signature>
    requires(!std::is_void_v<Signature>)
stencil::Stage<Acc, Signature> generate(stencil::Stage<Acc, Signature> const& stage, Options const& options = {}) {
    auto const& state = *detail::state_of(stage);
    return stencil::Stage<Acc, Signature>(
        detail::jit::generate_stage(state, detail::jit::codegen_for<Acc, Signature>(state, options)));
}

/// Acts like `generate(stencil::stage(functor, args...), options)`, but leaves out the compiled-in form, which takes
/// minutes to build for a large functor. Without a compiler, running the stage throws.
template <std::copy_constructible Functor, std::copy_constructible... Args>
auto stage(Options const& options, Functor const& /*functor*/, Args const&... args) {
    static_assert(sizeof(detail::Stateless<Functor>) != 0);
    using Given = detail::ParametersOf<detail::Use::stencil, Args...>;
    using Common = detail::CommonGrid<typename Given::GridTraits>;
    using Acc = typename Common::Acc;
    detail::StageBuilder builder(detail::StageState::Kind::stencil, detail::type_name<Functor>());
    Given::add(builder, args...);
    return stencil::Stage<Acc>(
        detail::jit::generate_stage(builder, Common::stretched_axes,
                                    detail::jit::codegen_for<Acc, Common::rank, Common::stretched_axes, Functor>(
                                        builder.so_far(), options, typename Given::List{})));
}

template <std::copy_constructible Functor, std::copy_constructible... Args>
    requires(!std::same_as<Functor, Options>)
auto stage(Functor const& functor, Args const&... args) {
    return jit::stage(Options{}, functor, args...);
}

} // namespace jit
} // namespace suri
