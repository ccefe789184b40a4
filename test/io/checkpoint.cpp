#include "support.hpp"

#include <cerrno>
#include <climits>

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace test {
namespace {

/// Once it has come down to zero, the disk is full.
std::atomic<long> writes_left = LONG_MAX;

} // namespace
} // namespace test

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t pwrite(int file, void const* data, size_t bytes, off_t offset) {
    struct stat status{};
    bool const is_on_disk = fstat(file, &status) == 0 && status.st_nlink > 0;
    if (!is_on_disk || test::writes_left-- > 0)
        return syscall(SYS_pwrite64, file, data, bytes, offset);
    errno = ENOSPC;
    return -1;
}

namespace test {

TEST_CASE("a state takes structs and containers, and knows its parts by their names") {
    HostSample const one;
    one.fill();
    struct Both {
        decltype(one.T) T;
        std::vector<decltype(one.mask)> masks;
    };
    CHECK(io::checksum(Both{inner(one.T), {one.mask, one.mask}}) == io::checksum({one.T, io::State(one.mask)}));
    CHECK(io::checksum({one.T, one.mask}) != io::checksum({one.mask, one.T}));
    CHECK_ERROR(io::State(one.T, st::make_field<double>(one.grid, "T")), "two fields", "\"T\"");
    CHECK_ERROR(io::State(one.T, HostSample().mask), "another grid");
    CHECK_ERROR(io::State(std::vector<decltype(one.T)>()), "at least one");

    auto const before = io::checksum(one.T);
    auto values = gather(one.T);
    std::swap(values[3], values[4]);
    scatter(one.T, values);
    CHECK(io::checksum(one.T) != before);
}

TEST_CASE("a checkpoint of version 1 opens for good") {
    HostSample const expected;
    expected.fill();
    run(st::make_step(expected.listen), 3);
    HostSample const found;
    io::load(FIXTURE_DIR "/version_1.h5", found.state());
    CHECK(found.values() == expected.values());
    CHECK_ERROR(io::run_loop(found.state(), [] {}, {.steps = 2, .restart = FIXTURE_DIR "/version_1.h5"}), "at step 3");
}

TEST_CASE("a checkpoint that does not suit is refused, and nothing changes") {
    Scratch const folder;
    auto const path = folder / "run.h5";
    HostSample const saved;
    saved.fill();
    io::save(path, saved.state());

    HostSample const own;
    auto const zeros = own.values();
    CHECK_ERROR(io::load(folder / "none.h5", own.state()), "none.h5", "No such file");
    CHECK_ERROR(io::load(folder / "", own.state()), "folder");
    CHECK_ERROR(io::load(path, HostSample({}, 8).state()), "run.h5", "along x", "7 cells", "8 cells");
    CHECK_ERROR(io::load(path, st::make_field<double>(st::make_grid<suri::AccSerial>(st::Axis{7}), "T")), "3 axes");
    CHECK_ERROR(io::load(path, {own.T, st::make_field<double>(own.grid, "new")}), "no field \"new\"");
    CHECK_ERROR(io::load(path, {own.T, st::make_scalar(own.grid, "T")}), "no scalar \"T\"");
    CHECK_ERROR(io::load(path, {own.mask, st::make_field<float>(own.grid, "T")}), "float64", "float32");
    CHECK_ERROR(io::load(path, st::make_field<double>(own.grid, "T", st::face_y)), "cell", "face_y");
    CHECK_ERROR(io::load(path, {own.T, st::receivers(own.T, {{0, 0, 0}})}), "2 receivers");
    io::Frames(folder / "movie").write(saved.state());
    CHECK_ERROR(io::load(folder / "movie.000040.h5", own.state()), "a frame");
    write_file(path, "size = 3\n");
    CHECK_ERROR(io::load(path, own.state()), "run.h5", "no HDF5 file");
    write_file(path, "");
    CHECK_ERROR(io::load(path, own.state()), "empty");
    CHECK(own.values() == zeros);
}

TEST_CASE("a checkpoint that is cut short, or has a wrong bit anywhere, never loads wrong values") {
    Scratch const folder;
    auto const path = folder / "run.h5";
    HostSample const saved;
    saved.fill();
    run(saved.step(), 2);
    io::save(path, saved.state());
    auto const whole = bytes_of(path);

    HostSample const own;
    auto const zeros = own.values();
    for (std::size_t size = 9; size < whole.size(); size += whole.size() / 17) {
        write_file(path, whole.substr(0, size));
        CHECK_ERROR(io::load(path, own.state()), "run.h5", size < 100 ? "" : "truncated");
    }
    CHECK(own.values() == zeros);

    std::mt19937 random(7);
    int refused = 0;
    for (std::size_t at = 0; at < whole.size(); at += 1 + random() % (thorough ? 16 : 128)) {
        CAPTURE(at);
        auto bytes = whole;
        bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
        write_file(path, bytes);
        HostSample const target;
        auto const error = error_of([&] { io::load(path, target.state()); });
        bool const failed = error.find("run.h5") != std::string::npos;
        refused += failed ? 1 : 0;
        REQUIRE(target.values() == (failed ? zeros : saved.values())); // the second for padding
    }
    CHECK(refused > 40);
}

TEST_CASE("a save that fails leaves the earlier checkpoint whole, and nothing else") {
    Scratch const folder;
    auto const path = folder / "run.h5";
    HostSample const sample;
    io::save(path, sample.state());
    auto const earlier = bytes_of(path);
    sample.fill();

    SECTION("the disk fills up at any write") {
        long allowed = 0;
        for (;; ++allowed) {
            writes_left = allowed;
            auto const error = error_of([&] { io::save(path, sample.state()); });
            if (writes_left.exchange(LONG_MAX) >= 0)
                break;
            check_message(error, {"run.h5", "No space left"});
            REQUIRE(bytes_of(path) == earlier);
        }
        CHECK(allowed >= 5);
        HostSample const found;
        io::load(path, found.state());
        CHECK(found.values() == sample.values());
    }
    SECTION("or at any write of a compressed frame") {
        Scratch const others;
        io::Frames const frames(others / "run", {.compression = 1});
        for (long allowed = 0;; ++allowed) {
            writes_left = allowed;
            auto const error = error_of([&] { frames.write(sample.state()); });
            if (writes_left.exchange(LONG_MAX) >= 0)
                break;
            check_message(error, {"run.", "No space left"});
        }
        CHECK(others.files() == 2);
    }
    SECTION("files have a limit on their size") {
        rlimit before{};
        getrlimit(RLIMIT_FSIZE, &before);
        rlimit const small{2000, before.rlim_max};
        setrlimit(RLIMIT_FSIZE, &small);
        auto const error = error_of([&] { io::save(path, sample.state()); });
        setrlimit(RLIMIT_FSIZE, &before);
        check_message(error, {"run.h5", "limit"});
        CHECK(bytes_of(path) == earlier);
    }
    SECTION("the folder cannot be written") {
        fs::permissions(path, fs::perms{0666});
        fs::permissions(folder / "", fs::perms{0555});
        auto const user = geteuid();
        REQUIRE(seteuid(user == 0 ? 65534 : user) == 0); // the superuser could
        auto const error = error_of([&] { io::save(path, sample.state()); });
        REQUIRE(seteuid(user) == 0);
        fs::permissions(folder / "", fs::perms{0755});
        check_message(error, {"run.h5", "Permission denied"});
        CHECK_ERROR(io::save(folder / "none/run.h5", sample.state()), "none/run.h5", "No such file");
        CHECK_ERROR(io::save(folder / "", sample.state()), "folder");
        CHECK(bytes_of(path) == earlier);
    }
    CHECK(folder.files() == 1);
}

TEST_CASE("a save keeps a link and a file's mode, and clears away only its own drafts") {
    Scratch const folder;
    write_file(folder / "real.h5", "old");
    fs::permissions(folder / "real.h5", fs::perms{0640});
    fs::create_symlink("real.h5", folder / "link.h5");
    for (char const* name : {"real.h5.part-1234567890", "real.h5.part-2", "other.h5.part-1234567890"})
        write_file(folder / name, "");
    io::save(folder / "link.h5", HostSample().state());
    CHECK(fs::is_symlink(folder / "link.h5"));
    CHECK(fs::file_size(folder / "real.h5") > 1000);
    CHECK(fs::status(folder / "real.h5").permissions() == fs::perms{0640});
    CHECK(!fs::exists(folder / "real.h5.part-1234567890"));
    CHECK(folder.files() == 4);
}

} // namespace test
