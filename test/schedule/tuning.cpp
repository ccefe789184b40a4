#include <support/accelerators.hpp>
#include <support/model.hpp>

#include <suri/runtime/tuning_file.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <future>

namespace test {
namespace {

using suri::detail::read_tuning;
using suri::detail::write_tuning;

struct Diffuse {
    SURI_FN constexpr void operator()(auto T) const { next(T) = T + 0.125 * laplace(T); }
};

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
