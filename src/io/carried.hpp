// The parts that a loop's step carries from one step to the next. No restart could be right without them, so the loop
// saves and loads them even if its state does not name them.
#pragma once

#include "hdf5/store.hpp"

#include <suri/run/observer.hpp>

#include <map>

namespace suri::detail {

struct Restart {
    std::string path;
    Index since; ///< what was written after so many of the grid's writes has been restored
};

/// What a step that is a function does, from the runs that it makes while this lives.
class StepRecorder final : public RunObserver {
public:
    explicit StepRecorder(Shared<GridState> const& grid);

    /// What those runs carry, unless the function has set it itself.
    StateParts carried() const;

    /// A part's provenance as it was before the first run that used it.
    Provenance const& before(Provenance const& now) const { return first_seen_.at(&now); }

private:
    void before_run(Kernels const& kernels, Plan const& plan) override;

    Plan plan_;
    Kernels kernels_;
    Index began_at_;
    std::map<Provenance const*, Provenance> first_seen_;
};

/// All ranks call each function.
class CarriedParts {
public:
    CarriedParts(StateParts const& state, std::vector<std::string> const& unsaved) : saved_(state), unsaved_(unsaved) {}

    void add(StateParts const& carried);

    /// The state, and the carried parts whose names are free.
    StateParts const& saved() const { return saved_; }

    /// The carried parts that a restart must load beside `others`. Throws if the file lacks one that is as set-up left
    /// it.
    StateParts to_load(Restart const& restart, StateParts const& others) const;

    /// After a function's first step, when it is too late to load anything: throws if it has carried a part that was as
    /// set-up left it.
    void check_restored(Restart const& restart, StepRecorder const& recorder) const;

private:
    struct Part {
        Dataset::Kind kind;
        std::string name;
        StateParts alone;
        bool has_free_name;
        Provenance const* provenance; ///< null for receivers

        std::string carrying() const;
    };

    bool is_to_load(Part const& part, CheckpointFile const& file) const;
    void tell(Pieces message) const;

    StateParts saved_;
    std::vector<std::string> unsaved_;
    std::vector<Part> parts_;
};

} // namespace suri::detail
