// The generated stages of equations/bssn.hpp, at an order that is chosen at run time.
#pragma once

#include "equations/bssn.hpp"

#include <suri/jit.hpp>

namespace bssn {

namespace jit = suri::jit;

auto rates(suri::Index order, auto const& f, Gauge<jit::Fixed> const& gauge, jit::Options const& options = {}) {
    return order == 8 ? jit::stage(options, Rates<8>{}, f, gauge) : jit::stage(options, Rates<4>{}, f, gauge);
}

auto make_step(auto const& rates, auto const& f, double dt) {
    return st::make_step(st::rk4(dt, rates), st::stage(Normalise{}, f.g, f.A));
}

template <class Acc>
struct Monitor {
    using Field = st::Field<double, 3, Acc>;

    Monitor(suri::Index order, st::Grid<Acc, 3> const& grid, State<Field> const& f)
        : hamiltonian(st::make_field<double>(grid, "H")), momentum(st::make_field<double>(grid, "M")),
          stage(order == 8 ? jit::stage(Constraints<8>{}, hamiltonian, momentum, f)
                           : jit::stage(Constraints<4>{}, hamiltonian, momentum, f)) {}

    Monitor const& update() const {
        st::run(stage);
        return *this;
    }

    Field hamiltonian;
    Field momentum;
    st::Stage<Acc> stage;
};

} // namespace bssn
