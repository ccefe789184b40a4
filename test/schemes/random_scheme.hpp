// A random step with stretched axes, fitted walls, boxes, profiles, time levels and any integrator. It is compiled
// once, for comparing schedules, splits, generated code and derivatives.
#pragma once

#include "support/model.hpp"

#include <suri/autodiff.hpp>

namespace test {

struct SchemeOptions {
    st::Split split{.ranks = st::this_rank()};
    bool is_generated = false;
    bool is_small = false;
};

template <class Acc>
struct RandomScheme {
    RandomScheme(unsigned seed, SchemeOptions const& options);

    /// Returns all values, which only a root has of the fields.
    std::vector<double> values() const;

    /// Takes seven steps in runs of different lengths, and returns the values.
    std::vector<double> outcome(st::RunOptions const& options) const;

    /// Returns half the sum of the squares of `T`.
    suri::autodiff::Misfit<Acc> misfit() const;

    /// One seed in three has only what a GPU fuses, and another has only what a CPU fuses.
    bool is_fusible;
    st::AnyStep<Acc> step;
    st::Field<double, 3, Acc> T;
    st::Field<double, 3, Acc> old;
    st::Field<double, 3, Acc, st::Location::face_z> W;
    st::Field<double, 3, Acc, st::Location::face_x> psi;
    st::Field<double, 3, Acc, suri::detail::profile_along(2, false)> profile;
    std::vector<st::Receivers<Acc>> listeners;
};

} // namespace test
