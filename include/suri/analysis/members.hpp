// Counts and visits the members of a user's struct, through structured bindings.
#pragma once

#include <utility>

namespace suri::detail {

inline constexpr std::size_t max_members = 16;

template <std::size_t>
struct AnyMember {
    template <class T>
    operator T() const;
};

template <class Struct, std::size_t... Member>
constexpr bool takes_members(std::index_sequence<Member...>) {
    return requires { Struct{AnyMember<Member>{}...}; };
}

/// Counts down from `Most`, since a struct also accepts fewer initialisers than it has members.
template <class Struct, std::size_t Most = max_members + 1>
constexpr std::size_t count_members() {
    if constexpr (Most == 0 || takes_members<Struct>(std::make_index_sequence<Most>{}))
        return Most;
    else
        return count_members<Struct, Most - 1>();
}

/// Returns `visit(members...)`.
template <class Struct, class Visit>
auto with_members(Struct const& given, Visit const& visit) {
    constexpr std::size_t count = count_members<Struct>();
    static_assert(count >= 1 && count <= max_members,
                  "a struct among a stage's arguments needs 1 to 16 members; group more in structs or std::array");
#define SURI_MEMBERS(n, ...)                                                                                           \
    if constexpr (count == n) {                                                                                        \
        auto const& [__VA_ARGS__] = given;                                                                             \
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
#undef SURI_MEMBERS
}

} // namespace suri::detail
