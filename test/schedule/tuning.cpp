#include <support/accelerators.hpp>
#include <support/diffuse.hpp>
#include <support/model.hpp>

#include <suri/run/scheduler.hpp>
#include <suri/runtime/tuning_file.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <future>

namespace test {
namespace {

using suri::detail::read_tuning;
using suri::detail::write_tuning;

struct Count {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto counts) const {
        for (auto const i : suri::elements(acc, counts.extents()))
            ++counts[i];
    }
};

struct OneThread {
    static constexpr std::string_view name = "small cache";
    static int count() { return 1; }
    static void run(suri::backend::Job const& job) { job.run(job.data, 0, job.count); }
};

struct AccSmallCache : suri::backend::Cpu<OneThread> {
    static suri::DeviceProperties properties(int device) {
        auto small = Cpu::properties(device);
        small.shared_cache_bytes = 512 << 10;
        return small;
    }

    static void* allocate(suri::backend::MemoryRequest const& request) {
        return request.bytes > (1 << 20) ? nullptr : Cpu::allocate(request);
    }
};

std::string contents(std::string const& path) {
    std::ifstream file(path);
    return {std::istreambuf_iterator<char>(file), {}};
}

} // namespace

TEST_CASE("the tuner changes no bit, keeps its winner, and survives a file that it cannot use") {
    std::string const path = "tuner.txt";
    std::filesystem::remove(path);
    auto const result = [](st::RunOptions const& options) {
        auto const T = st::make_field<double>(st::make_grid<AccSmallCache>(axis(250), axis(240)), "T", st::even());
        st::assign(T, [](double x, double y) { return x * y * y; });
        auto const step = st::make_step(st::stage(Diffuse{}, T));
        for (int run = 0; run < 24; ++run)
            st::run(step, 4 - run % 2, options);
        return st::gather(T);
    };
    auto const expected = result({.fused_steps = 1});
    CHECK((result({.tuning_file = path}) == expected));
    auto const tuned = contents(path);
    CHECK(tuned.starts_with("\nsuri-tuning-1 "));
    CHECK((result({.tuning_file = path}) == expected));
    CHECK(contents(path) == tuned);
    CHECK((result({.tuning_file = "."}) == expected));
    std::filesystem::remove(path);
}

TEST_CASE("a long run times its schedules with no file, and a short run does not") {
    auto const result = [](Index count, Index runs, st::RunOptions const& options) {
        auto const T = st::make_field<double>(st::make_grid<AccSmallCache>(axis(250), axis(240)), "T", st::even());
        st::assign(T, [](double x, double y) { return x * y * y; });
        auto const step = st::make_step(st::stage(Diffuse{}, T));
        for (Index run = 0; run < runs; ++run)
            st::run(step, count, options);
        return std::pair(st::gather(T), st::explanation(step, options).find("measured: ") != std::string::npos);
    };
    auto const expected = result(2000, 1, {.tiles = {.steps = 8, .y = 16}});
    CHECK(!expected.second);
    CHECK((result(2000, 1, {}) == std::pair(expected.first, true)));
    CHECK((result(2000, 1, {.fused_steps = 1}) == std::pair(expected.first, true)));
    CHECK((result(1, 2000, {}) == std::pair(expected.first, true)));
    CHECK(!result(3, 1, {}).second);
}

TEST_CASE("a challenger whose halo cannot be had leaves the leader to fuse") {
    using suri::detail::Candidate;
    auto const grid = st::make_grid<AccSmallCache>(axis(250, true), axis(240, true));
    auto const T = st::make_field<double>(grid, "T");
    auto const step = st::make_step(st::stage(Diffuse{}, T));
    auto const& plan = *suri::detail::state_of(step);
    st::Tiles const leader{.steps = 2, .x = 128, .y = 16};
    st::Tiles const too_deep{.steps = 64, .x = 128, .y = 16};
    st::run(step, 2, {.tiles = leader});
    st::run(step, 64);
    auto& tuner = plan.choices.at(0)->tuner;
    tuner = suri::detail::Tuner({Candidate{{leader}}, Candidate{{too_deep}}}, true);
    {
        auto const open = st::access(st::make_field<double>(grid, "other"), st::read);
        suri::detail::Scheduler const scheduler(suri::detail::kernels_of<AccSmallCache>(), plan, 64, {});
        CHECK((scheduler.first_choice().tiles == leader));
        CHECK(scheduler.halo() == suri::Vec<3>{2, 2, 0});
    }
    REQUIRE(tuner.in_use().size() == 2);
    st::run(step, 64); // The backend refuses the memory.
    CHECK(tuner.is_settled());
    CHECK((tuner.leader().tiles == leader));
}

