#include "support.hpp"

namespace test {
namespace {

/// The first value of each frame that the index lists.
std::vector<double> listed_values(std::string const& index) {
    std::vector<double> values;
    auto const text = bytes_of(index);
    for (auto end = text.find(":/fields/u"); end != std::string::npos; end = text.find(":/fields/u", end + 1)) {
        auto const begin = text.rfind('>', end) + 1;
        values.push_back(Line::value_in(fs::path(index).replace_filename(text.substr(begin, end - begin))));
    }
    return values;
}

void write_value(io::Frames const& frames, Line const& line, double value, double time, Index step) {
    st::assign(line.u, value);
    st::set_clock(line.grid, time, step);
    frames.write(line.u);
}

} // namespace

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
    write("run.xmf", {7, 12});
    write_file(folder / "run.000013.h5.part-1234567890", "");
    CHECK(write("run.xmf", {6, 5, 10}) == whole);
    CHECK(!fs::exists(folder / "run.000013.h5.part-1234567890"));
    CHECK_ERROR(io::Frames(folder / "run.xmf").write(sample.T), "run.xmf", "other fields");
    CHECK_ERROR(io::Frames(folder / "run", {.stride = 0}), "stride");
    CHECK_ERROR(io::Frames(folder / "run", {.compression = 10}), "compression");
    fuzz(folder / "run.xmf", whole.substr(0, whole.find("<Domain>")), [&] { io::Frames const frames(folder / "run"); });
}

TEST_CASE("frames that are written after a loop, and between loops, follow those of the loop") {
    Scratch const folder;
    Line const line;
    auto const index = folder / "u.xmf";
    io::Frames const frames(index);
    auto const output = [&](Index, io::Background&) { frames.write(line.u); };
    quiet_loop(line.u, line.step(), {.steps = 4, .output_steps = 2, .checkpoint = folder / "run.h5"}, output);
    for (int i = 0; i < 2; ++i) {
        run(line.step(), 3);
        frames.write(io::snapshot(line.u));
        CHECK(io::snapshot(line.u).step() == 7 + 3 * i);
    }
    quiet_loop(line.u, line.step(), {.steps = 6}, output);
    CHECK(listed_values(index) == std::vector<double>{0, 2, 4, 7, 10, 12});
    CHECK(Line::value_in(folder / "u.000007.h5") == 7);

    Line const restarted;
    io::load(folder / "run.h5", restarted.u);
    run(restarted.step(), 5);
    io::Frames(index).write(restarted.u);
    CHECK(listed_values(index).back() == 9);
    CHECK(io::snapshot(restarted.u).step() == 9);
    CHECK(Line::value_in(folder / "u.000004.h5") == 4);
}

TEST_CASE("frames go by their times where set_clock keeps the step at zero") {
    Scratch const folder;
    Line const line;
    io::Frames const frames(folder / "u.xmf");
    for (double const time : {0.5, 1.5, 2.5})
        write_value(frames, line, time, time, 0);
    write_value(io::Frames(folder / "u.xmf"), line, 3.5, 3.5, 0);
    write_value(frames, line, 4.5, 4.5, 0);
    CHECK(listed_values(folder / "u.xmf") == std::vector{0.5, 1.5, 2.5, 3.5, 4.5});
}

TEST_CASE("a loop's frames follow those of a spin-up, even if the index is removed between them") {
    Scratch const folder;
    Line const line;
    io::Frames const frames(folder / "u.xmf");
    for (int i = 0; i < 2; ++i) {
        frames.write(line.u);
        run(line.step(), 4);
    }
    fs::remove(folder / "u.xmf");
    quiet_loop(line.u, line.step(), {.steps = 4}, [&](Index, io::Background&) { frames.write(line.u); });
    CHECK(listed_values(folder / "u.xmf") == std::vector<double>{0, 4, 8, 12});
}

TEST_CASE("a frame that is written again keeps the earlier one, unless they are the same") {
    Scratch const folder;
    Line const line;
    auto const index = folder / "u.xmf";
    io::Frames const frames(index);
    write_value(frames, line, 1, 0, 0);
    write_value(frames, line, 2, 1, 5);
    CHECK(warnings_of([&] { write_value(frames, line, 2, 1, 5); }).empty());
    CHECK(folder.files() == 3);
    check_message(warnings_of([&] { write_value(frames, line, 3, 1, 5); }), {"u.000005.h5.old-1"});
    // A restart with a longer time step.
    check_message(warnings_of([&] { write_value(io::Frames(index), line, 4, 2, 5); }), {"u.000005.h5.old-2"});
    CHECK(listed_values(index) == std::vector<double>{1, 4});
    CHECK(Line::value_in(folder / "u.000005.h5.old-1") == 2);
    CHECK(Line::value_in(folder / "u.000005.h5.old-2") == 3);

    check_message(warnings_of([&] { write_value(frames, line, 5, 0, 0); }), {"starts again", "u.xmf.old-1"});
    CHECK(listed_values(index) == std::vector<double>{5});
    CHECK(listed_values(folder / "u.xmf.old-1/u.xmf") == std::vector<double>{1, 4});
}

