// Arrays from files that the tests write byte by byte.
#include "../support.hpp"
#include "classic_file.hpp"

#include <thread>

namespace test {
namespace {

std::string npy_with(std::string const& dictionary, std::size_t value_bytes) {
    return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(dictionary.size()) + '\0' + dictionary +
           std::string(value_bytes, '\1');
}

} // namespace

TEST_CASE("a .npy file that does not suit is refused, and the field keeps its values") {
    Scratch const folder;
    auto const path = folder / "bed.npy";
    auto const grid = st::make_grid<suri::AccSerial>(st::Axis{3}, st::Axis{2});
    auto const bed = st::make_field<std::uint8_t>(grid, "bed");
    auto const read = [&](std::string const& type, std::string const& shape, std::size_t bytes) {
        write_file(path, npy_with("{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}\n", bytes));
        io::read_array(path, bed);
    };
    CHECK_ERROR(read("'|u1'", "(3, 2)", 6), "bed.npy", "shape (3, 2)", "needs shape (2, 3), indexed [y, x]",
                "transpose");
    CHECK_ERROR(read("'|u1'", "(2, 3)", 5), "truncated");
    CHECK_ERROR(read("'<f8'", "(4611686018427387904, 4)", 0), "claims shape");
    CHECK_ERROR(read("'|u1'", "(99999999999999999999,)", 0), "damaged");
    CHECK_ERROR(read("'<c16'", "(2, 3)", 96), "c16");
    CHECK_ERROR(read("'|O'", "(2, 3)", 96), "|O");
    CHECK_ERROR(read("[('a', '<f8')]", "(2, 3)", 48), "records");
    CHECK_ERROR(read("'<i2'", "(2, 3)", 12), "257", "uint8");
    CHECK(gather(bed) == std::vector<std::uint8_t>(6, 0));
    read("'|i1'", "(1, 2L, 3L)", 6);
    CHECK(gather(bed) == std::vector<std::uint8_t>(6, 1));
    fuzz(path, bytes_of(path), [&] { io::read_array(path, bed); });
}

TEST_CASE("a slice of a raw file goes into a region, or into a profile") {
    Scratch const folder;
    auto const path = folder / "bed.bin";
    write_file(path, std::string("head\0\1\0\2\0\3\0\4\1\1\1\2\1\3\xff\xfe", 20));
    auto const grid = st::make_grid<suri::AccSerial>(st::Axis{3}, st::Axis{2});
    auto const bed = st::make_field<std::int32_t>(grid, "bed");
    auto const profile = st::make_field<float>(grid, "profile", st::along_y);
    io::RawLayout const layout{.type = "int16", .byte_order = std::endian::big, .shape = {2, 2, 2}, .header_bytes = 4};
    io::read_array(path, within(bed, suri::Box<2>{{1, 0}, {3, 2}}), {.at = {{0, 1}}, .raw = layout});
    CHECK(gather(bed) == std::vector<std::int32_t>{0, 257, 258, 0, 259, -2});
    io::read_array(path, profile, {.at = {{1, std::size_t{0}}, {-1, -1}}, .axes = {0}, .raw = layout});
    CHECK(gather(profile) == std::vector<float>{2, 258});
    CHECK_ERROR(io::read_array(path, profile, {.at = {{"time", 17}}, .raw = layout}), "\"time\"", "(2, 2, 2)");
    CHECK_ERROR(io::read_array(path, bed, {.raw = {.type = "int16"}}), "20 bytes", "would have 12");
}

TEST_CASE("a field comes back from a checkpoint or a frame by its name") {
    Scratch const folder;
    HostSample const sample;
    sample.fill();
    io::save(folder / "run.h5", sample.state());
    io::Frames(folder / "run").write(sample.state());
    for (char const* name : {"run.h5", "run.000040.h5"}) {
        HostSample const copy;
        io::read_array(folder / name, copy.T);
        io::read_array(folder / name, copy.flux);
        io::read_array(folder / name, copy.mask);
        io::read_array(folder / name, copy.height);
        CHECK(std::tuple(gather(copy.T), gather(copy.flux), gather(copy.mask), gather(copy.height)) ==
              std::tuple(gather(sample.T), gather(sample.flux), gather(sample.mask), gather(sample.height)));
    }
}

#ifdef SURI_HAS_NETCDF
TEST_CASE("a classic NetCDF file is read whole or not at all") {
    Scratch const folder;
    auto const path = folder / "bed.nc";
    auto const bed = st::make_field<double>(st::make_grid<suri::AccSerial>(st::Axis{.cells = 3, .length = 6}), "bed");
    auto const sound = classic_file({8, 4, 0}, {-8, 8, 0});
    write_file(path, sound);
    io::read_array(path, bed, {.interpolate = true});
    CHECK(gather(bed) == std::vector<double>{2, 6, 4});
    for (std::size_t size = 4; size < sound.size(); ++size) {
        write_file(path, sound.substr(0, size));
        CHECK_ERROR(io::read_array(path, bed), "bed.nc", "truncated");
    }
    CHECK(gather(bed) == std::vector<double>{2, 6, 4});
    fuzz(path, classic_file({4, 4, 4}, {1, 2, 3}), [&] { io::read_array(path, bed); });
}

TEST_CASE("threads take turns in libnetcdf") {
    Scratch const folder;
    auto const total = [&](std::string const& name, float value, double& sum) {
        auto const grid = st::make_grid<suri::AccSerial>(st::Split{.ranks = st::this_rank()}, st::Axis{2});
        auto const bed = st::make_field<double>(grid, "bed");
        write_file(folder / name, classic_file({0, 1}, {value, value}));
        for (int round = 0; round < 200; ++round) {
            io::read_array(folder / name, bed);
            sum += gather(bed)[1];
        }
    };
    double sums[2] = {};
    std::thread other([&] { total("a.nc", 1, sums[0]); });
    total("b.nc", 2, sums[1]);
    other.join();
    CHECK((sums[0] == 200 && sums[1] == 400));
}
#endif

} // namespace test
