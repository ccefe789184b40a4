#pragma once

#include "../checkpoint/carried.hpp"

#include <suri/io/loop.hpp>

namespace suri::detail {

/// Saves and loads a run loop's checkpoints. It never overwrites a file that may be worth more than the new one: a
/// checkpoint of a run that got further, or the last one before an overflow. All ranks call each member function.
class LoopCheckpoints {
public:
    /// Checks that the checkpoint's path can be written, and loads the restart's file.
    LoopCheckpoints(StateParts const& state, LoopStep const& step, io::LoopOptions const& options);

    /// Makes the loop's first step. If the step is a function, this records what it carries.
    void make_first_step(std::function<void()> const& advance);

    void save();

    /// Saves the present step beside the checkpoint, and returns that file's path.
    std::string rescue() const;

    /// Gives the warning that `save` would give, for a loop that saves nothing.
    void warn_of_overflow();

    /// Returns the step of the last checkpoint that this loop has saved, or −1.
    Index saved_step() const { return saved_step_; }

private:
    /// Lists the fields and scalars that have more infinities and NaNs than at the last check.
    struct Overflow {
        std::vector<std::size_t> parts;
        std::string message;
    };

    Overflow check_for_overflow();
    void restart(Restart const& from, StateParts const& state);
    void begin_to_watch_for_overflow();
    std::string why_to_keep_file() const;

    io::LoopOptions const& options_;
    Shared<GridState> grid_;
    std::optional<Restart> restart_; ///< This comes from the options, or from the program's own `load`.
    CarriedParts parts_;
    bool must_record_;
    std::string why_to_keep_file_; ///< Only the root sets this, until the old file has been set aside.
    std::vector<std::uint64_t> not_finite_;
    /// Infinities may be intended, and may spread for a whole run, so each part sets a checkpoint aside only once.
    std::vector<bool> has_overflowed_;
    Index checked_step_ = 0;
    Index saved_step_ = -1;
};

} // namespace suri::detail
