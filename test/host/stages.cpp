// The steps that host.c and host.f90 run.
#include <suri/export.hpp>

#include <stdexcept>

namespace st = suri::stencil;

namespace {

struct Diffuse {
    SURI_FN constexpr void operator()(auto T, auto dt, auto peak) const {
        next(T) = T + dt * laplace(T);
        next(peak) = T;
    }
};

st::Export<2> const diffuse("diffuse", [](auto const& host) {
    auto const T = st::host_field<double>(host, "T");
    auto const dt = st::host_scalar(host, "dt");
    auto const peak = st::max_over(T).into(st::host_scalar(host, "last peak", 0));
    return st::make_step(st::stage(Diffuse{}, T, dt, peak), st::tick(host, dt));
});

st::Export<2> const trouble("trouble", [](auto const& host) {
    auto const fail = [](auto const&, auto) { throw std::runtime_error("out of particles"); };
    return st::opaque("push", fail, st::uses(st::host_field<double>(host, "T"), st::read));
});

} // namespace
