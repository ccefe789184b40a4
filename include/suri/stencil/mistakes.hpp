// The compiler's messages for mistakes that are easy to make in a stencil. A stencil is compiled for several kinds of
// point, so each message sits in a class that is instantiated only once, and the mistaken code goes on to compile.
#pragma once

namespace suri::detail {

template <class>
inline constexpr bool never = false;

template <class Once>
struct BranchOnValue {
    static_assert(never<Once>, "a stencil cannot use if or ?: on a value, since it computes many points at once; "
                               "write select(condition, a, b), and min(a, b) in place of std::min(a, b)");
};

template <class Once>
struct UsedAsPlainNumber {
    static_assert(
        never<Once>,
        "a field or a value in a stencil is not a plain number; write sqrt(T), not std::sqrt(T), and likewise for "
        "the other functions of the stencil language, and choose with select(condition, a, b), not with ?:");
};

template <class Once>
struct AccumulatedInNumber {
    static_assert(never<Once>, "a double cannot hold a stencil's value; declare the variable auto and start it from a "
                               "value, as in auto s = T(); s += T(1, 0);");
};

template <class Once>
struct AccumulatedInTerm {
    static_assert(never<Once>, "a term cannot accumulate, since its formula is its type, nor can a whole number take a "
                               "real; write next(T) = T + x to change "
                               "a field, or start a sum from a value, as in auto s = T(); s += x;");
};

template <class Once>
struct AssignedToTerm {
    static_assert(never<Once>,
                  "a field or a term cannot be assigned to; write next(T) = x to change a field, or keep a "
                  "value in a variable, as in auto s = T(); s = x;");
};

template <class Once>
struct OffsetFromData {
    static_assert(never<Once>, "an offset must be a plain int, and cannot depend on a field or an argument; read each "
                               "neighbour and choose, as in select(v > 0, T(-1, 0), T(1, 0))");
};

template <class Dependent>
struct Void {
    using Type = void;
};

/// Using this constant reports the mistake, and its value is always false. `Dependent` is a template parameter of the
/// code that uses it, which delays the report until that code is instantiated. `Mistake` is instantiated inside a
/// `requires`, so that clang does not mark the using code as invalid and report further errors.
template <template <class> class Mistake, class Dependent>
inline constexpr bool is_reported =
    requires { typename Void<char[sizeof(Mistake<typename Void<Dependent>::Type>)]>::Missing; };

} // namespace suri::detail
