#include "groups.hpp"

#include <io/support.hpp>

#include <csignal>

namespace test {

TEST_CASE("files have the same bytes whatever ranks write them, and any ranks can read them") {
    for (int const size : {8, 7, 6, 4, 3, 2}) {
        std::mt19937 random(static_cast<unsigned>(size));
        auto const group = group_of(size);
        Scratch const folder(group);
        // A transport that is not MPI's shows what a serial HDF5 does.
        st::Ranks const plain(suri::detail::Shared<Spy>(std::in_place, group_of(8), false));
        auto const ranks = size == 8 ? plain : group;
        auto const write = [&](st::Split const& split, std::string const& name) {
            HostSample const sample(split);
            sample.fill();
            run(sample.step(), 3);
            io::save(folder / name, sample.state());
            io::Frames(folder / (name + "-strided"), {.stride = 2}, split.ranks).write(sample.state());
            io::Frames(folder / (name + "-small"), {.compression = 1}, split.ranks).write(sample.state());
            io::Frames(folder / (name + "-copy"), {}, split.ranks).write(io::snapshot_on_root(sample.state()));
            io::write_npy(folder / (name + ".npy"), inner(sample.flux));
            io::write_png(folder / (name + ".png"), sample.T, {.across = 1});
            auto all = std::to_string(io::checksum(sample.state()));
            for (char const* end : {"", "-strided.000043.h5", "-small.000043.h5", "-copy.000043.h5", ".npy", ".png"})
                all += bytes_of(folder / (name + end));
            return all;
        };
        auto const shared = write(random_split(ranks, 3, random), "shared");
        if (st::is_root(ranks))
            CHECK((shared == write({.ranks = st::this_rank()}, "alone")));

        auto const split = random_split(ranks, 3, random);
        HostSample const whole(split);
        HostSample const restarted(split);
        whole.fill();
        run(whole.step(), 5);
        io::load(folder / "shared", restarted.state());
        run(restarted.step(), 2);
        CHECK(restarted.values() == whole.values());
        st::assign(restarted.flux, 0);
        io::read_array(folder / "shared.npy", inner(restarted.flux));
        CHECK(gather(inner(restarted.flux)) == gather(inner(whole.flux)));
    }
}

TEST_CASE("the root's snapshot of a field in a box holds the box's points") {
    auto const ranks = group_of(4);
    Scratch const folder(ranks);
    auto const write = [&](st::Split const& split, std::string const& name) {
        auto const grid = st::make_grid<suri::AccDefault>(split, st::Axis{.cells = 16}, st::Axis{.cells = 16});
        auto const psi = st::make_box_field<double>(grid, "psi", {{5, 7}, {14, 12}});
        st::assign(psi, [](double x, double y) { return x + 16 * y; });
        io::Frames(folder / name, {}, split.ranks).write(io::snapshot_on_root(psi));
        return bytes_of(folder / (name + ".000000.h5"));
    };
    auto const shared = write({.ranks = ranks}, "shared");
    if (st::is_root(ranks))
        CHECK((shared == write({.ranks = st::this_rank()}, "alone")));
}

TEST_CASE("any ranks read their parts of a transposed slice") {
    auto const ranks = st::all_ranks();
    std::mt19937 random(1);
    Scratch const folder(ranks);
    std::string bytes;
    for (int i = 0; i < 7 * 2 * 5 * 4; ++i)
        bytes += {static_cast<char>(i % 256), static_cast<char>(i / 256)};
    auto const path = folder / "T.bin";
    if (st::is_root())
        write_file(path, bytes);
    io::ReadOptions options{.x_first = true, .at = {{1, 1}}, .raw = {.type = "int16", .shape = {7, 2, 5, 4}}};
    for (int round = 0; round < 3; ++round) {
        auto const split = random_split(ranks, 3, random);
        HostSample const sample(split);
        HostSample const expected(split);
        io::read_array(path, sample.T, options);
        st::assign(expected.T, [](double x, double y, double z) {
            return 40 * (2 * x + 1.5) + 20 + 4 * (y - 0.5) + (2 * z - 0.5);
        });
        CHECK(gather(sample.T) == gather(expected.T));
    }
    options.at[0].index = st::rank_number() % 2;
    CHECK_ERROR(io::read_array(path, HostSample({.ranks = ranks}).T, options), "disagree");
}

TEST_CASE("any ranks interpolate a frame onto a finer grid") {
    auto const ranks = st::all_ranks();
    std::mt19937 random(2);
    Scratch const folder(ranks);
    HostSample const coarse({.ranks = ranks});
    coarse.fill();
    io::Frames(folder / "run").write(coarse.T);
    auto const split = random_split(ranks, 3, random);
    HostSample const fine(split, 14);
    HostSample const expected(split, 14);
    auto const path = folder / "run.000040.h5";
    CHECK_ERROR(io::read_array(path, fine.T, {.interpolate = true}), "from -0.75 to 2.25", "x = -0.875");
    io::read_array(path, fine.T, {.interpolate = true, .outside = io::Outside::nearest});
    st::assign(expected.T, [](double x, double y, double z) {
        return (x < -0.75 ? -0.75 : x > 2.25 ? 2.25 : x) + 16 * y + 256 * z;
    });
    CHECK(gather(fine.T) == gather(expected.T));
}

TEST_CASE("what is wrong with a file on one rank is the same error on all") {
    auto const ranks = st::all_ranks();
    Scratch const folder(ranks);
    HostSample const sample({.ranks = ranks});
    sample.fill();
    io::save(folder / "run.h5", sample.state());
    if (st::is_root()) {
        auto bytes = bytes_of(folder / "run.h5");
        double const last = 2.25 + 16 * 4.5 + 256 * 1.75;
        bytes.at(bytes.find(std::string(reinterpret_cast<char const*>(&last), sizeof last))) ^= 1;
        write_file(folder / "run.h5", bytes);
    }
    HostSample const own({.ranks = ranks});
    auto const zeros = own.values();
    CHECK_ERROR(io::load(folder / "run.h5", own.state()), "run.h5", "checksum");
    CHECK(own.values() == zeros);
    CHECK_ERROR(io::save(folder / "none/run.h5", own.state()), "No such file");
    CHECK_ERROR(io::save(folder / std::to_string(st::rank_number()), own.state()), "disagree");
    CHECK_ERROR(io::Frames(folder / "run").write(io::snapshot(own.T)), "snapshot_on_root");
    CHECK_ERROR(io::read_config(folder / "run.h5", {}), "no text");

    st::assign(sample.T, [](double x, double, double z) { return x > 2 && z > 1.5 ? 0.5 : 1; });
    io::write_npy(folder / "T.npy", sample.T);
    CHECK_ERROR(io::read_array(folder / "T.npy", own.mask), "0.5", "on rank");
    CHECK(own.values() == zeros);
}

TEST_CASE("output that fails on one rank is an error on all, after a rescue") {
    auto const ranks = st::all_ranks();
    Scratch const folder(ranks);
    for (bool const more_follows : {false, true}) {
        HostSample const sample({.ranks = ranks});
        auto const path = folder / (more_follows ? "a.h5" : "b.h5");
        auto const output = [&](Index done, io::Background&) {
            if (done == 4 && st::rank_number() == 3)
                throw suri::Error("the picture is lost");
            if (more_follows)
                st::max(sample.T);
        };
        CHECK_ERROR(
            quiet_loop(sample.state(), sample.step(), {.steps = 9, .output_steps = 2, .checkpoint = path}, output),
            "the picture is lost (on rank 3)", "step 4 is saved");
        HostSample const rescued({.ranks = ranks});
        io::load(path + ".rescue", rescued.state());
        CHECK(st::step_number(rescued.grid) == 4);
    }
}

TEST_CASE("ranks agree on what a restart must load, and on what to set aside") {
    auto const ranks = st::all_ranks();
    Scratch const folder(ranks);
    auto const path = folder / "run.h5";
    auto const go = [&](Index steps, std::string const& restart) {
        HostSample const sample({.ranks = ranks});
        sample.fill();
        io::Frames const frames(folder / "run");
        warnings_of([&] {
            quiet_loop(sample.mask, sample.step(), {.steps = steps, .restart = restart, .checkpoint = path},
                       [&](Index, io::Background&) { frames.write(sample.T); });
        });
        return sample.values();
    };
    auto const whole = go(5, "");
    go(2, "");
    CHECK(go(5, path) == whole);
    CHECK(bytes_of(path + ".old-1") == bytes_of(path));
    CHECK(bytes_of(folder / "run.xmf.old-1/run.000005.h5") == bytes_of(folder / "run.000005.h5"));
}

TEST_CASE("a signal to one rank stops the loops of all at one step") {
    auto const ranks = st::all_ranks();
    Scratch const folder(ranks);
    HostSample const sample({.ranks = ranks});
    int calls = 0;
    auto const step = [&] {
        if (++calls == 2 && st::rank_number() == 5)
            std::raise(SIGTERM);
    };
    auto const result =
        io::run_loop(sample.state(), step, {.steps = 99, .checkpoint = folder / "a.h5", .progress = false});
    CHECK(result.ending == io::Ending::signal);
    CHECK(result.steps_done == 2);
    CHECK(fs::exists(folder / "a.h5"));
}

} // namespace test