TEST_CASE("an index that a kill has cut anywhere in its last entry is mended") {
    Scratch const folder;
    Line const line;
    auto const index = folder / "u.xmf";
    std::vector<std::string> texts;
    for (io::Frames const frames(index); int const step : {0, 1, 2}) {
        write_value(frames, line, step, step + 0.25, step);
        texts.push_back(bytes_of(index));
    }
    auto const begin = texts[1].rfind("-->") + 3;
    auto const end = texts[2].rfind("-->") + 3;
    for (auto cut = begin; cut<texts[2].size(); cut += cut> begin + 40 && cut + 40 < end ? 61 : 3) {
        write_file(index, texts[2].substr(0, cut) + texts[1].substr(std::min(cut, texts[1].size())));
        io::Frames const again(index);
        REQUIRE(bytes_of(index) == texts[cut < end ? 1 : 2]);
    }
}

TEST_CASE("a frame changes only the end of the index") {
    Scratch const folder;
    Line const line;
    auto const index = folder / "u.xmf";
    for (double const dt : {0, 1}) { // the first shows steps in place of times
        fs::remove(index);
        io::Frames const frames(index);
        warnings_of([&] {
            for (int const step : {0, 1})
                write_value(frames, line, step, step * dt, step);
            auto marked = bytes_of(index);
            marked.replace(marked.find("Uniform"), 7, "UNIFORM");
            write_file(index, marked);
            for (int const step : {2, 3, 3})
                write_value(frames, line, step, step * dt, step);
            write_value(io::Frames(index), line, 4, 4 * dt, 4);
        });
        CHECK(bytes_of(index).find("UNIFORM") != std::string::npos);
        CHECK(listed_values(index) == std::vector<double>{0, 1, 2, 3, 4});
    }
}

TEST_CASE("read_array finds each field of a frame by its name") {
    Scratch const folder;
    HostSample const saved;
    saved.fill();
    auto const named = [](HostSample const& sample) {
        return std::vector{st::make_field<double>(sample.grid, "x"), st::make_field<double>(sample.grid, "time"),
                           st::make_field<double>(sample.grid, "ρ")};
    };
    auto const awkward = named(saved);
    for (double value = 1; auto const& field : awkward)
        st::assign(field, value++);
    io::Frames(folder / "run").write({saved.state(), awkward});
    HostSample const found;
    auto const read = [&](auto const& field) {
        io::read_array(folder / "run.000040.h5", field);
        return gather(field);
    };
    CHECK(read(found.T) == gather(saved.T));
    CHECK(read(found.flux) == gather(saved.flux));
    CHECK(read(found.mask) == gather(saved.mask));
    CHECK(read(found.height) == gather(saved.height));
    for (double value = 1; auto const& field : named(found))
        CHECK(read(field)[0] == value++);
}

TEST_CASE("frames of the first release go on") {
    Scratch const folder;
    fs::copy(FIXTURE_DIR "/version_1", folder / "");
    Line const line;
    auto const P = line.field("P");
    io::State const state(P, st::make_field<double>(line.grid, "V", st::face_x));
    auto const write = [&](std::string const& index, double time, Index step) {
        st::set_clock(line.grid, time, step);
        io::Frames(index).write(state);
    };
    write(folder / "run.xmf", 0.6, 6);
    Scratch const other;
    for (int const step : {0, 3, 6})
        write(other / "run.xmf", step == 6 ? 0.6 : step * 0.1, step);
    auto const without_marks = [](std::string text) {
        for (auto at = text.find("<!--"); at != std::string::npos; at = text.find("<!--"))
            text.erase(at, text.find("-->", at) - at);
        return text;
    };
    CHECK(without_marks(bytes_of(folder / "run.xmf")) == without_marks(bytes_of(other / "run.xmf")));
    CHECK(bytes_of(folder / "run.000003.h5") == bytes_of(FIXTURE_DIR "/version_1/run.000003.h5"));
    io::read_array(folder / "run.000003.h5", P);
    CHECK(gather(P)[9] == 9.5);
    st::assign(P, 7);
    io::read_array(folder / "run.000006.h5", P);
    CHECK(gather(P)[9] == 0);
}

} // namespace test
