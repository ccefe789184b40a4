#include <suri/jit.hpp>

#include <cstdio>

struct Two {
    SURI_FN constexpr void operator()(auto field) const { next(field) = 2; }
};

int main() try {
    namespace st = suri::stencil;
    auto const field = st::make_field<float>(st::make_grid<suri::AccDefault>(st::Axis{.cells = 21}), "two");
    st::run(suri::jit::stage(Two{}, field));
    std::printf("%g\n", st::sum(field));
} catch (std::exception const& error) {
    std::puts(error.what());
}
