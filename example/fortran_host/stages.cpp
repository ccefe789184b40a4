// All the C++ that the port of solver.f90 takes.
#include <suri/export.hpp>

namespace st = suri::stencil;

struct Rates {
    SURI_FN constexpr void operator()(auto lnrho, auto u, auto nu) const {
        auto const grad_lnrho = cgrad<6>(lnrho)();
        auto const grad_u = cgrad<6>(u)();
        rate(lnrho) = -dot(u(), grad_lnrho) - trace(grad_u);
        rate(u) = nu * laplace<6>(u)() - dot(grad_u, u()) - grad_lnrho;
    }
};

st::Export<3> const advance("advance", [](auto const& host) {
    auto const field = [&](char const* name) { return st::host_field<double>(host, name); };
    st::Vector const u{field("ux"), field("uy"), field("uz")};
    return st::rk3(st::host_scalar(host, "dt"), st::stage(Rates{}, field("lnrho"), u, st::host_scalar(host, "nu")));
});
