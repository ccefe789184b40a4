// Arrays from files that the tests write byte by byte.
#include "../support.hpp"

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

} // namespace test
