// Derivatives of expressions.
#pragma once

#include "expressions.hpp"

namespace suri::detail::autodiff {

/// The value's derivative in the direction that `of_leaf` gives for each read of a variable.
int push_forward(Expressions& expressions, int value, std::function<int(int)> const& of_leaf);

/// A derivative with respect to an expression, at each point.
struct Seed {
    int node;
    int derivative;
};

/// From seeds that are zero wherever their nodes are not computed, the seeds of the variables that are `wanted`. Each
/// is read at the point itself, and has gathered what all other points give it.
std::vector<Seed> pull_back(Expressions& expressions, std::vector<Seed> const& seeds,
                            std::function<bool(Variable const&)> const& wanted);

/// The variables that a value has derivatives with respect to.
std::vector<Variable> sources_of(Expressions const& expressions, int value);

} // namespace suri::detail::autodiff
