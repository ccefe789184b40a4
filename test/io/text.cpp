// The files that Suri parses itself.
#include "support.hpp"

namespace test {
namespace {

std::string settings_in(std::string const& path, std::string const& text) {
    write_file(path, text);
    std::string all;
    for (auto const& [key, value, line] : io::read_config(path, {"size", "wall-time", "name"}))
        all += suri::detail::join({key, "=", value, "@", line, " "});
    return all;
}

} // namespace

TEST_CASE("a config file works as people save it") {
    Scratch const folder;
    auto const path = folder / "run.cfg";
    CHECK(settings_in(path, "").empty());
    CHECK(settings_in(path, "\xef\xbb\xbfsize=3\r\n\r\n# name = no\r\n\tWall_Time \xc2\xa0= 1e3 ; why\r\n") ==
          "size=3@1 wall-time=1e3@4 ");
    CHECK(settings_in(path, "; old\rname = my run#2 = ρ.h5\rsize = 4") == "name=my run#2 = ρ.h5@2 size=4@3 ");
    CHECK(settings_in(path, "name = ' a # \"b\" '  # quoted\n") == "name= a # \"b\" @1 ");
    CHECK(settings_in(path, std::string("\xff\xfen\0a\0m\0e\0=\0\xc1\3\r\0\n\0", 18)) == "name=ρ@1 ");

    CHECK_ERROR(settings_in(path, "size = 1\nsise = 2"), "run.cfg:2", "unknown key \"sise\"", "size, wall-time, name");
    CHECK_ERROR(settings_in(path, "size = 1\n\nSIZE = 2"), "run.cfg:3", "already set in line 1");
    CHECK_ERROR(settings_in(path, "size 1"), "run.cfg:1", "key = value");
    CHECK_ERROR(settings_in(path, "size = # later"), "no value");
    CHECK_ERROR(settings_in(path, "name = \"open"), "quote");
    CHECK_ERROR(settings_in(path, std::string("s\0i\0", 4)), "no text");
    CHECK_ERROR(io::read_config(folder / "none.cfg", {}), "none.cfg", "No such file");
    CHECK_ERROR(io::read_config(folder / "", {}), "directory");
    fuzz(path, "\xef\xbb\xbf# a run\r\nsize = 12 # cells\nname = \"a b\"\n",
         [&] { io::read_config(path, {"size", "name"}); });
}

TEST_CASE("a series goes on after a restart as if there had been none") {
    Scratch const folder;
    auto const path = folder / "run.csv";
    std::vector<std::string> const columns{"a,\"b\"", "two\nlines"};
    std::string const header = "step,time,\"a,\"\"b\"\"\",\"two\nlines\"\n";
    io::Series const first(path, columns);
    for (int const step : {0, 10, 20})
        first.add(step, step / 100.0, {1.0 / 3, NAN});
    std::string const kept = header + "0,0,0.3333333333333333,nan\n10,0.1,0.3333333333333333,nan\n";
    CHECK(bytes_of(path) == kept + "20,0.2,0.3333333333333333,nan\n");
    CHECK_ERROR(first.add(30, 0, {1}), "1 values for 2 columns");

    for (auto const& left : {bytes_of(path), bytes_of(path) + "30,0.3,0.3", kept + "2", kept}) {
        write_file(path, left);
        io::Series const again(path, columns);
        CHECK(bytes_of(path) == left);
        again.add(20, 0.2, {5, -6});
        CHECK(bytes_of(path) == kept + "20,0.2,5,-6\n");
    }
    CHECK_ERROR(io::Series(path, {"a"}), "run.csv", "columns");

    write_file(path, "\xef\xbb\xbfstep,time,a\r\n1,0,0\r\n2,0,0\r\n\r\n");
    io::Series(path, {"a"}).add(2, 1, {1});
    CHECK(bytes_of(path) == "\xef\xbb\xbfstep,time,a\r\n1,0,0\r\n2,1,1\r\n");
    write_file(path, "step,time,a\n1,0,0");
    io::Series(path, {"a"}).add(2, 1, {1});
    CHECK(bytes_of(path) == "step,time,a\n1,0,0\n2,1,1\n");
    write_file(path, "step,ti");
    io::Series(path, {"a"}).add(2, 1, {1});
    CHECK(bytes_of(path) == "step,time,a\n2,1,1\n");
    fuzz(path, "step,time,a\n0,0,1\n10,0.5,2\n20,1,3\n", [&] {
        io::Series(path, {"a"}).add(15, 7, {8});
        REQUIRE(bytes_of(path).ends_with("\n15,7,8\n"));
    });
}

TEST_CASE("frames go on after a restart as if there had been none") {
    Scratch const folder;
    HostSample const sample;
    auto const write = [&](std::string const& name, std::vector<Index> const& steps) {
        io::Frames const frames(folder / name);
        for (Index const step : steps) {
            st::set_clock(sample.grid, static_cast<double>(step) / 8, step);
            frames.write(sample.state());
        }
        return bytes_of(folder / name);
    };
    auto const whole = write("run.xmf", {0, 5, 10});
    write("run.xmf", {0, 5, 7, 12});
    write_file(folder / "run.000013.h5.part-1234567890", "");
    CHECK(write("run.xmf", {6, 5, 10}) == whole);
    CHECK(!fs::exists(folder / "run.000013.h5.part-1234567890"));
    CHECK_ERROR(io::Frames(folder / "run.xmf").write(sample.T), "run.xmf", "other fields");
    CHECK_ERROR(io::Frames(folder / "run", {.stride = 0}), "stride");
    CHECK_ERROR(io::Frames(folder / "run", {.compression = 10}), "compression");
    fuzz(folder / "run.xmf", whole.substr(0, whole.find("<Domain>")), [&] { io::Frames const frames(folder / "run"); });
}

} // namespace test
