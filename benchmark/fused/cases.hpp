// The two cases that Suri shares with its peers, on cells of width 1.
#pragma once

#include "../../example/equations/acoustic.hpp"
#include "../solver.hpp"

namespace bench {

inline constexpr int peer_steps = 32;
inline constexpr float acoustic_dt = 0.1F;

inline double sponge(double x) {
    return 1 - 0.1 * std::exp(-x / 8);
}

/// The pressure, and the step. Both it and the speed of sound begin as `plain::ripple`.
template <class Acc>
auto make_acoustic(long n) {
    auto const grid = make_cube<Acc>(n);
    auto const P = st::make_field<float>(grid, "P", st::even());
    auto const V = st::make_vector_field<float>(grid, "V", st::faces, st::odd());
    auto const c = st::make_field<float>(grid, "c");
    st::Vector const keep{st::make_field<float>(grid, "keep", st::along_x),
                          st::make_field<float>(grid, "keep", st::along_y),
                          st::make_field<float>(grid, "keep", st::along_z)};
    st::assign(P, plain::ripple);
    st::assign(c, plain::ripple);
    st::assign(keep.x, sponge);
    st::assign(keep.y, sponge);
    st::assign(keep.z, sponge);
    return std::pair(P, st::make_step(st::stage(acoustic::Accelerate{}, V, P, keep, acoustic_dt),
                                      st::stage(acoustic::Compress{}, P, V, c, keep, acoustic_dt)));
}

/// The middle cell of a cube, which a few steps from the walls do not reach.
double middle_of(auto const& field) {
    auto const middle = extents(field) / 2;
    return st::gather(field, {middle, middle + 1})[0];
}

} // namespace bench
