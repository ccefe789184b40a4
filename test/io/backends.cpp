// What touches a device's memory.
#include "support.hpp"

namespace test {

TEMPLATE_LIST_TEST_CASE("a run goes on from a checkpoint of another backend", "[io]", AcceleratorsAndMock) {
    Scratch const folder;
    Sample<TestType> const first;
    first.fill();
    run(first.step(), 3);
    io::save(folder / "run.h5", first.state());
    HostSample const host;
    io::load(folder / "run.h5", host.state());
    CHECK(host.values() == first.values());
    CHECK(io::checksum(host.state()) == io::checksum(first.state()));
    io::save(folder / "host.h5", host.state());
    CHECK((bytes_of(folder / "host.h5") == bytes_of(folder / "run.h5")));

    Sample<TestType> const second;
    st::assign(second.dt, 0.001);
    run(second.step(), 5); // which leaves ghosts and traces that must not count
    io::load(folder / "host.h5", second.state());
    run(first.step(), 4);
    run(second.step(), 4);
    CHECK(second.values() == first.values());
}

TEMPLATE_LIST_TEST_CASE("a snapshot keeps the values of its moment while steps go on", "[io]", AcceleratorsAndMock) {
    Sample<TestType> const sample;
    sample.fill();
    auto const step = sample.step();
    std::vector<std::vector<double>> expected;
    std::vector<std::vector<double>> found;
    io::Background background;
    for (int round = 0; round < 4; ++round) {
        expected.push_back(gather(sample.T));
        expected.back().push_back(st::current_time(sample.grid));
        background.submit([&, copy = io::snapshot(sample.state())] {
            auto const T = copy.view(sample.T);
            found.emplace_back(T.data(), T.data() + product(T.extents())).push_back(copy.time());
        });
        run(step, 2);
    }
    background.wait();
    CHECK(found == expected);

    auto const copy = io::snapshot(io::State{sample.flux, sample.dt});
    CHECK(copy.view(sample.flux)(7, 1, 1) == 9);
    CHECK(copy.is_ready());
    CHECK(copy.box(sample.flux).lo == suri::Vec<3>());
    CHECK(copy.box(sample.flux).hi == suri::Vec<3>(8, 5, 4));
    CHECK(copy.value(sample.dt) == 1.0 / 64);
    CHECK(copy.step() == 48);
    CHECK_ERROR(copy.view(sample.T), "no field \"T\"");
}

TEMPLATE_LIST_TEST_CASE("frames, arrays and pictures are the same from any backend", "[io]", AcceleratorsAndMock) {
    Scratch const folder;
    auto const write = [&](auto const& sample, std::string const& name) {
        sample.fill();
        io::Frames(folder / name, {.stride = 3}).write(sample.state());
        io::write_npy(folder / (name + ".npy"), inner(sample.flux));
        io::write_png(folder / (name + ".png"), sample.T, {.across = 0});
        return bytes_of(folder / (name + ".000040.h5")) + bytes_of(folder / (name + ".npy")) +
               bytes_of(folder / (name + ".png"));
    };
    Sample<TestType> const sample;
    CHECK((write(sample, "device") == write(HostSample(), "host")));
    io::Frames(folder / "copy", {.stride = 3}).write(io::snapshot(sample.state()));
    CHECK((bytes_of(folder / "copy.000040.h5") == bytes_of(folder / "host.000040.h5")));

    Sample<TestType> const target;
    io::read_array(folder / "host.npy", inner(target.flux));
    CHECK(gather(inner(target.flux)) == gather(inner(sample.flux)));
}

} // namespace test