TEST_CASE("a run follows a tuning file's entry, also one of five numbers from the first release") {
    std::string const path = "remembered.txt";
    for (auto const& entry : {std::vector<Index>{7, 0, 24, 0, 1}, std::vector<Index>{7, 0, 24, 0, 1, 0}}) {
        std::filesystem::remove(path);
        auto const T = st::make_field<double>(st::make_grid<AccSmallCache>(axis(250), axis(240)), "T", st::even());
        auto const step = st::make_step(st::stage(Diffuse{}, T));
        auto const& plan = *suri::detail::state_of(step);
        write_tuning(path, suri::detail::tuning_subject(plan, 64), entry);
        auto const written = contents(path);
        st::run(step, 200, {.tuning_file = path});
        auto const& tuner = plan.choices.at(0)->tuner;
        CHECK((tuner.leader().tiles == st::Tiles{.steps = 7, .y = 24}));
        CHECK((tuner.leader().cache_use == suri::detail::CacheUse::plain) == (entry.size() == 6));
        check_message(st::explanation(step), {"7 steps in a pass", "remembered by the tuning file"});
        CHECK(contents(path) == written);
    }
    std::filesystem::remove(path);
}

TEST_CASE("a run takes single steps if there is no room for a deep halo") {
    auto const result = [](st::RunOptions const& options) {
        auto const T =
            st::make_field<double>(st::make_grid<AccSmallCache>(axis(250), axis(270, true)), "T", st::even());
        st::assign(T, [](double x, double y) { return x * y * y; });
        st::run(st::make_step(st::stage(Diffuse{}, T)), 200, options);
        CHECK(suri::detail::state_of(T)->layout.halo[1] == 1);
        return st::gather(T);
    };
    CHECK((result({.tiles = {.steps = 200, .y = 8}}) == result({.fused_steps = 1})));
}

TEST_CASE("a launch's block size is tuned once") {
    std::string const path = "launches.txt";
    std::filesystem::remove(path);
    auto const queue = suri::make_queue<suri::AccFibers>();
    auto const counts = suri::alloc<int>(queue, 3000);
    auto const launches = [&] {
        suri::fill(queue, counts, 0);
        suri::launch(queue, suri::tune_work_div(queue, path, counts.extents(), Count{}, counts), Count{}, counts);
        std::vector<int> found(3000);
        suri::copy(queue, found, counts);
        suri::wait(queue);
        CHECK(std::ranges::count(found, found[0]) == 3000);
        return found[0];
    };
    CHECK(launches() > 6);
    CHECK(launches() == 1);
    std::filesystem::remove(path);
}

TEST_CASE("a damaged entry is ignored, and writers that race spoil no other") {
    std::string const path = "entries.txt";
    std::vector<Index> const tiles{12, 0, 34, 2};
    std::filesystem::remove(path);
    write_tuning(path, "7", tiles);
    auto const sound = contents(path);
    CHECK(read_tuning(path, "7") == tiles);
    CHECK(read_tuning(path, "8").empty());
    for (std::size_t at = 1; at + 1 < sound.size(); ++at) {
        auto changed = sound;
        changed[at] ^= 1;
        std::ofstream(path) << changed << sound.substr(0, at);
        CHECK(read_tuning(path, "7").empty());
    }
    {
        std::vector<std::future<void>> writers;
        writers.reserve(8);
        for (int key = 0; key < 8; ++key)
            writers.push_back(
                std::async(std::launch::async, [&, key] { write_tuning(path, std::to_string(key), tiles); }));
        for (auto& writer : writers)
            writer.get();
    }
    for (int key = 0; key < 8; ++key)
        CHECK(read_tuning(path, std::to_string(key)) == tiles);
    std::filesystem::remove(path);
}

} // namespace test
