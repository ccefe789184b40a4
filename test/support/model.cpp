#include "model.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace test {

st::Boundary Condition::boundary() const {
    return kind == Kind::none ? st::Boundary() : kind == Kind::dirichlet ? st::dirichlet(value) : st::neumann(value);
}

Model::Model(std::vector<st::Axis> const& axes, int face, Condition condition) : face_(face), condition_(condition) {
    axes_.fill(axis(1, true));
    std::ranges::copy(axes, axes_.begin());
    for (int a = 0; a < 3; ++a)
        extents_[a] = along(a).cells + (a == face && !along(a).periodic ? 1 : 0);
    values_.resize(static_cast<std::size_t>(product(extents_)));
}

void Model::randomise(std::mt19937& random) {
    for (double& value : values_)
        value = static_cast<double>(random() % 19) - 9;
}

void Model::update(std::function<double(Index, Index, Index)> const& next) {
    auto updated = values_;
    auto to = updated.begin();
    for (Index k = 0; k < extents_[2]; ++k)
        for (Index j = 0; j < extents_[1]; ++j)
            for (Index i = 0; i < extents_[0]; ++i, ++to)
                if (!is_ghost(0, i) && !is_ghost(1, j) && !is_ghost(2, k))
                    *to = next(i, j, k);
    values_ = updated;
}

std::vector<double> Model::all_points() const {
    std::vector<double> all;
    for (Index k = 0; k < extents_[2]; ++k)
        for (Index j = 0; j < extents_[1]; ++j)
            for (Index i = 0; i < extents_[0]; ++i)
                all.push_back(read({i, j, k}));
    return all;
}

bool Model::is_ghost(int axis, Index i) const {
    bool const walls_are_set = axis == face_ && !along(axis).periodic && condition_.kind != Condition::Kind::none;
    return walls_are_set ? i <= 0 || i >= along(axis).cells : i < 0 || i >= extents_[axis];
}

double Model::read(Position at) const {
    // The last axis's condition is applied last, so it is unwrapped first.
    for (int a = 2; a >= 0; --a) {
        if (!is_ghost(a, at[a]))
            continue;
        Index const cells = along(a).cells;
        if (along(a).periodic) {
            at[a] = (at[a] % cells + cells) % cells;
            return read(at);
        }
        if (condition_.kind == Condition::Kind::none)
            throw std::logic_error("the model has no condition here");

        // In cells from the low wall.
        double const centre = a == face_ ? 0 : 0.5;
        double const ghost = static_cast<double>(at[a]) + centre;
        double const wall = ghost <= 0 ? 0 : static_cast<double>(cells);
        if (ghost == wall && condition_.kind == Condition::Kind::dirichlet)
            return condition_.value;
        double const image = ghost != wall ? 2 * wall - ghost : wall == 0 ? 1 : wall - 1;
        at[a] = std::lround(image - centre);
        if (condition_.kind == Condition::Kind::dirichlet)
            return 2 * condition_.value - read(at);
        return read(at) + condition_.value * (ghost - image) * along(a).length / static_cast<double>(cells);
    }
    return values_[static_cast<std::size_t>(at[0] + extents_[0] * (at[1] + extents_[1] * at[2]))];
}

} // namespace test
