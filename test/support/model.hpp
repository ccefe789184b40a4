// The oracle for stencil tests: a field as the manual defines it, with no halo, plan or pack. A ghost is worked out
// from positions at the moment that it is read.
#pragma once

#include <suri/stencil.hpp>

#include <array>
#include <functional>
#include <random>
#include <vector>

namespace test {

namespace st = suri::stencil;
using suri::Index;
using Position = suri::Vec<3>;

/// Unoptimised and under a sanitizer, fused steps are hundreds of times slower, so they get fewer cases.
#ifdef NDEBUG
inline constexpr bool thorough = true;
#else
inline constexpr bool thorough = false;
#endif

struct Condition {
    enum class Kind : std::uint8_t { none, dirichlet, neumann };
    Kind kind = Kind::none;
    double value = 0;

    st::Boundary boundary() const;
};

inline Condition dirichlet(double value) {
    return {Condition::Kind::dirichlet, value};
}

inline Condition neumann(double value) {
    return {Condition::Kind::neumann, value};
}

class Model {
public:
    /// `face` is the axis across whose faces the field lies, or -1 for cells.
    Model(std::vector<st::Axis> const& axes, int face, Condition condition);

    /// Small whole numbers, on which sums and products by powers of two are exact in any order.
    void randomise(std::mt19937& random);

    double operator()(Index i, Index j = 0, Index k = 0) const { return read({i, j, k}); }

    /// Sets every point that no condition sets. `next` sees the old values.
    void update(std::function<double(Index, Index, Index)> const& next);

    /// What `gather` should give.
    template <class T = double>
    std::vector<T> points() const {
        auto const all = all_points();
        return {all.begin(), all.end()};
    }

    /// A field of `grid` with this one's condition and values.
    template <class T, class Acc, int N, st::Location L = st::Location::cell>
    auto to_field(st::Grid<Acc, N> const& grid, st::At<L> location = {}) const {
        auto const field = st::make_field<T>(grid, "model", location, condition_.boundary());
        st::assign(field, [next = values_.begin()](auto...) mutable { return *next++; });
        return field;
    }

private:
    std::vector<double> all_points() const;
    double read(Position at) const;
    bool is_ghost(int axis, Index i) const;
    st::Axis const& along(int axis) const { return axes_[static_cast<std::size_t>(axis)]; }

    std::array<st::Axis, 3> axes_;
    int face_;
    Condition condition_;
    Position extents_;
    std::vector<double> values_;
};

/// An axis whose spacing is exact in binary.
inline st::Axis axis(Index cells, bool periodic = false, double spacing = 1) {
    return {.cells = cells, .length = static_cast<double>(cells) * spacing, .periodic = periodic};
}

} // namespace test
