// The columns of fused steps on plain threads, whose order TSan can follow.
#include <support/catch.hpp>

#include <suri/stencil.hpp>

#include <future>

namespace {

namespace st = suri::stencil;

struct PlainThreads {
    static constexpr std::string_view name = "plain threads";
    static int count() { return 5; }

    static void run(suri::backend::Job const& job) {
        std::vector<std::future<void>> threads; // Each waits for its thread when it is destroyed.
        threads.reserve(static_cast<std::size_t>(job.count));
        for (suri::Index item = 0; item < job.count; ++item)
            threads.push_back(std::async(std::launch::async, job.run, job.data, item, item + 1));
    }
};

struct Lopsided {
    SURI_FN constexpr void operator()(auto T) const { next(T) = 0.5 * (T(-2, 1, 0) + T(1, -1, 1)); }
};

} // namespace

TEST_CASE("no column of tiles overtakes its neighbours") {
    auto const result = [](st::RunOptions const& options) {
        auto const grid = st::make_grid<suri::backend::Cpu<PlainThreads>>(
            st::Axis{.cells = 48}, st::Axis{.cells = 20, .periodic = true}, st::Axis{.cells = 6});
        auto const T = st::make_field<double>(grid, "T", st::even());
        st::assign(T, [](double x, double y, double z) { return x * y + z; });
        st::run(st::make_step(st::stage(Lopsided{}, T)), 8, options);
        return st::gather(T);
    };
    CHECK((result({.tiles = {4, 16, 3, 2}}) == result({.fused_steps = 1})));
}
