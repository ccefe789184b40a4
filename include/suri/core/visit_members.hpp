// Visits the members of a user's struct, through structured bindings.
#pragma once

#include <suri/core/macros.hpp>

#include <utility>

namespace suri::detail {

inline constexpr std::size_t max_members = 24;

/// Returns `visit(members...)`, for a struct that has `Count` members.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <std::size_t Count, class Struct, class Visit>
SURI_FN constexpr auto visit_members(Struct& given, Visit const& visit) {
#define SURI_MEMBERS(count, ...)                                                                                       \
    if constexpr (Count == count) {                                                                                    \
        auto& [__VA_ARGS__] = given;                                                                                   \
        return visit(__VA_ARGS__);                                                                                     \
    }
    SURI_MEMBERS(1, a)
    SURI_MEMBERS(2, a, b)
    SURI_MEMBERS(3, a, b, c)
    SURI_MEMBERS(4, a, b, c, d)
    SURI_MEMBERS(5, a, b, c, d, e)
    SURI_MEMBERS(6, a, b, c, d, e, f)
    SURI_MEMBERS(7, a, b, c, d, e, f, g)
    SURI_MEMBERS(8, a, b, c, d, e, f, g, h)
    SURI_MEMBERS(9, a, b, c, d, e, f, g, h, i)
    SURI_MEMBERS(10, a, b, c, d, e, f, g, h, i, j)
    SURI_MEMBERS(11, a, b, c, d, e, f, g, h, i, j, k)
    SURI_MEMBERS(12, a, b, c, d, e, f, g, h, i, j, k, l)
    SURI_MEMBERS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
    SURI_MEMBERS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
    SURI_MEMBERS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
    SURI_MEMBERS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
    SURI_MEMBERS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
    SURI_MEMBERS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
    SURI_MEMBERS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
    SURI_MEMBERS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
    SURI_MEMBERS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
    SURI_MEMBERS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
    SURI_MEMBERS(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
    SURI_MEMBERS(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
#undef SURI_MEMBERS
}

/// Counts the members of a struct whose members all have default constructors. Empty braces initialise exactly one
/// member, even if that is a plain array.
template <class Struct>
constexpr std::size_t count_default_members() {
#define SURI_TAKES(...) (requires { Struct{__VA_ARGS__}; } ? 1U : 0U)
#define SURI_TAKES_5(...)                                                                                              \
    (SURI_TAKES(__VA_ARGS__{}) + SURI_TAKES(__VA_ARGS__{}, {}) + SURI_TAKES(__VA_ARGS__{}, {}, {}) +                   \
     SURI_TAKES(__VA_ARGS__{}, {}, {}, {}) + SURI_TAKES(__VA_ARGS__{}, {}, {}, {}, {}))
#define SURI_FIVE {}, {}, {}, {}, {},
    return SURI_TAKES_5() + SURI_TAKES_5(SURI_FIVE) + SURI_TAKES_5(SURI_FIVE SURI_FIVE) +
           SURI_TAKES_5(SURI_FIVE SURI_FIVE SURI_FIVE) + SURI_TAKES_5(SURI_FIVE SURI_FIVE SURI_FIVE SURI_FIVE);
#undef SURI_FIVE
#undef SURI_TAKES_5
#undef SURI_TAKES
}

} // namespace suri::detail
