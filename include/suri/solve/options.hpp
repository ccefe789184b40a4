// What users can say about how a solve works.
#pragma once

#include <suri/autodiff/derivatives.hpp>
#include <suri/run/iterate.hpp>

namespace suri {
namespace stencil {

/// Names the method for a linear system. For a nonlinear residual, it solves each step of Newton's method.
enum class Method : std::uint8_t { automatic, conjugate_gradients, bicgstab, gmres, direct };

} // namespace stencil

namespace detail::solver {

struct Preconditioning {
    enum class Kind : std::uint8_t { automatic, multigrid, step, none };

    Kind kind = Kind::automatic;
    Shared<Plan> step{};
    std::vector<autodiff::Quantity> residuals{};
    std::vector<autodiff::Quantity> corrections{};
};

/// Lists the fields in a field, or in a vector, tensor, `std::array` or struct of fields.
template <class Fields>
std::vector<autodiff::Quantity> fields_in(Fields const& fields) {
    StageBuilder builder(StageState::Kind::opaque, "preconditioner");
    ParameterOf<Fields, Use::stencil>::add(builder, fields);
    std::vector<autodiff::Quantity> all;
    for (auto const& argument : builder.so_far().arguments)
        all.push_back(autodiff::quantity_of(argument));
    return all;
}

template <class Leaf>
using IsRealField = mp::mp_bool<Leaf::role == Role::field && Real<typename Leaf::Element>>;

} // namespace detail::solver

namespace stencil {

/// This is a field of doubles or floats, or a vector, tensor, `std::array` or struct of such fields.
template <class Fields>
concept RealFields = std::copy_constructible<Fields> &&
                     detail::mp::mp_all_of<typename detail::ParameterOf<Fields, detail::Use::stencil>::Type::Leaves,
                                           detail::solver::IsRealField>::value;

/// A preconditioner solves the linear system roughly, and so speeds up a Krylov method. By default, Suri chooses it.
class Preconditioner : public detail::Opaque<detail::solver::Preconditioning> {
public:
    using Opaque::Opaque;
    Preconditioner() : Opaque(detail::solver::Preconditioning{}) {}
};

inline Preconditioner multigrid() {
    return Preconditioner(detail::solver::Preconditioning{detail::solver::Preconditioning::Kind::multigrid});
}

inline Preconditioner no_preconditioner() {
    return Preconditioner(detail::solver::Preconditioning{detail::solver::Preconditioning::Kind::none});
}

/// The solver stores a right side in `residual`, sets `correction` to zero, and runs `parts`. They must leave a rough
/// solution of the linearised equations in `correction`. Both have the form of the unknown.
template <StepParts Parts, RealFields Residual, RealFields Correction>
Preconditioner preconditioner(Parts const& parts, Residual const& residual, Correction const& correction) {
    using namespace detail::solver;
    return Preconditioner(Preconditioning{Preconditioning::Kind::step,
                                          detail::plan_stages(detail::repeat_stages(detail::stages_of(parts), 1)),
                                          fields_in(residual), fields_in(correction)});
}

struct SolveOptions {
    /// The solve ends once the residual's 2-norm is at most this multiple of the norm for a zero guess.
    double tolerance = 1e-8;
    /// It also ends once the root mean square of the residual is at most this.
    double absolute_tolerance = 0;
    Index limit = 500;       ///< A linear system gets at most this many iterations.
    Index newton_limit = 50; ///< Newton's method takes at most this many steps.
    Method method = Method::automatic;
    Preconditioner preconditioner{};
    int restart = 30; ///< GMRES starts afresh after this many iterations. Each needs two fields for each unknown.
    /// A singular problem then ignores the mean of its residual, which no solution can remove.
    bool remove_mean = false;
    bool must_converge = true; ///< A solve throws if it ends above the tolerance, unless this is false.
    /// This says what applies the linearised equations, where they are wider than nearest neighbours.
    autodiff::Code code = autodiff::Code::interpreted;
};

} // namespace stencil
} // namespace suri
