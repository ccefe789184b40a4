// A thread's floating-point mode: how it rounds, whether it flushes subnormal numbers, and which exceptions trap.
#pragma once

namespace suri {
namespace detail {

class FloatMode {
public:
    static FloatMode of_this_thread();
    /// Rounds to nearest, keeps subnormal numbers, and traps nothing.
    static FloatMode standard();

    /// The exceptions that trap, as <cfenv> numbers them.
    int traps() const;
    FloatMode without_traps() const;
    /// Takes subnormal operands for zero, and gives zero for subnormal results.
    FloatMode flushing() const;

    void set_for_this_thread() const;
    bool operator==(FloatMode const&) const = default;

private:
    explicit FloatMode(unsigned long bits) : bits_(bits) {}

    unsigned long bits_;
};

/// Gives the calling thread a mode for as long as it lives.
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

/// While it lives, nothing traps on the calling thread.
struct HeldTraps : FloatModeScope {
    HeldTraps() : FloatModeScope(FloatMode::of_this_thread().without_traps()) {}
};

} // namespace detail

/// While it lives, the calling thread takes subnormal numbers for zero, and so does all work that it gives to a CPU.
/// Many processors are far slower on those numbers.
class FlushToZero {
    detail::FloatModeScope scope_{detail::FloatMode::of_this_thread().flushing()};
};

} // namespace suri
