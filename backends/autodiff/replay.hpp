// Stages that can run forwards with a record, and then be reversed.
#pragma once

#include "../common/run/execute.hpp"
#include "emit.hpp"
#include "history.hpp"

#include <set>

namespace suri::detail::autodiff {

/// The fields and scalars that the stages write.
std::vector<Quantity> written_by(Stages const& stages);

/// Those of them that the next run of the stages may depend on.
std::vector<Quantity> carried_by(Stages const& stages);

class Replay {
public:
    /// The adjoints are one list for each stage. `changing` is all that is written in the whole run.
    Replay(Kernels const& kernels, Stages const& stages, std::vector<Stages> const& adjoints,
           std::vector<Quantity> const& changing);

    /// All that must have storage and code.
    std::vector<Shared<Plan>> plans() const;

    /// Only the receivers that are `listening` record.
    void advance(History& history, std::set<Action const*> const& listening, bool records) const;

    /// Records what `reverse` needs, and runs no more than that takes. Returns whether that was anything.
    bool record(History& history) const;

    void reverse(History& history) const;

private:
    void run(History& history, std::size_t stage, std::set<Action const*> const& listening) const;
    void run_planned(History& history, PlannedStage const& planned, StageOptions const& options) const;

    Kernels kernels_;
    Shared<Plan> forward_;
    Shared<Plan> aside_; ///< the same, with no stencil writing in place
    Shared<Plan> backward_;
    StageOptions forward_options_{};
    StageOptions backward_options_{};
    std::vector<std::vector<Quantity>> needs_; ///< of each stage's adjoint
    std::vector<std::size_t> lengths_;         ///< of each stage's adjoint
    std::size_t last_with_needs_ = 0;
};

} // namespace suri::detail::autodiff
