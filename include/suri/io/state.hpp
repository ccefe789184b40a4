#pragma once

#include <suri/analysis/members.hpp>
#include <suri/run/points.hpp>

namespace suri {
namespace detail {

struct StateParts {
    /// Each of these throws if the part is on another grid, or if another part of its kind has the same name.
    void add_field(Kernels const& its_kernels, Shared<FieldState> const& field);
    void add_scalar(Shared<ScalarState> const& scalar);
    void add_receivers(Shared<StageState> const& stage);
    void add_all(StateParts const& others);

    Shared<GridState> grid;
    Kernels kernels;
    std::vector<Shared<FieldState>> fields;
    std::vector<Shared<ScalarState>> scalars;
    std::vector<Shared<StageState>> receivers;
};

template <class T, int N, class Acc, stencil::Location L>
void add_part(StateParts& parts, stencil::Field<T, N, Acc, L> const& field) {
    parts.add_field(kernels_of<Acc>(), state_of(field));
}

template <class Acc>
void add_part(StateParts& parts, stencil::Scalar<Acc> const& scalar) {
    parts.add_scalar(state_of(scalar));
}

template <class Acc>
void add_part(StateParts& parts, stencil::Receivers<Acc> const& stage) {
    parts.add_receivers(state_of(stage));
}

inline void add_part(StateParts& parts, Opaque<StateParts> const& others) {
    parts.add_all(state_of(others));
}

template <class Part>
concept SinglePart = requires(StateParts& parts, Part const& part) { add_part(parts, part); };

template <class Part>
concept ListOfParts = requires(Part const& part) { *part.begin(); };

template <class Part>
concept AnyPart = SinglePart<Part> || AnyCompound<Part> || ListOfParts<Part> || std::is_aggregate_v<Part>;

template <class Part>
void add_parts(StateParts& parts, Part const& part) {
    static_assert(AnyPart<Part>, "a state holds fields, scalars and receivers, and structs and containers of them");
    if constexpr (SinglePart<Part>) {
        add_part(parts, part);
    } else if constexpr (ListOfParts<Part>) {
        for (auto const& item : part)
            add_parts(parts, item);
    } else if constexpr (AnyCompound<Part>) {
        [&]<int... Nth>(std::integer_sequence<int, Nth...>) {
            (add_parts(parts, component<Nth>(part)), ...);
        }(std::make_integer_sequence<int, Compound<Part>::size>{});
    } else if constexpr (AnyPart<Part>) {
        with_members(part, [&](auto const&... members) { (add_parts(parts, members), ...); });
    }
}

/// Throws if there are no parts.
StateParts checked_parts(StateParts const& parts);

template <class... Parts>
StateParts parts_of(Parts const&... given) {
    StateParts parts;
    (add_parts(parts, given), ...);
    return checked_parts(parts);
}

} // namespace detail

namespace io {

/// Refers to fields, scalars and receivers of one grid, and to that grid's clock. It knows them by their names, and
/// holds no values. It includes all points of a field, whatever the region of the field's handle.
class State : public detail::Opaque<detail::StateParts> {
public:
    /// The parts may also be vectors, tensors, structs and containers of them, and other states.
    template <detail::AnyPart... Parts>
        requires(sizeof...(Parts) > 0)
    State(Parts const&... parts) : Opaque(detail::parts_of(parts...)) {}
};

/// Returns the time of the state's grid.
double time_of(State const& state);

/// Returns a digest of the bits of the state's fields, in order. It is the same on all ranks, and for any split.
std::uint64_t checksum(State const& state);

} // namespace io
} // namespace suri
