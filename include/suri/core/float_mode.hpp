// A thread's floating-point mode says how it rounds, whether it flushes subnormal numbers, and which exceptions trap.
#pragma once

namespace suri {
namespace detail {

class FloatMode {
public:
    static FloatMode of_this_thread();
    /// Returns the mode that rounds to nearest, keeps subnormal numbers, and traps nothing.
    static FloatMode standard();

    /// Returns the exceptions that trap, as a combination of the FE_ flags of <cfenv>.
    int traps() const;
    FloatMode without_traps() const;
    /// Returns this mode, changed so that subnormal operands and results become zero.
    FloatMode flushing() const;

    void set_for_this_thread() const;
    bool operator==(FloatMode const&) const = default;

private:
    explicit FloatMode(unsigned long bits) : bits_(bits) {}

    unsigned long bits_;
};

/// Gives the calling thread a mode until the end of the scope.
class FloatModeScope {
public:
    explicit FloatModeScope(FloatMode mode) : before_(FloatMode::of_this_thread()), differs_(mode != before_) {
        if (differs_)
            mode.set_for_this_thread();
    }

    FloatModeScope(FloatModeScope const&) = delete;
    FloatModeScope& operator=(FloatModeScope const&) = delete;

    ~FloatModeScope() {
        if (differs_)
            before_.set_for_this_thread();
    }

private:
    FloatMode before_;
    bool differs_;
};

/// Turns the calling thread's traps off until the end of the scope.
struct HeldTraps : FloatModeScope {
    HeldTraps() : FloatModeScope(FloatMode::of_this_thread().without_traps()) {}
};

} // namespace detail

/// Until the end of the scope, the calling thread treats subnormal numbers as zero, and so does all work that it gives
/// to a CPU backend. Many processors are far slower on those numbers.
class FlushToZero {
    detail::FloatModeScope scope_{detail::FloatMode::of_this_thread().flushing()};
};

} // namespace suri
