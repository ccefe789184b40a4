// Kernels receive structs of buffers, views that do not overlap, registered memory and global variables.
#include <support/accelerators.hpp>
#include <support/gate.hpp>

#include <suri/global.hpp>
#include <suri/host_memory.hpp>
#include <suri/no_alias.hpp>
#include <suri/structs.hpp>

#include <algorithm>
#include <atomic>
#include <numeric>

namespace test {

using suri::Vec;

template <class Acc>
struct Mesh {
    struct Weights {
        suri::Buffer<int, 2, Acc> table;
        int shift[2];
    };

    std::array<suri::Buffer<int, 1, Acc>, 2> sides;
    Weights weights;
    suri::Buffer<int, 1, Acc> results[1];
    char factor = 1;
};

struct UseMesh {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto mesh) const {
        for (auto const i : suri::elements(acc, mesh.results[0].size()))
            mesh.results[0][i] =
                mesh.factor * mesh.sides[0][i] + mesh.sides[1][i] * mesh.weights.table(1, i) + mesh.weights.shift[1];
    }
};

TEMPLATE_LIST_TEST_CASE("a struct of buffers reaches the kernel, and the queue keeps its buffers alive", "",
                        Accelerators) {
    auto const queue = asynchronous_queue<TestType>();
    auto const results = suri::alloc<int>(queue, 3);
    Mesh<TestType> mesh{{uploaded(queue, std::vector{1, 2, 3}), uploaded(queue, std::vector{10, 20, 30})},
                        {uploaded(queue, Vec{2, 3}, std::vector{0, 4, 0, 5, 0, 6}), {0, 1000}},
                        {results},
                        2};
    Gate gate(queue);
    suri::launch(queue, 3, UseMesh{}, mesh);
    mesh = {};
    gate.open();
    CHECK(download(queue, results) == std::vector{1042, 1104, 1186});
}

template <template <class> class Of>
struct Particle {
    Of<double> x, v;
    Of<char> size;
};

struct Drift {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto const& particles) const {
        for (Index const i : suri::elements(acc, record_count(particles))) {
            particles.x[i] += particles.v[i];
            auto particle = load(particles, i);
            particle.v = particle.x * particle.size;
            store(particles, i, particle);
        }
    }
};

TEMPLATE_LIST_TEST_CASE("a struct of arrays holds records member by member", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto records =
        tabulate(5, [](Index i) { return Particle<suri::Single>{static_cast<double>(i), 0.5, static_cast<char>(i)}; });
    auto const particles = suri::alloc_soa<Particle>(queue, 5);
    auto const twins = suri::alloc_soa<Particle>(queue, {.label = "twins"}, 5);
    suri::copy(queue, particles, records);
    suri::launch(queue, 3, Drift{}, subview(particles, {1, 4}));
    suri::copy(queue, twins, particles);
    CHECK(download(queue, twins.x) == std::vector{0.0, 1.5, 2.5, 3.5, 4.0});
    suri::copy(queue, records, twins);
    suri::wait(queue);
    CHECK(std::vector{records[0].v, records[2].v, records[3].v} == std::vector{0.5, 5.0, 10.5});
    records.pop_back();
    CHECK_ERROR(suri::copy(queue, particles, records), "{5}", "{4}");
}

struct SumOfAll {
    static constexpr suri::LaunchBounds launch_bounds{.max_threads = 64};

    SURI_FN void operator()(suri::Accelerator auto const& acc, auto out, int shift, auto in) const {
        static_assert(std::is_const_v<typename decltype(in)::Element>);
        for (Index const i : suri::elements(acc, out.size()))
            for (int const value : in)
                out[i] += value + shift;
    }
};

TEMPLATE_LIST_TEST_CASE("views that promise not to overlap hold the same elements, which iterators visit", "",
                        AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    auto const table = uploaded(queue, Vec{3, 3}, std::vector{1, 2, 4, 8, 16, 32, 64, 128, 256});
    auto const out = uploaded(queue, std::vector{0, 1000});
    suri::launch(queue, 2, SumOfAll{}, suri::no_alias(out), 0, suri::read_only(subview(table, {{1, 0}, {3, 2}})));
    CHECK(download(queue, out) == std::vector{54, 1054});
    CHECK_ERROR(suri::launch(queue, suri::WorkDiv<1>{.threads = 65}, SumOfAll{}, suri::no_alias(out), 0,
                             suri::read_only(table)),
                "\"SumOfAll\"", "launch bounds");
}

struct Twice {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto values) const {
        for (Index const i : suri::elements(acc, values.size()))
            values[i] *= 2;
    }
};

TEMPLATE_LIST_TEST_CASE("kernels reach registered memory, and its last handle waits for them", "",
                        AcceleratorsAndMock) {
    auto const queue = asynchronous_queue<TestType>();
    std::vector values{1, 2, 3};
    for (int round = 0; round < 2; ++round)
        suri::launch(queue, 2, Twice{}, subview(suri::register_host(queue, values), {1, 3}));
    CHECK(values == std::vector{1, 8, 12});
    CHECK(suri::register_host(queue, suri::View<int>()).size() == 0);
}

TEMPLATE_LIST_TEST_CASE("waiting for a device waits for all its queues", "", AcceleratorsAndMock) {
    suri::Queue<TestType> const queues[] = {asynchronous_queue<TestType>(), asynchronous_queue<TestType>()};
    std::atomic<int> done = 0;
    for (auto const& queue : queues) {
        suri::enqueue(queue, [&] {
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
            ++done;
        });
    }
    suri::wait(queues[0].device());
    CHECK(done == 2);
    Index const free = suri::free_memory(queues[0].device());
    CHECK((free > 0 && free <= properties(queues[0].device()).memory_bytes));
}

struct Calls : suri::Global<unsigned, Calls> {};
struct Table : suri::Global<int[2][3], Table> {};

struct UseGlobals {
    SURI_FN void operator()(suri::Accelerator auto const& acc) const {
        suri::atomic_add(acc, &suri::global<Calls>(acc), 1);
        suri::atomic_add(acc, &suri::global<Table>(acc)[1][suri::thread_number(acc)], 10);
    }
};

TEMPLATE_LIST_TEST_CASE("a global variable starts at zero on each device, and keeps its value between launches", "",
                        Accelerators) {
    for (auto const& device : devices<TestType>()) {
        auto const queue = suri::make_queue(device);
        suri::launch(queue, suri::WorkDiv<1>{.blocks = 4, .threads = 3}, UseGlobals{});
        CHECK(suri::get_global<Calls>(queue) == 12);
        suri::set_global<Table>(queue, {{1, 2, 3}, {4, 5, 6}});
        suri::launch(queue, suri::WorkDiv<1>{.threads = 2}, UseGlobals{});
        CHECK(suri::get_global<Calls>(queue) == 14);
        CHECK(download(queue, suri::global<Table>(queue)) == std::vector{1, 2, 3, 14, 15, 6});
    }
    // The backends that use the host's memory share their variables.
    suri::set_global<Calls>(suri::make_queue<TestType>(), 0);
}

} // namespace test
