// The interface of stages that have no functor to sweep: sources, receivers and opaque stages.
#pragma once

#include <suri/core/box.hpp>
#include <suri/core/shared.hpp>

#include <string>

namespace suri::detail {

struct StageState;

/// Represents one run of an action, which a CPU's threads carry out box by box inside a time block.
class BoxAction {
public:
    /// `shift` has the same meaning as in `SweepOptions`.
    virtual void run(Box<3> const& box, Vec<3> const& shift) = 0;

protected:
    ~BoxAction() = default;
};

/// Does the work of a stage that has no functor.
class Action {
public:
    virtual void run(StageState const& stage) = 0;

    /// Returns lines for `explain`.
    virtual std::string describe() const { return {}; }

    /// Reserves memory for this many runs before they are frozen. All ranks call it.
    virtual void expect(Index /*runs*/) {}

    /// Captures what `run` would do now, so that a time block can do it later. Returns null if there is nothing to do.
    /// Unless it is overridden, it throws.
    virtual Shared<BoxAction> freeze(StageState const& stage);

    /// Counts as one run, which a GPU's fused kernel carries out later. Returns the values in the device's memory that
    /// a source adds, or the place for those that receivers record. The result is null if there is nothing to do.
    virtual double* next_row(StageState const& /*stage*/) { return nullptr; }

protected:
    ~Action() = default;
};

} // namespace suri::detail
