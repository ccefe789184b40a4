// The users' entry to implicit problems. It compiles the residual as a stencil, and leaves the rest to compiled code.
#pragma once

#include <suri/solve/backend_table.hpp>
#include <suri/solve/options.hpp>

namespace suri {
namespace stencil {

/// This stage finds the fields that make a residual zero.
template <Backend Acc>
class Solve : public Stage<Acc> {
public:
    using Stage<Acc>::Stage;
};

} // namespace stencil

namespace detail::solver {

/// Stores a residual that has the form of `Unknown` in fields of doubles, from `Slot` on.
template <class Unknown>
struct ResidualOf;

template <class T, stencil::Location L, bool Boxed>
struct ResidualOf<FieldParameter<T, L, Boxed>> {
    using Field = FieldParameter<double, L, Boxed>;
    using Leaves = mp::mp_list<Field>;

    template <int Slot, class P, class X>
    SURI_FN static constexpr void store(P& point, X const& x) {
        if constexpr (is_operand<X> && !AnyCompound<X>)
            static_assert(agree_along<L, Operand<X>::location>(0) && agree_along<L, Operand<X>::location>(1) &&
                              agree_along<L, Operand<X>::location>(2),
                          "a residual must lie at its unknown's location; move it there with avg_to");
        stencil::next(Field::template term<Slot, false>(point)) = x;
    }
};

template <class... Members>
struct ResidualOf<ParameterList<Members...>> {
    using Leaves = mp::mp_append<mp::mp_list<>, typename ResidualOf<Members>::Leaves...>;

    template <int Slot, class P, class X>
    SURI_FN static constexpr void store(P& point, X const& x) {
        static_assert(AnyCompound<X> || !is_operand<X>,
                      "there are several unknowns, so the functor must return a residual for each, in the same form");
        visit_members<sizeof...(Members)>(x, StoreEach<Slot, P>{point});
    }

private:
    using List = ParameterList<Members...>;

    template <int Slot, class P>
    struct StoreEach {
        template <class... Xs>
        SURI_FN constexpr void operator()(Xs const&... xs) const {
            each(typename List::Indices{}, xs...);
        }

        template <int... Nth, class... Xs>
        SURI_FN constexpr void each(std::integer_sequence<int, Nth...>, Xs const&... xs) const {
            (ResidualOf<Members>::template store<Slot + List::template offset<Nth>>(point, xs), ...);
        }

        P& point;
    };
};

template <class Member, std::size_t N>
struct ResidualOf<ArrayParameter<Member, N>> : ResidualOf<typename ArrayParameter<Member, N>::Members> {};

template <template <class...> class Struct, class Members, class... Arguments>
struct ResidualOf<StructParameter<Struct, Members, Arguments...>> : ResidualOf<Members> {};

template <class Unknown, int Slot, class P>
struct ResidualStore {
    template <class X>
    SURI_FN constexpr void operator()(X const& x) const {
        ResidualOf<Unknown>::template store<Slot>(*point, x);
    }

    P* point;
};

template <class Unknown>
struct ResidualParameter {
    using Leaves = typename ResidualOf<Unknown>::Leaves;

    template <int Slot, bool Member, class P>
    SURI_FN static constexpr auto term(P& point) {
        return ResidualStore<Unknown, Slot, P>{&point};
    }
};

template <class Functor>
struct Storing {
    template <class Store, class... Args>
        requires std::invocable<Functor const&, Args const&...>
    SURI_FN constexpr void operator()(Store const& store, Args const&... args) const {
        static_assert(!std::is_void_v<decltype(Functor{}(args...))>,
                      "the functor of solve must return the residual; declare it `auto`, and write `return`");
        store(Functor{}(args...));
    }
};

/// Gives the stage a field of doubles for each argument of `unknowns`.
void add_residuals(StageBuilder& stage, StageState const& unknowns);

/// The first `count` arguments of `residual` are those fields, and the next `count` are the unknowns.
Shared<StageState> make_solve(BackendTable const& backend_table, Shared<StageState> const& residual, int count,
                              stencil::SolveOptions const& options);

stencil::Convergence convergence_of(StageState const& solve);
std::vector<double> history_of(StageState const& solve);

template <class Acc, class S>
Shared<StageState> with_tracer(stencil::Stage<Acc, S> const& stage) {
    state_of(stage)->trace = &ir::call_with_symbols<S>;
    return state_of(stage);
}

} // namespace detail::solver

namespace stencil {

/// Makes a stage that changes `unknown`, within its region, until `functor(unknown, args...)` is zero there. The stage
/// starts from the unknown's values. If it throws, the unknown has those values again.
template <std::copy_constructible Functor, RealFields Unknown, std::copy_constructible... Args>
auto solve(SolveOptions const& options, Functor const& /*functor*/, Unknown const& unknown, Args const&... args) {
    using namespace detail;
    static_assert(sizeof(Stateless<Functor>) != 0);
    using Given = ParametersOf<Use::stencil, Unknown, Args...>;
    using Common = CommonGrid<typename Given::GridTraits>;
    using Acc = typename Common::Acc;
    using Residuals = solver::ResidualParameter<typename ParameterOf<Unknown, Use::stencil>::Type>;
    StageBuilder unknowns(StageState::Kind::stencil, type_name<Functor>());
    ParameterOf<Unknown, Use::stencil>::add(unknowns, unknown);
    StageBuilder builder(StageState::Kind::stencil, type_name<Functor>());
    solver::add_residuals(builder, unknowns.so_far());
    Given::add(builder, unknown, args...);
    auto const residual = compile<Use::stencil, Acc, Common::rank, Common::stretched_axes, solver::Storing<Functor>>(
        builder, mp::mp_push_front<typename Given::List, Residuals>{});
    return Solve<Acc>(solver::make_solve(solver::backend_table_of<Acc>(), solver::with_tracer(residual),
                                         int{mp::mp_size<typename Residuals::Leaves>::value}, options));
}

/// Says how the stage's last solve ended. The residual is relative, as the tolerance is. For a nonlinear residual, the
/// iterations are Newton's steps.
template <Backend Acc>
Convergence convergence(Solve<Acc> const& stage) {
    return detail::solver::convergence_of(*detail::state_of(stage));
}

/// Returns the relative residual of the last solve's first guess, and then that after each iteration.
template <Backend Acc>
std::vector<double> residual_history(Solve<Acc> const& stage) {
    return detail::solver::history_of(*detail::state_of(stage));
}

} // namespace stencil
} // namespace suri
