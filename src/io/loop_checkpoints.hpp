#pragma once

#include "carried.hpp"

#include <suri/io/loop.hpp>

namespace suri::detail {

/// A run loop's checkpoints. It never lets one replace a file that may be worth more: that of a run which had got
/// further, or the last one before an overflow. All ranks call each function.
class LoopCheckpoints {
public:
    /// Tries the checkpoint's path, and loads the restart's file.
    LoopCheckpoints(StateParts const& state, LoopStep const& step, io::LoopOptions const& options);

    /// Makes the loop's first step. If the step is a function, that shows what it carries.
    void make_first_step(std::function<void()> const& advance);

    void save();

    /// Saves the present step beside the checkpoint, and returns that file's path.
    std::string rescue() const;

    /// For a loop that saves nothing.
    void warn_of_overflow();

    /// Of the last checkpoint that this loop has saved, or −1.
    Index saved_step() const { return saved_step_; }

private:
    /// The fields and scalars that have more infinities and NaNs than at the last look.
    struct Overflow {
        std::vector<std::size_t> parts;
        std::string message;
    };

    Overflow look_for_overflow();
    void restart(Restart const& from, StateParts const& state);
    void begin_to_watch_for_overflow();
    std::string why_to_keep_file() const;
    void save_as(std::string const& path, BeforeReplacing const& before_replacing) const;

    io::LoopOptions const& options_;
    Shared<GridState> grid_;
    std::optional<Restart> restart_; ///< by the options, or by a `load` of the program's own
    CarriedParts parts_;
    bool must_record_;
    std::string why_to_keep_file_; ///< on the root, until the file that the loop has found is set aside
    std::vector<std::uint64_t> not_finite_;
    /// Infinities may be meant, and may spread for a whole run, so each part sets a checkpoint aside only once.
    std::vector<bool> has_overflowed_;
    Index looked_at_step_ = 0;
    Index saved_step_ = -1;
};

} // namespace suri::detail
