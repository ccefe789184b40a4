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

} // namespace test
