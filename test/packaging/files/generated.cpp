#include <suri/autodiff.hpp>
#include <suri/jit.hpp>

#include <cstdio>

struct Two {
    SURI_FN constexpr void operator()(auto field) const { next(field) = 2 * field; }
};

int main() try {
    namespace st = suri::stencil;
    auto const field = st::make_field<float>(st::make_grid<suri::AccDefault>(st::Axis{.cells = 21}), "two");
    auto const tangent = suri::autodiff::tangent(suri::jit::stage(Two{}, field), suri::autodiff::wrt(field));
    st::assign(tangent[field], 1);
    st::run(tangent);
    std::printf("%g\n", st::sum(tangent[field]));
} catch (std::exception const& error) {
    std::puts(error.what());
}
