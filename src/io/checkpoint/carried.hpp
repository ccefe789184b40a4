// A step carries a part if it reads what the step before wrote there. No restart could be right without these parts, so
// the loop saves and loads them even if its state does not name them.
#pragma once

#include "../hdf5/store.hpp"

#include <suri/run/observer.hpp>

#include <map>

namespace suri::detail {

struct Restart {
    std::string path;
    Index since; ///< A part counts as restored if it was written after the grid's write counter had this value.
};

/// Learns what a step that is a function does, by observing the runs that it makes while the recorder exists.
class StepRecorder final : public RunObserver {
public:
    explicit StepRecorder(Shared<GridState> const& grid);

    /// Returns the parts that those runs carry, apart from those that the function has set itself.
    StateParts carried() const;

    /// Returns a part's provenance as it was before the first run that used it.
    Provenance const& before(Provenance const& now) const { return first_seen_.at(&now); }

private:
    void before_run(Kernels const& kernels, Plan const& plan) override;

    Plan plan_;
    Kernels kernels_;
    Index began_at_;
    std::map<Provenance const*, Provenance> first_seen_;
};

/// All ranks call each member function.
class CarriedParts {
public:
    CarriedParts(StateParts const& state, std::vector<std::string> const& unsaved) : saved_(state), unsaved_(unsaved) {}

    void add(StateParts const& carried);

    /// Returns the state, and the carried parts whose names clash with no other.
    StateParts const& saved() const { return saved_; }

    /// Returns the carried parts that a restart must load besides `others`. Throws if the file lacks a part that still
    /// has its values from the set-up code.
    StateParts to_load(Restart const& restart, StateParts const& others) const;

    /// Throws if a function's first step has carried a part that still had its values from the set-up code. By then it
    /// is too late to load that part.
    void check_restored(Restart const& restart, StepRecorder const& recorder) const;

private:
    struct Part {
        Dataset::Kind kind;
        std::string name;
        StateParts alone;
        bool has_free_name;
        Provenance const* provenance; ///< This is null for receivers.

        std::string carrying() const;
    };

    bool is_to_load(Part const& part, CheckpointFile const& file) const;
    void warn_on_root(Pieces message) const;

    StateParts saved_;
    std::vector<std::string> unsaved_;
    std::vector<Part> parts_;
};

} // namespace suri::detail
