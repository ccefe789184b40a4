// The chain rule on expressions, forwards and backwards. Tangents and adjoints make their stages from its results.
#pragma once

#include "expressions.hpp"

namespace suri::detail::autodiff {

/// Returns the value's derivative in the direction that `of_leaf` gives for each read of a variable.
NodeId push_forward(Expressions& expressions, NodeId value, std::function<NodeId(NodeId)> const& of_leaf);

/// A seed is the derivative with respect to an expression, at each point.
struct Seed {
    NodeId node;
    NodeId derivative;
};

/// Returns the seeds of the variables that are `wanted`. Each is read at the point itself, and has gathered what all
/// other points give it. The given seeds must be zero wherever their nodes are not computed.
std::vector<Seed> pull_back(Expressions& expressions, std::vector<Seed> const& seeds,
                            std::function<bool(Variable const&)> const& wanted);

/// Returns the variables that a value has derivatives with respect to.
std::vector<Variable> sources_of(Expressions const& expressions, NodeId value);

} // namespace suri::detail::autodiff
