// What is sent, and when. The sizes here are counted by hand.
#include "groups.hpp"

#include <support/diffuse.hpp>

#include <filesystem>
#include <fstream>

namespace test {
namespace {

using suri::detail::Shared;

struct Lopsided {
    SURI_FN constexpr void operator()(auto A, auto B, auto constant, auto local) const {
        next(A) = A(2, 0, 0) + A(-1, 0, 0) + B(1, 0, 0) + constant(0, 0, 1) + local();
        next(B) = B() + 1;
    }
};

struct Diagonal {
    SURI_FN constexpr void operator()(auto A) const { next(A) = A(1, 0, 1); }
};

} // namespace

TEST_CASE("only what is stale and read travels, at its own depth, in one message for each peer") {
    Shared<Spy> const spy(std::in_place, st::all_ranks(), false);
    auto const grid = st::make_grid<suri::AccDefault>({.x = 4, .z = 2, .ranks = st::Ranks(spy)}, axis(24, true),
                                                      axis(10), axis(8, true));
    auto const make = [&](char const* name) { return st::make_field<double>(grid, name); };
    auto const A = make("A");
    auto const constant = make("constant");
    auto const step =
        st::make_step(st::stage(Lopsided{}, A, st::make_field<float>(grid, "B"), constant, make("local")));
    auto const sent = [&](auto const& what) {
        spy->bytes = spy->messages = 0;
        st::run(what);
        return std::pair(spy->messages, spy->bytes);
    };
    Index const each_step = Index{10} * 4 * (3 * 8 + 4);
    CHECK(sent(step) == std::pair(3, each_step + Index{6} * 10 * 8));
    CHECK(sent(step) == std::pair(2, each_step));
    if (st::rank_number() == 3) // the others must find out
        st::assign(constant, 1);
    CHECK(sent(step).first == 3);
    CHECK(sent(st::stage(Diagonal{}, A)) == std::pair(3, Index{8} * 10 * (3 + 5 + 1)));
    check_message(st::explanation(step), {"split over {4, 1, 2} ranks", "first exchanges \"A\"\n",
                                          "first exchanges \"constant\", if it is stale",
                                          "sends 2 messages of 1120 bytes in all in each step"});
}

using WithMock = boost::mp11::mp_push_back<BothShapes, AccMockGpu>;

TEMPLATE_LIST_TEST_CASE("a stage reads no message before it has come, whether or not that is staged", "", WithMock) {
    auto const result = [](st::Ranks const& ranks, bool hide) {
        auto const T = st::make_field<double>(
            st::make_grid<TestType>({.x = 1, .ranks = ranks}, axis(20), axis(40, true)), "T", st::even());
        st::assign(T, [](double x, double y) { return x * y * y; });
        st::run(st::make_step(st::stage(Diffuse{}, T)), 3, {.hide_exchanges = hide});
        return st::gather(T);
    };
    auto const expected = on_root(st::all_ranks(), result(st::this_rank(), true));
    for (bool const hide : {false, true}) {
        // Only the mock's device memory is the host's to touch.
        Shared<Spy> const spy(std::in_place, st::all_ranks(), hide && std::same_as<TestType, AccMockGpu>);
        CHECK((result(st::Ranks(spy), hide) == expected));
        if (TestType::shape == suri::Shape::cpu)
            CHECK((spy->polls > 0) == hide);
    }
}

TEST_CASE("across x, a stage stops hiding once its messages have come") {
    auto const result = [](st::Ranks const& ranks) {
        auto const T = st::make_field<double>(
            st::make_grid<suri::AccDefault>({.y = 1, .ranks = ranks}, axis(330), axis(40)), "T", st::even());
        st::assign(T, [](double x, double y) { return x * y * y; });
        st::run(st::stage(Diffuse{}, T));
        return st::gather(T);
    };
    Shared<Spy> const spy(std::in_place, st::all_ranks(), false);
    spy->patience = 6;
    CHECK((result(st::Ranks(spy)) == on_root(st::all_ranks(), result(st::this_rank()))));
    CHECK(spy->polls == 7);
}

TEMPLATE_LIST_TEST_CASE("the timeline shows each rank computing between its packing and its waiting", "", BothShapes) {
    auto const T = st::make_field<double>(st::make_grid<TestType>({.x = 1}, axis(80, true), axis(80, true)), "T");
    auto const path = std::filesystem::path("timeline_" + std::string(TestType::name) + ".json");
    auto const step = st::make_step(st::stage(Diffuse{}, T));
    st::Timeline const timeline;
    st::run(step);
    CHECK_ERROR(timeline.write("missing/timeline.json"), "missing/timeline.json", "No such file");
    timeline.write(path);
    if (!st::is_root())
        return;
    std::string order;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);)
        if (auto const at = line.find(R"("cat": ")");
            at != std::string::npos && line.find(R"("pid": 7,)") != std::string::npos)
            order += line[at + 8];
    CHECK(order.starts_with("pcwpc"));
    std::filesystem::remove(path);
}

} // namespace test
