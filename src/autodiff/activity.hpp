// Activity analysis, which follows tracing and finds the fields and scalars that need derivatives.
#pragma once

#include "traced_stage.hpp"

#include <set>

namespace suri::detail::autodiff {

/// A quantity is active if it depends on an input at any time.
class Activity {
public:
    Activity(std::vector<TracedStage> const& stages, std::vector<Quantity> const& inputs);

    /// Makes a quantity active that none of the stages has.
    void include(Quantity const& quantity) { active_.insert(quantity.identity()); }

    /// Makes a quantity inactive unless one of these outputs depends on it.
    void keep_sources_of(std::vector<Quantity> const& outputs);

    bool operator()(Quantity const& quantity) const { return active_.contains(quantity.identity()); }
    bool operator()(Variable const& variable) const { return !variable.is_frozen && (*this)(variable.of); }

    /// Returns the active quantities in the order of their first use, which is the same on all ranks.
    std::vector<Quantity> all() const;

private:
    struct Link {
        void const* from;
        void const* to;
    };

    void visit(Quantity const& quantity);
    void link(Quantity const& from, Quantity const& to);
    std::set<void const*> closure(std::vector<Quantity> const& start, bool forwards) const;

    std::vector<Quantity> visited_;
    std::vector<Link> links_;
    std::set<void const*> active_;
};

inline bool holds_reals(Quantity const& quantity) {
    return !quantity.field || quantity.field->type == ElementType::float64 ||
           quantity.field->type == ElementType::float32;
}

} // namespace suri::detail::autodiff
