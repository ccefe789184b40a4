// What a restart needs, and what a mistake must not destroy.
#include "support.hpp"

#include <cmath>

namespace test {
namespace {

struct Copy {
    SURI_FN constexpr void operator()(auto to, auto from) const { next(to) = from; }
};

struct Scale {
    SURI_FN constexpr void operator()(auto u, auto factor) const { next(u) = u * factor; }
};

struct Pass {
    SURI_FN constexpr auto operator()(auto value) const { return value; }
};

/// u gains v, which gains a scalar that counts the steps. A wall's value and receivers are carried too.
struct Carrier : Line {
    auto carrying() const {
        return st::make_step(st::stage(Copy{}, inner(scratch), v), st::stage(Gain{}, u, scratch),
                             st::stage(Gain{}, v, count), st::stage(Gain{}, count, 1), st::stage(Spread{}, w, 0.25),
                             st::stage(Copy{}, wall, count), listen);
    }
    auto values() const { return std::tuple(gather(u), gather(v), gather(w), value(count), traces(listen)); }

    std::string go(io::LoopOptions const& options) const {
        return warnings_of([&] { quiet_loop({u, w}, carrying(), options); });
    }

    decltype(u) v = field("v");
    decltype(u) scratch = field("scratch");
    st::Scalar<suri::AccSerial> count = st::make_scalar(grid, "count");
    st::Scalar<suri::AccSerial> wall = st::make_scalar(grid, "wall");
    decltype(u) w = st::make_field<double>(grid, "w", st::dirichlet(grid, Pass{}, wall));
    st::Receivers<suri::AccSerial> listen = st::receivers(u, {{4.5}});
};

} // namespace

TEST_CASE("a scalar that an opaque stage reads and writes is carried") {
    Scratch const folder;
    auto const count_after = [](io::LoopOptions const& options) {
        Line const line;
        auto const count = st::make_scalar(line.grid, "count");
        auto const add = [](auto const& /*queue*/, auto view) { ++view[0]; };
        auto const step = st::make_step(st::opaque("add", add, st::uses(count, st::read | st::write)));
        warnings_of([&] { quiet_loop(line.u, step, options); });
        return value(count);
    };
    CHECK(count_after({.steps = 3, .checkpoint = folder / "run.h5"}) == 3);
    CHECK(count_after({.steps = 5, .restart = folder / "run.h5"}) == 5);
}

TEST_CASE("a restart has all that the step carries, even if the state does not name it") {
    Scratch const folder;
    auto const path = folder / "run.h5";
    Carrier const whole;
    Carrier const first;
    Carrier const second;
    for (auto const* run : {&whole, &first, &second})
        st::assign(run->v, 3);
    whole.go({.steps = 9});
    CHECK(first.go({.steps = 4, .checkpoint = path}).empty());
    CHECK_ERROR(io::load(path, first.scratch), "no field \"scratch\"");

    SECTION("with the same set-up") {
        check_message(second.go({.steps = 9, .restart = path}), {"field \"v\"", "scalar \"count\"", "scalar \"wall\""});
        CHECK(second.values() == whole.values());
    }
    SECTION("with no set-up") {
        Carrier const bare;
        bare.go({.steps = 9, .restart = path});
        CHECK(bare.values() == whole.values());
    }
    SECTION("after the program has loaded the state itself") {
        io::load(path, {second.u, second.w});
        second.go({.steps = 9});
        CHECK(second.values() == whole.values());
    }
    SECTION("but not if it has then set the clock, to begin another run") {
        io::load(path, {second.u, second.w});
        st::set_clock(second.grid, 0);
        CHECK(second.go({.steps = 5}).empty());
        CHECK(value(second.count) == 1);
    }
    SECTION("after two loops, and whatever the set-up") {
        first.go({.steps = 6, .checkpoint = path});
        st::assign(second.v, 100);
        second.go({.steps = 9, .restart = path});
        CHECK(second.values() == whole.values());
    }
    SECTION("when the loop's state names what the program's load did not, and another grid is loaded too") {
        io::load(path, {second.u, second.w});
        io::load(path, first.u);
        warnings_of([&] { quiet_loop({second.u, second.v, second.w}, second.carrying(), {.steps = 9}); });
        CHECK(second.values() == whole.values());
    }
    SECTION("unless the program sets it after its own load") {
        io::load(path, {second.u, second.w});
        st::assign(second.v, 100);
        second.go({.steps = 5});
        CHECK(st::max(second.v) == 104);
    }
    SECTION("or has exempted it") {
        second.go({.steps = 5, .restart = path, .unsaved = {"v", "u"}});
        CHECK(st::max(second.v) == 7);
        CHECK(traces(second.listen).size() == 1);
    }
}

TEST_CASE("a restart from a file that lacks what the step carries is an error that names it") {
    Scratch const folder;
    auto const path = folder / "run.h5";
    Carrier const first;
    first.go({.steps = 4});
    Carrier const second;
    io::save(path, {first.u, first.w, first.v, first.wall});
    CHECK_ERROR(second.go({.steps = 9, .restart = path}), "run.h5", "scalar \"count\"", "unsaved");
    io::save(path, {first.u, first.w, first.count, first.wall});
    CHECK_ERROR(second.go({.steps = 9, .restart = path}), "run.h5", "field \"v\"");
    st::assign(second.v, 3);
    CHECK_ERROR(second.go({.steps = 9, .restart = path}), "run.h5", "field \"v\"");
    CHECK(st::max(second.u) == 0);

    scatter(second.v, gather(first.v));
    check_message(second.go({.steps = 9, .restart = path}), {"\"v\"", "lacks it", "traces begin now"});
    first.go({.steps = 9});
    CHECK(gather(second.u) == gather(first.u));
}

TEST_CASE("a field that no loop has saved is loaded as an initial condition, and nothing with it") {
    Scratch const folder;
    Carrier const first;
    st::assign(first.v, 3);
    run(first.carrying(), 2);
    io::save(folder / "start.h5", {first.u, first.v});
    Carrier const second;
    io::load(folder / "start.h5", second.u);
    CHECK(second.go({.steps = 1}).empty());
    CHECK(st::max(second.v) == 0);
}

TEST_CASE("a restart of a function that lacks what it carries is an error, and its checkpoint has that") {
    Scratch const folder;
    auto const path = folder / "run.h5";
    auto const go = [](bool names_v, io::LoopOptions const& options) {
        Line const line;
        auto const v = line.field("v");
        auto const total = line.field("total");
        auto const step = [&] {
            st::assign(total, 0); // so this is not carried, and nor is a field of the function's own
            auto const own = line.field("own");
            run(st::make_step(st::stage(Gain{}, v, 1), st::stage(Gain{}, own, v), st::stage(Gain{}, total, own)));
            run(st::stage(Gain{}, line.u, total));
        };
        auto const state = names_v ? io::State(line.u, v) : io::State(line.u);
        auto const warnings = warnings_of([&] { quiet_loop(state, step, options); });
        CHECK(warnings.empty());
        return st::max(line.u);
    };
    go(false, {.steps = 3, .checkpoint = path});
    CHECK_ERROR(go(false, {.steps = 5, .restart = path}), "field \"v\"", "run.h5", "add it to the state");
    CHECK(go(true, {.steps = 5, .restart = path}) == 1 + 2 + 3 + 4 + 5);
    CHECK(go(false, {.steps = 5, .restart = path, .unsaved = {"v"}}) == 1 + 2 + 3 + 1 + 2);
}

TEST_CASE("a series that begins after step 0 is set aside too, and a restart that lacks it says so") {
    Scratch const folder;
    auto const go = [&](Index steps, Index every, std::string const& restart) {
        Line const line;
        io::Series const series(folder / "run.csv", {});
        auto const output = [&](Index done, io::Background&) {
            if (done > 0)
                series.add(done, 0, {});
        };
        return warnings_of([&] {
            quiet_loop(line.u, line.step(),
                       {.steps = steps, .output_steps = every, .restart = restart, .checkpoint = folder / "run.h5"},
                       output);
        });
    };
    go(4, 1, "");
    check_message(go(2, 2, ""), {"run.csv.old-1"});
    CHECK(bytes_of(folder / "run.csv.old-1") == "step,time\n1,0\n2,0\n3,0\n4,0\n");
    check_message(go(6, 1, folder / "run.h5.old-1"), {"goes on at step 5 but lacks step 3", "run.csv.old-1"});
}

TEST_CASE("receivers find their own traces") {
    Scratch const folder;
    auto const path = folder / "run.h5";
    Line const line;
    auto const P = line.field("P");
    auto const other = line.field("P.2");
    st::assign(P, [](double x) { return x; });
    st::assign(other, -1);
    auto const at = [](auto const& field, std::vector<suri::Vec<1, double>> const& positions) {
        return st::receivers(field, positions);
    };
    std::vector const saved{at(P, {{1.5}}), at(P, {{8.5}}), at(other, {{8.5}}), at(P, {{2.5}, {3.5}, {4.5}})};
    run(st::make_step(saved[0], saved[1], saved[2], saved[3]), 2);
    io::save(path, saved);
    auto const found = [&](auto const& set) {
        io::load(path, set);
        return traces(set);
    };
    CHECK(found(at(P, {{8.5}})) == std::vector{8.5, 8.5});
    CHECK(found(at(P, {{std::nextafter(1.5, 2)}})) == std::vector{1.5, 1.5});
    CHECK(found(at(other, {{8.5}})) == std::vector{-1.0, -1.0});
    CHECK(found(at(P, {{4.5}, {2.5}})) == std::vector{4.5, 2.5, 4.5, 2.5});
    CHECK_ERROR(found(at(P, {{8.6}})), "run.h5", "receivers of \"P\"", "positions");

    // Two sets at one place keep their order.
    std::vector const twins{at(P, {{1.5}}), at(P, {{1.5}})};
    run(st::make_step(twins[0], st::stage(Gain{}, P, 1), twins[1]));
    io::save(path, twins);
    CHECK(warnings_of([&] { io::load(path, twins); }).empty());
    CHECK(traces(twins[1]) == std::vector{2.5});
    check_message(warnings_of([&] { found(twins[0]); }), {"several sets"});

    // The first release stored no positions.
    std::vector const old{at(P, {{3.5}, {4.5}}), at(P, {{1.5}}), at(P, {{8.5}})};
    check_message(warnings_of([&] { io::load(FIXTURE_DIR "/version_1/traces.h5", old); }), {"order"});
    CHECK(traces(old[0]) == std::vector{3.5, 4.5, 3.5, 4.5, 3.5, 4.5});
    CHECK(traces(old[1]) == std::vector{1.5, 1.5, 1.5});
    CHECK(traces(old[2]) == std::vector{8.5, 8.5, 8.5});
}

TEST_CASE("a run that forgets its restart sets the earlier files aside, each time under a new name") {
    Scratch const folder;
    auto const go = [&](Index steps, std::string const& restart) {
        Line const line;
        run(line.step(), 100); // a spin-up, which loops do not count
        io::Frames const frames(folder / "run.xmf");
        io::Series const series(folder / "run.csv", {});
        return warnings_of([&] {
            quiet_loop(line.u, line.step(), {.steps = steps, .restart = restart, .checkpoint = folder / "run.h5"},
                       [&](Index done, io::Background&) {
                           frames.write(line.u);
                           series.add(done, 0, {});
                       });
        });
    };
    CHECK(go(10, "").empty());
    CHECK(go(20, folder / "run.h5").empty());
    auto const index = bytes_of(folder / "run.xmf");
    check_message(go(3, ""), {"run.h5.old-1", "step 20", "run.csv.old-1", "run.xmf.old-1"});
    check_message(go(30, ""), {"run.h5.old-2", "run.csv.old-2", "run.xmf.old-2"});
    CHECK(Line::value_in(folder / "run.h5") == 130);
    CHECK(Line::value_in(folder / "run.h5.old-1") == 120);
    CHECK(Line::value_in(folder / "run.h5.old-2") == 103);
    CHECK(bytes_of(folder / "run.csv.old-1") == "step,time\n0,0\n10,0\n20,0\n");
    CHECK(bytes_of(folder / "run.xmf.old-1/run.xmf") == index);
    CHECK(Line::value_in(folder / "run.xmf.old-1/run.000020.h5") == 120);
}

TEST_CASE("a run that overflows keeps its last finite checkpoint, and an infinity that is meant is no overflow") {
    Scratch const folder;
    auto const path = folder / "run.h5";
    auto const go = [&](Index steps, std::string const& restart) {
        Line const line;
        st::assign(line.u, [](double x) { return x < 5 ? 1 : x < 9 ? 0x1p-400 : INFINITY; });
        return warnings_of([&] {
            quiet_loop(line.u, st::make_step(st::stage(Scale{}, line.u, 0x1p100)),
                       {.steps = steps, .restart = restart, .checkpoint = path, .checkpoint_steps = 4});
        });
    };
    CHECK(go(8, "").empty());
    CHECK(folder.files() == 1);
    check_message(go(13, path),
                  {"\"u\" has overflowed", "at 6 of", "after step 12", "at 1 after step 8", "run.h5.old-1"});
    go(20, path);
    CHECK(Line::value_in(path + ".old-1") == 0x1p800);
    CHECK(Line::value_in(path) == INFINITY);

    Line const line;
    st::assign(line.u, 1e300);
    check_message(
        warnings_of([&] { quiet_loop(line.u, st::make_step(st::stage(Scale{}, line.u, 1e9)), {.steps = 3}); }),
        {"infinite"});
}

TEST_CASE("a second rescue keeps the first") {
    Scratch const folder;
    for (Index const steps : {5, 2}) {
        Line const line;
        auto const output = [](Index done, io::Background&) {
            if (done > 0)
                throw std::runtime_error("no picture");
        };
        warnings_of([&] {
            CHECK_ERROR(quiet_loop(line.u, line.step(), {.steps = steps, .checkpoint = folder / "run.h5"}, output),
                        "no picture", "run.h5.rescue");
        });
    }
    CHECK(Line::value_in(folder / "run.h5.rescue.old-1") == 5);
    CHECK(Line::value_in(folder / "run.h5.rescue") == 2);
}

} // namespace test
