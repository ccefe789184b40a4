// Suri's side of readers.py.
#include <suri/io.hpp>

#include <cmath>
#include <cstdio>

namespace {

namespace io = suri::io;
namespace st = suri::stencil;

using Words = std::vector<std::string>;

/// frames INDEX STRIDE COMPRESSION AXES: each field holds x + 10 y + 100 z + t.
template <class Grid>
void frames(Words const& words, Grid const& grid) {
    auto const T = st::make_field<double>(grid, "T");
    auto const odd = st::make_field<float>(grid, "a/b <&\"'>, ρ:\xff", st::face_x);
    auto const nodes = st::make_field<std::int32_t>(grid, "nodes", st::node);
    auto const mask = st::make_field<std::uint8_t>(grid, "mask");
    io::Frames const series(words.at(1), {.stride = std::stol(words.at(2)), .compression = std::stoi(words.at(3))});
    for (suri::Index const step : {0, 8, 20}) {
        double const t = static_cast<double>(step) / 4;
        auto const formula = [t](double x, double y, auto... z) { return x + 10 * y + 100 * (0 + ... + z) + t; };
        st::set_clock(grid, t, step);
        st::assign(T, formula);
        st::assign(odd, formula);
        st::assign(nodes, formula);
        st::assign(mask, 200);
        series.write({T, odd, nodes, mask});
    }
}

/// views INDEX STRIDE COMPRESSION AXES: one frame, whose fields hold x + 10 y + 100 z.
template <class Grid>
void views(Words const& words, Grid const& grid) {
    auto const field = [&](std::string const& name, auto location) {
        auto const made = st::make_field<double>(grid, name, location);
        st::assign(made, [](auto... position) {
            double sum = 0;
            double weight = 0.1;
            ((sum += std::round(weight *= 10) * position), ...);
            return sum;
        });
        return made;
    };
    std::vector<decltype(field("", st::cell))> cells;
    for (char const* name : {"T", "x", "time", "fields", "", ".", "a/b ρ\xff", "V.x"})
        cells.push_back(field(name, st::cell));
    io::State state(cells, field("flux", st::face_x), field("corners", st::node), field("profile", st::along_x),
                    st::make_scalar(grid, "T", 0.25));
    if constexpr (Grid::rank == 3)
        state = {state, field("bed", st::along_xy)};
    st::set_clock(grid, 1950.5, 7);
    io::Frames(words.at(1), {.stride = std::stol(words.at(2)), .compression = std::stoi(words.at(3))}).write(state);
}

/// save FILE, or load FILE
void checkpoint(Words const& words) {
    auto const grid =
        st::make_grid<suri::AccDefault>(st::Axis{.cells = 5, .length = 5}, st::Axis{.cells = 3, .length = 3});
    auto const T = st::make_field<float>(grid, "T/1");
    auto const listen = st::receivers(T, {{0.5, 0.5}});
    io::State const state(T, st::make_scalar(grid, "dt", 0.25), listen);
    st::assign(T, [](double x, double y) { return x + 10 * y; });
    run(st::make_step(listen, st::tick(grid, 1.5)), 2);
    (words.at(0) == "save" ? io::save : io::load)(words.at(1), state);
}

} // namespace

int main(int argc, char** argv) try {
    Words const words(argv + 1, argv + argc);
    st::Axis const x{.cells = 7, .length = 14, .origin = -4};
    st::Axis const y{.cells = 5, .length = 5, .origin = 1};
    st::Axis const z{.cells = 4, .length = 2, .periodic = true};
    if (words.at(0) == "views" && words.at(4) == "1")
        views(words, st::make_grid<suri::AccDefault>(x));
    else if (words.at(0) == "views" && words.at(4) == "2")
        views(words, st::make_grid<suri::AccDefault>(x, y));
    else if (words.at(0) == "views")
        views(words, st::make_grid<suri::AccDefault>(x, y, z));
    else if (words.at(0) != "frames")
        checkpoint(words);
    else if (words.at(4) == "2")
        frames(words, st::make_grid<suri::AccDefault>(x, y));
    else
        frames(words, st::make_grid<suri::AccDefault>(x, y, z));
} catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
