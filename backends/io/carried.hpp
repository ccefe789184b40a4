// The parts that a loop's step carries from one step to the next, but that its state does not name. The loop saves them
// too, since no restart could be right without them.
#pragma once

#include "hdf5/store.hpp"

namespace suri::detail {

class UnnamedParts {
public:
    /// Notes the values that the set-up has given them. All ranks call it.
    UnnamedParts(StateParts const& state, StateParts const& carried, std::vector<std::string> const& unsaved);

    /// The state, and the unnamed parts whose names are free.
    StateParts const& saved() const { return saved_; }

    /// Lets a later restart tell whether its program has set these parts by its own means.
    void annotate(Dataset& dataset) const;

    /// The unnamed parts that a restart must load: those in the file that the program has not set itself. Throws if the
    /// file lacks one that nothing has set. All ranks call it.
    StateParts to_load_from(std::string const& path);

private:
    struct Unnamed {
        Dataset::Kind kind;
        std::string name;
        StateParts alone;
        bool has_free_name;
        bool is_zero;
        std::uint64_t checksum;
        std::string first_checksum; ///< of what the first run's set-up gave it, or empty if that is unknown
    };

    void add(Dataset::Kind kind, std::string const& name, StateParts const& alone, bool has_free_name);
    bool is_to_load(Unnamed& part, CheckpointFile const& file) const;
    void tell(Pieces message) const;

    StateParts saved_;
    std::vector<Unnamed> unnamed_;
};

} // namespace suri::detail
