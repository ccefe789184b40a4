// Counts and visits the members of a struct among a stage's arguments. Those members need no default constructors.
#pragma once

#include <suri/core/visit_members.hpp>

namespace suri::detail {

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
                  "a struct among a stage's arguments needs 1 to 24 members; group more in structs or std::array");
    return visit_members<count>(given, visit);
}

} // namespace suri::detail
