// Defines what one substep of a Runge-Kutta scheme does with a field's rate. Compiled-in sweeps, generated code and
// gradients all call `runge_kutta_update`, each with a different number type. The planner asks `Substep` which buffers
// the update uses.
//
// A field has up to three registers, each a buffer: its current state, a previous state, and a carry.
#pragma once

#include <suri/grid/scalar.hpp>

namespace suri::detail {

/// The textbook form of the classical scheme keeps y₀, two states and the sum of the increments kᵢ = dt rate(yᵢ₋₁), and
/// so rounds the result only once. Here the carry stands for both y₀ and that sum. It always holds a small difference,
/// so no increment is lost in adding it to a large number.
enum class Update : std::uint8_t {
    /// The result is current + α (previous − current) + β dt rate. There is no carry.
    shu_osher,
    /// The carry becomes k₁/2.
    rk4_first,
    /// The carry becomes y₀ − y₁ + ρ/4, where ρ = y₀ + k₁/6 + k₂/3 − (y₁ + 2y₂)/3 is what rounding y₁ and y₂ has lost.
    /// Adding the carry to y₁ rounds to y₀, and the rounding error of that addition is ρ/4.
    rk4_second,
    /// The carry becomes y₀ + k₁/6 + k₂/3 + k₃/3 − y₃.
    rk4_third,
    /// The result goes into the carry's buffer.
    rk4_fourth,
    /// The result is the rate itself, which a later stage takes from another field.
    rate_only
};

inline constexpr int update_count = 6;

struct Substep {
    static constexpr int carry_buffer = 2;

    bool has_carry() const { return update != Update::shu_osher && update != Update::rate_only; }
    bool reads_carry() const { return has_carry() && update != Update::rk4_first; }
    /// Says whether the carry is written in addition to the result.
    bool writes_carry() const { return has_carry() && update != Update::rk4_fourth; }

    /// Counts the arithmetic of the update of one field, for the performance model.
    int operations() const {
        constexpr int counts[update_count] = {5, 2, 10, 12, 3, 0};
        return counts[static_cast<int>(update)];
    }

    int previous = 0; ///< This buffer holds the previous state. The current state is in buffer 0.
    double alpha = 0;
    double beta = 1;
    Update update = Update::shu_osher;
    double dt = 0;
    Shared<ScalarState> dt_scalar{}; ///< If this is set, it replaces `dt`.
};

/// An executor gives the update this view of one point of a field, in numbers of type `X`.
template <class R, class X>
concept RungeKuttaRegisters = requires(R const& registers, X x) {
    { registers.constant(0.5) } -> std::same_as<X>;
    { registers.carry() } -> std::same_as<X>;
    registers.set_carry(x);
    // This rounds a number as storing it in the field would.
    { registers.rounded(x) } -> std::same_as<X>;
};

/// Returns the field's new value.
template <class X, RungeKuttaRegisters<X> Registers>
SURI_FN X runge_kutta_update(Update update, Registers const& registers, X current, X previous, X rate, X alpha,
                             X beta_dt) {
    if (update == Update::shu_osher)
        return mul_add(rate, beta_dt, mul_add(previous - current, alpha, current));
    if (update == Update::rate_only)
        return rate;
    X step = rounded_product(rate, beta_dt);
    if (update == Update::rk4_first) {
        registers.set_carry(step);
        return current + step;
    }
    X carry = registers.carry();
    if (update == Update::rk4_fourth)
        return current + (carry + step);
    X back = previous - current;
    if (update == Update::rk4_second) {
        X result = registers.rounded(previous + step);
        X lost = mul_add(carry, registers.constant(0.5), step - (result - current));
        registers.set_carry(
            mul_add(lost, registers.constant(1.0 / 6), rounded_product(back, registers.constant(1.25))));
        return result;
    }
    X start = registers.rounded(previous + carry);
    X result = registers.rounded(start + step);
    X lost = mul_add(carry - (start - previous), registers.constant(4), current - result);
    registers.set_carry(mul_add(step + back, registers.constant(1.0 / 3), lost));
    return result;
}

} // namespace suri::detail
