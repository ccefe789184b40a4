// What checkpoints and snapshots cost. The files go into the build folder.
#include "compare.hpp"
#include "memory.hpp"
#include "solver.hpp"

#include <suri/io.hpp>

#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

namespace {

namespace io = suri::io;
namespace st = suri::stencil;

std::filesystem::path const folder = SURI_BINARY_DIR "/files";

void make_folder(benchmark::State const& /*state*/) {
    std::filesystem::create_directories(folder);
}

void remove_folder(benchmark::State const& /*state*/) {
    std::filesystem::remove_all(folder);
}

bool write_and_sync(std::vector<double> const& values) {
    int const file = open((folder / "plain").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    auto const bytes = std::ssize(values) * 8;
    bool const written = file >= 0 && write(file, values.data(), values.size() * 8) == bytes && fsync(file) == 0;
    return close(file) == 0 && written;
}

void checkpoint_1gib(benchmark::State& state) {
    auto const field = bench::make_diffusion<double, suri::AccOpenMp>(512).first;
    auto const values = st::gather(field);
    bool written = true;
    bench::compare(
        state, bench::at_least(0.7), [&] { io::save(folder / "run.h5", field); },
        [&] { written &= write_and_sync(values); }, 8 * static_cast<double>(values.size()));
    st::assign(field, 0);
    io::load(folder / "run.h5", field);
    bench::require(state, written && st::gather(field) == values, "a file is not whole");
}

void checkpoint_memory(benchmark::State& state) {
    auto const field = bench::make_diffusion<double, suri::AccOpenMp>(512).first;
    if (!bench::reset_peak_memory(state))
        return;
    double const before = bench::peak_memory();
    for ([[maybe_unused]] auto iteration : state)
        state.SetIterationTime(bench::seconds([&] {
            io::save(folder / "run.h5", field);
            io::load(folder / "run.h5", field);
        }));
    double const extra = bench::peak_memory() - before;
    bench::report(state, extra / (8 * static_cast<double>(product(extents(field)))), bench::at_most(0.1));
    state.counters["MB"] = extra / 1e6;
}

/// One core steps, and another writes the frames, all of which count.
void snapshots_256(benchmark::State& state) {
    constexpr suri::Index steps = 600;
    auto const grid = bench::make_cube<suri::AccSerial>(256);
    auto const field = st::make_field<double>(grid, "T", st::neumann(0.0));
    st::assign(field, plain::ripple);
    auto const step = st::make_step(st::stage(bench::Diffuse{}, field, 1.0, bench::rate));
    io::Frames const frames(folder / "frames");
    auto const with_snapshots = [&] {
        io::Background background;
        remove_folder(state); // or else each turn would set the frames of the last aside
        make_folder(state);
        st::set_clock(grid, 0, 0);
        for (suri::Index done = 0; done < steps; done += 50) {
            background.submit([frames, copy = io::snapshot(field)] { frames.write(copy); });
            st::run(step, 50);
        }
        background.wait();
    };
    bench::compare(state, bench::at_least(0.9), with_snapshots, [&] { st::run(step, steps); });
    bench::require(state, std::filesystem::file_size(folder / "frames.000550.h5") > 1U << 27U, "a frame is missing");
}

SURI_COMPARISON(checkpoint_1gib, 7)->Setup(make_folder)->Teardown(remove_folder);
SURI_COMPARISON(checkpoint_memory, 1)->Setup(make_folder)->Teardown(remove_folder);
SURI_COMPARISON(snapshots_256, 3)->Setup(make_folder)->Teardown(remove_folder);

} // namespace
