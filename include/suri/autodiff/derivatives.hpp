// How users name the inputs of a differentiation, and find the fields and scalars that hold the derivatives.
#pragma once

#include <suri/autodiff/backend_table.hpp>
#include <suri/grid/vector_field.hpp>
#include <suri/run/points.hpp>

namespace suri {
namespace detail::autodiff {

/// A quantity is a field or a scalar.
struct Quantity {
    Shared<FieldState> field{};
    Shared<ScalarState> scalar{};

    /// A scalar is identified by its data, because the grid's own scalars get a new state for each use.
    void const* identity() const { return field ? static_cast<void const*>(&*field) : scalar ? scalar->data : nullptr; }
    bool operator==(Quantity const& other) const { return identity() == other.identity(); }
    std::string const& name() const { return field ? field->name : scalar->name; }
    Shared<GridState> const& grid() const { return field ? field->grid : scalar->grid; }
};

inline Quantity quantity_of(Argument const& argument) {
    return {argument.field, argument.scalar};
}

class DifferentiationContext;

/// These throw if there is no such derivative.
Quantity derivative_in(DifferentiationContext& context, Quantity const& of);
Shared<StageState> derivative_in(DifferentiationContext& context, StageState const& receivers);

template <class X>
struct BackendOf {};
template <class T, int N, class Acc, stencil::Location L, int Form>
struct BackendOf<stencil::Field<T, N, Acc, L, Form>> : std::type_identity<Acc> {};
template <class Acc>
struct BackendOf<stencil::Scalar<Acc>> : std::type_identity<Acc> {};
template <class First, class... Rest>
struct BackendOf<stencil::Vector<First, Rest...>> : BackendOf<First> {};
template <class First, class... Rest>
struct BackendOf<stencil::Tensor<First, Rest...>> : BackendOf<First> {};

/// `X` is a field, a vector or tensor field, or a scalar, on this backend.
template <class X, class Acc>
concept HeldOn = std::same_as<typename BackendOf<X>::type, Acc>;

template <class X>
void list_quantities(std::vector<Quantity>& to, X const& x) {
    if constexpr (AnyCompound<X>)
        each_field(x, [&](auto const& field) {
            list_quantities(to, field);
            return field;
        });
    else if constexpr (requires { X::location; })
        to.push_back(Quantity{.field = state_of(x)});
    else
        to.push_back(Quantity{.scalar = state_of(x)});
}

} // namespace detail::autodiff

namespace autodiff {

/// Lists the fields and scalars that derivatives are taken with respect to.
template <Backend Acc>
class Inputs : public detail::Opaque<std::vector<detail::autodiff::Quantity>> {
public:
    using Inputs::Opaque::Opaque;
};

/// Means "with respect to" these fields, vector or tensor fields, and `Scalar`s, as they are before the first step.
template <class First, class Acc = typename detail::autodiff::BackendOf<First>::type,
          detail::autodiff::HeldOn<Acc>... Rest>
Inputs<Acc> wrt(First const& first, Rest const&... rest) {
    std::vector<detail::autodiff::Quantity> all;
    detail::autodiff::list_quantities(all, first);
    (detail::autodiff::list_quantities(all, rest), ...);
    return Inputs<Acc>(all);
}

/// Maps each field and scalar to the field or scalar that holds its derivative. Copies share those derivatives.
template <Backend Acc>
class Derivatives {
public:
    explicit Derivatives(detail::Shared<detail::autodiff::DifferentiationContext> const& context) : context_(context) {}

    /// Returns the derivative, as a handle of the same type and region as `x`.
    template <detail::autodiff::HeldOn<Acc> X>
    X operator[](X const& x) const {
        using detail::autodiff::Quantity;
        if constexpr (detail::AnyCompound<X>)
            return detail::each_field(x, [&](auto const& field) { return (*this)[field]; });
        else if constexpr (requires { X::location; })
            return X(detail::FieldPart{derivative_in(*context_, Quantity{.field = detail::state_of(x)}).field,
                                       detail::state_of(x).region});
        else
            return X(derivative_in(*context_, Quantity{.scalar = detail::state_of(x)}).scalar);
    }

    /// In a tangent, returns the receivers that record the derivatives of the given receivers' traces.
    stencil::Receivers<Acc> operator[](stencil::Receivers<Acc> const& receivers) const {
        return stencil::Receivers<Acc>(derivative_in(*context_, *detail::state_of(receivers)));
    }

private:
    detail::Shared<detail::autodiff::DifferentiationContext> context_;
};

} // namespace autodiff
} // namespace suri
