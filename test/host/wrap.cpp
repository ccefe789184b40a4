// run/fusing.cpp and ranks/fusing.cpp also run their random steps on wrapped arrays.
#include <io/support.hpp>

#include <algorithm>

#include <sys/mman.h>
#include <unistd.h>

namespace test {
namespace {

using suri::View;
using Cpu = suri::AccSerial;
using Gpu = suri::AccFibers;

struct Smooth {
    SURI_FN constexpr void operator()(auto T) const { next(T) = T + 0.125 * laplace(T); }
};

struct Rate {
    SURI_FN constexpr void operator()(auto change, auto T) const { next(change) = laplace(T); }
};

/// 12 by 5 cells inside a layer of ghosts.
struct Plane {
    Plane() {
        std::ranges::generate(values, [random = std::mt19937(1)]() mutable { return random() % 64; });
    }

    View<double, 2> view() { return {values.data(), {14, 7}}; }
    double& operator()(Index x, Index y) { return view()(x + 1, y + 1); }

    std::vector<double> cells() {
        std::vector<double> inside;
        for (Index y = 0; y < 5; ++y)
            inside.insert(inside.end(), &(*this)(0, y), &(*this)(12, y));
        return inside;
    }

    std::vector<double> values = std::vector<double>(std::size_t{14} * 7);
};

template <class Acc>
auto plane_grid() {
    return st::make_grid<Acc>(axis(12, true), axis(5));
}

st::WrapOptions const mirrored{.ghosts = 1, .walls = {.others = st::even()}};

/// The same steps on a field of Suri's own.
std::vector<double> smoothed(std::vector<double> const& cells, Index steps) {
    auto const T = st::make_field<double>(plane_grid<Cpu>(), "T", st::even());
    scatter(T, cells);
    run(st::make_step(st::stage(Smooth{}, T)), steps);
    return gather(T);
}

} // namespace

TEST_CASE("a CPU works in the caller's array, which it may change between any two calls") {
    Plane plane;
    auto const grid = plane_grid<Cpu>();
    auto const T = st::wrap(grid, "T", plane.view(), mirrored);
    auto const step = st::make_step(st::stage(Smooth{}, T));
    for (Index const steps : {1, 2, 3, 0}) {
        plane(11, 4) += 8;
        auto const expected = smoothed(plane.cells(), steps);
        run(step, steps);
        CHECK(plane.cells() == expected);
        auto const open = st::access(T, st::read);
        CHECK(open.view().data() == &plane(0, 0));
    }
    CHECK(transfers(T).bytes_to_device + transfers(T).bytes_from_device == 0);
    check_message(st::explanation(step), {"works in the caller's array", "limit the halo of fused steps to {1, 1}"});

    {
        auto const change = st::make_field<double>(grid, "change");
        auto const open = st::access(T, st::read);
        run(st::stage(Rate{}, change, T));
        for (Index y = 0; y < 5; ++y)
            std::fill_n(&plane(0, y), 12, y);
        run(st::stage(Rate{}, change, T));
        CHECK(st::max(change) == 1);
    }
    auto const expected = smoothed(plane.cells(), 1);
    auto const fail = st::opaque("fail", [](auto const&, auto) { throw suri::Error("no"); }, st::uses(T, st::read));
    CHECK_ERROR(run(st::make_step(step, fail)), "no");
    CHECK(plane.cells() == expected);
}

TEST_CASE("no load passes either end of an array") {
    auto const page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    auto* const pages = static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    REQUIRE(mprotect(pages + page, page, PROT_READ | PROT_WRITE) == 0);
    for (Index const size : {Index{3}, Index{21}, Index{150}, static_cast<Index>(page / 4)}) {
        for (std::size_t const skipped : {std::size_t{0}, page / 4 - static_cast<std::size_t>(size)}) {
            View<float> const array(reinterpret_cast<float*>(pages + page) + skipped, size);
            for (Index i = 0; i < size; ++i)
                array[i] = static_cast<float>(i * i);
            auto const T = st::wrap(st::make_grid<Cpu>(axis(size)), "T", array);
            run(st::stage(Smooth{}, inner(T)));
            CHECK(transfers(T).to_device == 0);
            CHECK(st::sum(T) ==
                  static_cast<double>((size - 1) * size * (2 * size - 1)) / 6 + static_cast<double>(size - 2) / 4);
        }
    }
    munmap(pages, 3 * page);
}

TEST_CASE("an array that Suri's other fields cannot follow is copied, and behaves the same") {
    Plane plane;
    std::vector<double> change(60);
    auto const grid = plane_grid<Cpu>();
    auto const C = st::wrap(grid, "change", View<double, 2>(change.data(), {12, 5}));
    auto const T = st::wrap(grid, "T", plane.view(), mirrored);
    auto const step = st::make_step(st::stage(Rate{}, C, T));
    run(step);
    CHECK(plane(3, 0) + change[3] / 8 == smoothed(plane.cells(), 1)[3]);
    CHECK((transfers(T).to_device == 0 && transfers(C).from_device == 1));
    check_message(st::explanation(step), {"mirrors the caller's array at every call"});
    change[59] = 1000;
    CHECK(st::max(C) == 1000);
    st::assign(C, [](double x, double) { return x; });
    CHECK(change[59] == 11.5);

    // A halo beyond the array's ghosts moves all fields out of its shape.
    (void)st::access(st::make_field<double>(grid, "wide", st::even()), st::read, 3);
    auto const expected = smoothed(plane.cells(), 3);
    run(st::make_step(st::stage(Smooth{}, T)), 3);
    CHECK((plane.cells() == expected && transfers(T).to_device == 1));
}

TEST_CASE("a mirror moves only what is stale, and only when it is needed") {
    Plane plane;
    auto const start = plane.cells();
    auto const T = st::wrap(plane_grid<Gpu>(), "T", plane.view(), mirrored);
    auto const step = st::make_step(st::stage(Smooth{}, T));
    st::fetch(T);
    st::mark_changed(T);
    CHECK(transfers(T).to_device + transfers(T).from_device == 0);
    for (int i = 0; i < 3; ++i)
        run(step);
    CHECK((plane.cells() == start && st::max(T) < 63));

    auto expected = smoothed(start, 3);
    st::fetch(T, {{2, 1}, {5, 2}});
    CHECK((plane(4, 1) == expected[16] && plane(5, 1) == start[17]));
    plane(0, 0) = expected[0] = 100;
    st::mark_changed(T, {{0, 0}, {1, 1}});
    st::fetch(T);
    st::fetch(T);
    CHECK(plane.cells() == expected);
    run(step);
    CHECK(transfers(T).bytes_from_device == 59L * 8);
    check_message(st::explanation(step), {"on the device", "2 to the device, of 792 bytes", "of 472 bytes"});
    CHECK(gather(T) == smoothed(expected, 1));

    Scratch const folder;
    io::write_npy(folder / "T.npy", T);
    plane(1, 1) = -1;
    st::mark_changed(T);
    io::read_array(folder / "T.npy", T);
    st::fetch(T);
    CHECK(plane.cells() == smoothed(expected, 1));
    CHECK_ERROR(st::fetch(T, {{0, 0}, {14, 5}}), "fetch", "{-1, -1}");
}

TEST_CASE("a device works in an array in its own memory") {
    Plane plane;
    auto const expected = smoothed(plane.cells(), 5);
    auto const grid = plane_grid<Gpu>();
    auto const buffer = uploaded(queue_of(grid), suri::Vec<2>(14, 7), plane.values);
    auto options = mirrored;
    options.on_device = true;
    auto const T = st::wrap(grid, "T", buffer.view(), options);
    run(st::make_step(st::stage(Smooth{}, T)), 5, {.tiles = {.steps = 2}});
    plane.values = download(queue_of(grid), buffer);
    CHECK((plane.cells() == expected && transfers(T).to_device + transfers(T).from_device == 0));
}

TEMPLATE_TEST_CASE("either side can fill the ghosts", "", Cpu, Gpu) {
    Plane plane;
    auto const grid = plane_grid<TestType>();
    auto const T = st::wrap(grid, "T", plane.view(), {.ghosts = 1, .caller_fills_ghosts = true});
    auto const step = st::make_step(st::stage(Smooth{}, T));
    for (int round = 0; round < 2; ++round) {
        plane(-1, 0) = plane(0, -1) = 16 * round;
        st::mark_changed(T, {{-1, -1}, {1, 1}});
        double const expected = plane(0, 0) / 2 + (plane(1, 0) + plane(0, 1) + 32 * round) / 8;
        run(step);
        st::fetch(T);
        CHECK((plane(0, 0) == expected && plane(-1, 0) == 16 * round));
    }
    double const unmarked = plane(11, 4) / 2 + (plane(10, 4) + plane(12, 4) + plane(11, 3) + plane(11, 5)) / 8;
    run(step);
    st::fetch(T);
    CHECK(plane(11, 4) == unmarked);
    auto const before = plane.values;
    CHECK_ERROR(st::access(T, st::write, 1), "would clear ghosts");
    CHECK_ERROR(st::accumulate_halo(1, T), "the caller's to fill");
    CHECK_ERROR(run(step, 2), "ghosts of \"T\"", "one step at a time");
    CHECK_ERROR(st::fill_ghosts(T), "the caller fills");
    CHECK(plane.values == before);

    Plane other;
    double const undefined = other(3, 5);
    auto const U = st::wrap(grid, "U", other.view(), {.ghosts = 1, .walls = {.y_low = st::odd()}});
    st::fill_ghosts(U);
    (void)st::access(st::make_field<double>(grid, "wide", st::even()), st::read, 2);
    st::sum(U); // which moves a mirror
    st::fetch(U);
    CHECK((other(-1, -1) == -other(11, 0) && other(12, 4) == other(0, 4) && other(3, 5) == undefined));
}

TEMPLATE_TEST_CASE("what the caller has put into its ghosts can be added up", "", Cpu, Gpu) {
    std::vector<double> line{10, 0, 1, 2, 3, 4, 20, 0};
    auto const T = st::wrap(st::make_grid<TestType>(axis(4, true)), "T", View<double>(line.data(), 8), {.ghosts = 2});
    st::accumulate_halo(2, T);
    st::fetch(T);
    CHECK(line == std::vector<double>{0, 0, 21, 2, 13, 4, 0, 0});
}

TEMPLATE_TEST_CASE("an array of faces gets its walls' values", "", Cpu, Gpu) {
    std::vector<double> faces(std::size_t{14} * 8, 1);
    auto const V = st::wrap(plane_grid<TestType>(), "V", View<double, 2>(faces.data(), {14, 8}),
                            {.ghosts = 1, .walls = {.y = st::neumann(2)}}, st::face_y);
    run(st::stage(Smooth{}, V));
    st::fetch(V);
    CHECK(std::vector{faces[14 + 1], faces[28 + 1], faces[70 + 1], faces[84 + 1]} ==
          std::vector{-1.25, 0.75, 1.25, 3.25});
}

TEST_CASE("an array that does not suit is refused") {
    Plane plane;
    auto const before = plane.values;
    auto const grid = plane_grid<Cpu>();
    auto const wrap = [&](Index skipped, suri::Vec<2> const& pitches) {
        return st::wrap(grid, "U", View<double, 2>(plane.values.data() + skipped, {12, 5}, pitches));
    };
    CHECK_ERROR(st::wrap(grid, "T", View<double, 2>(nullptr, {12, 5})), "\"T\"", "null pointer");
    CHECK_ERROR(st::wrap(grid, "T", plane.view(), {.ghosts = 2}), "{14, 7}", "{16, 9}");
    CHECK_ERROR(st::wrap(grid, "T", plane.view(), {.ghosts = -1}), "-1 ghosts");
    CHECK_ERROR(st::wrap(grid, "T", plane.view(), {1, true, false, mirrored.walls}), "choose one");
    CHECK_ERROR(wrap(0, {1, 11}), "overlaps itself");
    CHECK_ERROR(wrap(0, {0, 12}), "strides {0, 12}");
    CHECK_ERROR(st::fetch(st::make_field<double>(grid, "own")), "\"own\" wraps no array");

    auto const T =
        st::wrap(grid, "T", View<double, 2>(plane.values.data(), {12, 5}, {1, 14}), {.walls = mirrored.walls});
    CHECK_ERROR(wrap(11, {1, 14}), "overlaps that of \"T\"");
    CHECK_ERROR(wrap(13, {1, 14}), "overlaps that of \"T\"");
    CHECK_ERROR(st::stage(Smooth{}, T), "needs 1 ghost of \"T\"", "has 0");
    CHECK_ERROR(st::access(T, st::write, 1), "needs 1 ghost of \"T\"");
    CHECK_ERROR(st::adopt_grid<Cpu>(st::this_rank(), {{0}, {9}}, axis(8)), "do not lie within");
    CHECK(plane.values == before);
}

} // namespace test
