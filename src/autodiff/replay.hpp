// Stages that a gradient can run forwards while it records their inputs in a history, and can then reverse.
#pragma once

#include "history.hpp"
#include "stage_factory.hpp"

#include <suri/run/kernels.hpp>
#include <suri/run/run_stage.hpp>

#include <set>

namespace suri::detail::autodiff {

/// Returns the fields and scalars that the stages write.
std::vector<Quantity> written_by(Stages const& stages);

/// Returns the written fields and scalars that the next run of the stages, or its adjoint, may depend on.
std::vector<Quantity> carried_by(Stages const& stages, std::vector<Stages> const& adjoints);

class Replay {
public:
    Replay() = default;

    /// The adjoints are one list for each stage. `changing` is all that is written in the whole run.
    Replay(Kernels const& kernels, Stages const& stages, std::vector<Stages> const& adjoints,
           std::vector<Quantity> const& changing);

    /// Returns all plans that must have storage and code.
    std::vector<Shared<Plan>> plans() const;

    /// Lets the model choose which adjoints go through their passes tile by tile. Returns the halo that those adjoints
    /// need.
    Vec<3> choose_tiles();

    /// Only the receivers that are `listening` record.
    void advance(History& history, std::set<Action const*> const& listening, bool records) const;

    /// Records what `reverse` needs, and runs only the stages that this takes. Returns whether any stage has run.
    bool record(History& history) const;

    void reverse(History& history) const;

private:
    struct Adjoint {
        std::vector<Quantity> needs;
        std::size_t length; ///< So many of the stages of `backward_` belong to this adjoint.
        Shared<Plan> alone; ///< This plans the same stages by themselves, if they may be tiled.
        Schedule schedule{};
    };

    void run(History& history, std::size_t stage, std::set<Action const*> const& listening) const;
    void run_planned(History& history, PlannedStage const& planned, StageOptions const& options) const;

    Kernels kernels_;
    Shared<Plan> forward_;
    Shared<Plan> out_of_place_; ///< This is `forward_` with no stencil that writes in place.
    Shared<Plan> backward_;
    StageOptions forward_options_{};
    StageOptions backward_options_{};
    std::vector<Adjoint> adjoints_; ///< Each forward stage has one.
    std::size_t last_with_needs_ = 0;
};

} // namespace suri::detail::autodiff
