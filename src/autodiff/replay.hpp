// Stages that can run forwards with a record, and then be reversed.
#pragma once

#include "emit.hpp"
#include "history.hpp"

#include <suri/run/kernels.hpp>
#include <suri/run/run_stage.hpp>

#include <set>

namespace suri::detail::autodiff {

/// The fields and scalars that the stages write.
std::vector<Quantity> written_by(Stages const& stages);

/// Those of them that the next run of the stages, or its adjoint, may depend on.
std::vector<Quantity> carried_by(Stages const& stages, std::vector<Stages> const& adjoints);

class Replay {
public:
    Replay() = default;

    /// The adjoints are one list for each stage. `changing` is all that is written in the whole run.
    Replay(Kernels const& kernels, Stages const& stages, std::vector<Stages> const& adjoints,
           std::vector<Quantity> const& changing);

    /// All that must have storage and code.
    std::vector<Shared<Plan>> plans() const;

    /// Lets the model choose which adjoints go through their passes tile by tile. Returns the halo that those need.
    Vec<3> choose_tiles();

    /// Only the receivers that are `listening` record.
    void advance(History& history, std::set<Action const*> const& listening, bool records) const;

    /// Records what `reverse` needs, and runs no more than that takes. Returns whether that was anything.
    bool record(History& history) const;

    void reverse(History& history) const;

private:
    struct Adjoint {
        std::vector<Quantity> needs;
        std::size_t length; ///< its share of the stages of `backward_`
        Shared<Plan> alone; ///< the same stages, if they may be tiled
        stencil::Tiles tiles{};
    };

    void run(History& history, std::size_t stage, std::set<Action const*> const& listening) const;
    void run_planned(History& history, PlannedStage const& planned, StageOptions const& options) const;

    Kernels kernels_;
    Shared<Plan> forward_;
    Shared<Plan> aside_; ///< the same, with no stencil writing in place
    Shared<Plan> backward_;
    StageOptions forward_options_{};
    StageOptions backward_options_{};
    std::vector<Adjoint> adjoints_; ///< of each stage
    std::size_t last_with_needs_ = 0;
};

} // namespace suri::detail::autodiff
