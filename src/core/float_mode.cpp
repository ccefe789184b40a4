#include <suri/core/float_mode.hpp>

#include <cfenv>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace suri::detail {
namespace {

#if defined(__x86_64__)

// The lowest six bits of MXCSR record which exceptions have been raised. They are not part of the mode.
constexpr unsigned long raised_bits = 0x3f;
constexpr unsigned long standard_bits = raised_bits << 7U; // A set bit masks an exception.
constexpr unsigned long trap_bits = standard_bits;
constexpr unsigned trap_shift = 7;
constexpr unsigned long flush_bits = 0x8040;

unsigned long read_mode() {
    return _mm_getcsr() & ~raised_bits;
}

void write_mode(unsigned long bits) {
    _mm_setcsr(static_cast<unsigned>((_mm_getcsr() & raised_bits) | bits));
}

#elif defined(__aarch64__)

// These are bits of FPCR.
constexpr unsigned long standard_bits = 0;
constexpr unsigned long trap_bits = 0x9f00;
constexpr unsigned trap_shift = 8;
constexpr unsigned long flush_bits = 1UL << 24U;

unsigned long read_mode() {
    unsigned long bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
}

void write_mode(unsigned long bits) {
    asm volatile("msr fpcr, %0" : : "r"(bits));
}

#else

// On other processors, only the rounding can be set, through standard C++.
constexpr unsigned long standard_bits = FE_TONEAREST;
constexpr unsigned long trap_bits = 0;
constexpr unsigned trap_shift = 0;
constexpr unsigned long flush_bits = 0;

unsigned long read_mode() {
    return static_cast<unsigned long>(std::fegetround());
}

void write_mode(unsigned long bits) {
    std::fesetround(static_cast<int>(bits));
}

#endif

} // namespace

FloatMode FloatMode::of_this_thread() {
    return FloatMode(read_mode());
}

FloatMode FloatMode::standard() {
    return FloatMode(standard_bits);
}

int FloatMode::traps() const {
    return static_cast<int>(((bits_ ^ standard_bits) & trap_bits) >> trap_shift);
}

FloatMode FloatMode::without_traps() const {
    return FloatMode((bits_ & ~trap_bits) | (standard_bits & trap_bits));
}

FloatMode FloatMode::flushing() const {
    return FloatMode(bits_ | flush_bits);
}

void FloatMode::set_for_this_thread() const {
    write_mode(bits_);
}

} // namespace suri::detail
