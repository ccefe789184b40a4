// The interface of stages that have no functor to sweep: sources, receivers and opaque stages.
#pragma once

#include <suri/core/box.hpp>
#include <suri/core/shared.hpp>

namespace suri::detail {

struct StageState;

/// One run of an action, which a CPU's threads do box by box.
class BoxAction {
public:
    /// `shift` is that of `SweepOptions`.
    virtual void run(Box<3> const& box, Vec<3> const& shift) = 0;

protected:
    ~BoxAction() = default;
};

/// What a stage without a functor does.
class Action {
public:
    virtual void run(StageState const& stage) = 0;

    /// Makes room for so many runs, before they are frozen. All ranks call it.
    virtual void expect(Index /*runs*/) {}

    /// What `run` would do now, for later. It is null if that is nothing. Unless it is overridden, it throws.
    virtual Shared<BoxAction> freeze(StageState const& stage);

protected:
    ~Action() = default;
};

} // namespace suri::detail
