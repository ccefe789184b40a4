#include "support.hpp"

#include <support/child.hpp>

#include <sys/resource.h>

namespace test {

TEST_CASE("memory that runs out is an error that names what grew") {
    Scratch const folder;
    Line const line;
    auto const listen = st::receivers(line.u, {{0.5}});
    suri::detail::replace_recorded(*suri::detail::state_of(listen), std::vector<double>(9'000'000));
    io::save(folder / "run.h5", listen);
    auto const large = st::make_field<double>(st::make_grid<suri::AccSerial>(st::Axis{9'000'000}), "large");
    write_file(folder / "run.csv", "");
    fs::resize_file(folder / "run.csv", 1 << 30);
    auto const ending = in_child_process([&] {
        rlim_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages;
        rlimit const limit{pages * static_cast<rlim_t>(getpagesize()) + (8 << 20), RLIM_INFINITY};
        setrlimit(RLIMIT_AS, &limit);
        std::puts(error_of([&] { io::load(folder / "run.h5", listen); }).c_str());
        std::puts(error_of([&] { io::snapshot(large); }).c_str());
        std::puts(error_of([&] { io::Frames(folder / "movie").write(large); }).c_str());
        std::puts(error_of([&] { io::Series const series(folder / "run.csv", {}); }).c_str());
    });
    check_message(ending.output, {"the traces of \"u\"", "snapshot of \"large\"", "a frame of", "the rows of"});
}

} // namespace test
