// Writes the expressions of a GPU's fused kernel, and collects the members of its argument.
//
// In the text, `v7_2_1` is element 2 of value 7 at an age of 1, and `ring3_1` is the byte at which the rings of three
// planes have the plane of one round ago.
#pragma once

#include "source.hpp"

#include <cstring>

namespace suri::detail::jit {

template <class T>
std::uint64_t bytes_in(T value) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, static_cast<void const*>(&value), sizeof value);
    return bytes;
}

/// Returns " + 2", " - 1" or nothing.
std::string plus(Index amount);

/// Joins conditions without branches between them. Empty ones always hold.
std::string both(std::string const& a, std::string const& b);

class KernelTerms {
protected:
    using Value = std::function<std::uint64_t(PassLaunch const&)>;

    /// Names one element of the thread's patch, in the plane that lies `lag` behind the front.
    struct Point {
        Index element;
        Index lag;
    };

    explicit KernelTerms(PassLayout const& of);
    ~KernelTerms() = default;

    // These functions add members to the kernel's argument, and return their names.

    std::string member(std::string const& type, Pieces name, Value const& value);

    template <class T>
    std::string constant(std::string const& type, Pieces name, T value) {
        return member(type, name, [=](PassLaunch const&) { return bytes_in(value); });
    }

    Index number_of(FieldState const* field) const;
    Index number_of(PassCall const& call) const;
    std::string buffer(FieldState const* field, int which);
    /// Fields that span all axes share their pitches if their elements have the same size.
    std::string pitch(FieldState const* field, int axis);
    /// A scalar that the steps change is read from the call's own copy.
    std::string scalar(PassCall const& call, double* data, Pieces name);

    // These functions return expressions for a point.

    /// Says whether the present round has to look out for walls and other borders along this axis.
    bool has_tests(int axis) const;
    std::string index(Point const& point, int axis) const;
    /// Returns the index of the point's image in the grid.
    std::string image(Point const& point, int axis) const;
    /// Tests whether the point's image lies in `box`, given that it lies in `known`.
    std::string lies_in(Point const& point, Box<3> const& box, Box<3> const& known) const;
    std::string in_reach(Point const& point) const;
    std::string in_tile(Point const& point) const;
    /// Along a periodic axis that is not split, no halo holds the images.
    std::string offset_in(FieldState const* field, Point const& point);
    static std::string variable(ValueId value, Index element, Index age);
    /// Returns a thread's element in the plane of a ring that was the newest `back` rounds ago.
    std::string in_ring(ValueId value, Ring const& ring, Index back, Index row, Index thread = 0) const;
    std::string fetch(ValueId value, Point const& point, Vec<3> const& offset = {}) const;
    /// Does what `Reflection` does. Its offset is an argument, so that a wall's value can change without new code.
    std::string reflected(WallCase const& near_wall, ValueId value, Point const& point);
    /// A profile or a slab is read from memory, where its ghosts are.
    std::string from_profile(FieldState const* field, Point const& point, Vec<3> const& offset);

    PassLayout const& layout;
    Pass const& pass;
    OverlappedTiling const& tiling;
    GridState const& grid;
    Round form = Round::inner; ///< The expressions are written for this form of a round.
    std::map<std::string, std::pair<std::string, Value>> members; ///< Each name has a type and a value.

private:
    std::vector<double*> changing_;
    std::map<std::pair<std::uint64_t, bool>, Index> wall_offsets_;
};

} // namespace suri::detail::jit
