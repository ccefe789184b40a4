// Which fields and scalars need derivatives.
#pragma once

#include "operation.hpp"

#include <set>

namespace suri::detail::autodiff {

/// Those that depend on an input, at any time.
class Activity {
public:
    Activity(std::vector<TracedStage> const& stages, std::vector<Quantity> const& inputs);

    /// Drops those that none of these depends on.
    void keep_those_behind(std::vector<Quantity> const& outputs);

    bool operator()(Quantity const& quantity) const { return active_.contains(quantity.identity()); }
    bool operator()(Variable const& variable) const { return !variable.is_frozen && (*this)(variable.of); }

    /// In the order that they were met in, which all ranks share.
    std::vector<Quantity> all() const;

private:
    struct Link {
        void const* from;
        void const* to;
    };

    void meet(Quantity const& quantity);
    void link(Quantity const& from, Quantity const& to);
    std::set<void const*> closure(std::vector<Quantity> const& start, bool forwards) const;

    std::vector<Quantity> met_;
    std::vector<Link> links_;
    std::set<void const*> active_;
};

inline bool holds_reals(Quantity const& quantity) {
    return !quantity.field || quantity.field->type == ElementType::float64 ||
           quantity.field->type == ElementType::float32;
}

} // namespace suri::detail::autodiff
