#include "support.hpp"

namespace test {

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
    warnings_of([&] {
        fuzz(path, "step,time,a\n0,0,1\n10,0.5,2\n20,1,3\n", [&] {
            io::Series(path, {"a"}).add(15, 7, {8});
            REQUIRE(bytes_of(path).find("15,7,8") != std::string::npos);
        });
    });
}

TEST_CASE("a series goes on in the form in which a spreadsheet has saved it, between runs or during one") {
    struct Form {
        std::string saved; ///< with steps 0, 1000 and 2000
        std::string last;  ///< the end of that, from the row of step 2000 on
        std::string added; ///< in place of that, for step 1500 at time 0.5
    };
    Form const forms[] = {
        {"\xef\xbb\xbfstep,time,a\r\n0,0,1\r\n1000,0.1,2\r\n", "2000,0.2,3", "1500,0.5,-1.25\r\n"},
        {"step,time,a\r0,0,1\r1000,0.1,2\r", "2000,0.2,3\r", "1500,0.5,-1.25\r"},
        {"step;time;a\n0;0;1\n1000;0.1;2\n", "2000;0.2;3\n", "1500;0.5;-1.25\n"},
        {"sep=;\nstep;time;a\n0;0;1\n1.000;0,1;2\n", "2.000;0,2;3\n;;\n;;\n", "1500;0,5;-1,25\n"},
        {"step;time;a\n0;0;1\n1.000;1;2\n", "2.000;2;3\n", "1500;0,5;-1,25\n"},
        {"step\ttime\ta\n\n0\t0\t1\n\t\t\n1000.00\t0.10\t2\n", "2.00E+03\t0.2\t\n", "1500\t0.5\t-1.25\n"},
        {"\"step\",\"time\",\"a\"\n\"0\",0,1\n\"1,000\",0.1,2\n", "\"2,000\",0.2,3", "1500,0.5,-1.25\n"},
        {"step,time,a\n0,0,1\n1000,\"0,1\",2\n", "2000,\"0,2\",3\n", "\"1500\",\"0,5\",\"-1,25\"\n"},
        {"step,time,a,\n0,0,1,30.12.2026\n1000,0.1,2,\n", "2000,0.2,3,\n", "1500,0.5,-1.25\n"},
        {"step;time;a;\n0;0;1;see fig. 2\n1000;0,1;2;\n", "2000;0,2;3;\n", "1500;0,5;-1,25\n"},
        {"My run,,,\n,,,\nstep, time, a,\n0, 0, 1,\n 1000, 0.1, 2,\n", "2000, 0.2, 3,\n", "1500,0.5,-1.25\n"}};
    for (auto const& [saved, last, added] : forms) {
        CAPTURE(saved);
        Scratch const folder;
        auto const path = folder / "run.csv";
        io::Series const running(path, {"a"});
        for (int const step : {0, 1000, 2000})
            running.add(step, step / 1e4, {step / 1e3 + 1});
        write_file(path, saved + last);
        running.add(1500, 0.5, {-1.25});
        CHECK(bytes_of(path) == saved + added);

        write_file(path, saved + last);
        io::Series(path, {"a"}).add(2001, 1, {1});
        CHECK(bytes_of(path).starts_with(saved + last.substr(0, last.find_first_of("\r\n"))));
        io::Series(path, {"a"}).add(1500, 0.5, {-1.25});
        CHECK(bytes_of(path) == saved + added);
        CHECK(folder.files() == 1);
    }
}

TEST_CASE("a series loses no row to a program that saves it during the run") {
    Scratch const folder;
    auto const path = folder / "run.csv";
    io::Series const series(path, {});
    for (int step = 0; step < 4; ++step)
        series.add(step, step, {});
    std::string const all = "step;time\n0;0\n1;1\n2;2\n3;3\n4;4\n";
    SECTION("in place, with the same size and time") {
        auto const time = fs::last_write_time(path);
        std::ofstream(path) << all.substr(0, all.size() - 4);
        fs::last_write_time(path, time);
    }
    SECTION("by renaming a copy that it loaded some rows ago") {
        write_file(folder / "copy", "step;time\n0;0\n1;1");
        fs::rename(folder / "copy", path);
    }
    SECTION("sorted the other way") {
        write_file(path, "step;time\n3;3\n2;2\n1;1\n0;0\n");
    }
    series.add(4, 4, {});
    CHECK(bytes_of(path) == all);

    io::Series const restarted(path, {});
    restarted.add(5, 5, {});
    write_file(path, "step;time\n0;0\n");
    CHECK_ERROR(restarted.add(6, 6, {}), "run.csv", "cut it short");
    write_file(path, all + "total;10\n");
    CHECK_ERROR(restarted.add(6, 6, {}), "run.csv", "total;10");
    write_file(path, all);
    restarted.add(6, 6, {});
    CHECK(bytes_of(path) == all + "5;5\n6;6\n");
}

TEST_CASE("no name of a column is a formula to a spreadsheet") {
    Scratch const folder;
    auto const path = folder / "run.csv";
    std::vector<std::string> const columns{"=1+1", "+a", "-b", "@c", "d;=e", "f-g"};
    io::Series(path, columns).add(0, 0, {1, 2, 3, 4, 5, 6});
    io::Series(path, columns).add(1, 0, {1, 2, 3, 4, 5, 6});
    CHECK(bytes_of(path) == "step,time,'=1+1,'+a,'-b,'@c,\"d;=e\",f-g\n0,0,1,2,3,4,5,6\n1,0,1,2,3,4,5,6\n");
}

TEST_CASE("a column whose name is a number is found as a spreadsheet writes that") {
    Scratch const folder;
    write_file(folder / "run.csv", "step;time;0,5;1,00E-03\n0;0,5;1;2\n");
    io::Series(folder / "run.csv", {"0.50", "1e-3"}).add(1, 1, {3, 4});
    CHECK(bytes_of(folder / "run.csv").ends_with("2\n1;1;3;4\n"));
    CHECK_ERROR(io::Series(folder / "run.csv", {"0.50", "1e-4"}), "columns");
}

TEST_CASE("a series of the first release goes on") {
    Scratch const folder;
    auto const old = bytes_of(FIXTURE_DIR "/version_1/run.csv");
    write_file(folder / "run.csv", old);
    io::Series(folder / "run.csv", {"-dE", "a;b"}).add(6, 0.6, {1, 2});
    CHECK(bytes_of(folder / "run.csv") == old + "6,0.6,1,2\n");
}

} // namespace test
