// Each test plants a mistake with memory, queues or launches, and has the same code without the mistake pass.
#include <support/accelerators.hpp>
#include <support/child.hpp>
#include <support/gate.hpp>

#include <suri/algorithm.hpp>
#include <suri/backends/cpu/sanitizers.hpp>
#include <suri/structs.hpp>

#include <set>

namespace test::checker {
namespace {

using Acc = suri::AccFibers;
using Queue = suri::Queue<Acc>;
using suri::Scope;
using suri::Vec;
using suri::WorkDiv;

Index place(auto const& acc) {
    return suri::index<suri::Grid, suri::Threads>(acc);
}

constexpr WorkDiv<1> hundred{.blocks = 4, .threads = 25};

struct Add {
    template <class T>
    void operator()(suri::Accelerator auto const& acc, T* to, T* from, Index shift) const {
        to[place(acc) + shift] += from[place(acc) + shift];
    }
};

struct Write {
    void operator()(suri::Accelerator auto const& acc, int* to, int value) const { to[place(acc)] = value; }
};

struct Read {
    void operator()(suri::Accelerator auto const& acc, int* to, int* from) const {
        to[place(acc)] = from[place(acc)] + 1;
    }
};

template <suri::Place P = suri::Place::device>
auto zeros(Queue const& queue, char const* label, Index count = 100) {
    auto const buffer = suri::alloc<int, P>(queue, {.label = label}, count);
    suri::fill(queue, buffer, 0);
    suri::wait(queue);
    return buffer;
}

int touch(int const* address) {
    return *static_cast<int const volatile*>(address);
}

template <class T>
void check_overruns(bool pooled) {
    auto const queue = suri::make_queue<Acc>();
    auto const from = filled(queue, Vec{100}, T{1});
    static_cast<void>(suri::alloc<T>(queue, {.pooled = pooled}, 101));
    auto const to = suri::alloc<T>(queue, {.label = "y", .pooled = pooled}, 100);
    CHECK_ERROR(suri::launch(queue, hundred, Add{}, to.data(), from.data(), Index{1}),
                "kernel \"Add\", block {3}, thread {24}", "outside a buffer", "\"y\"");
    CHECK_ERROR(suri::launch(queue, hundred, Add{}, to.data(), from.data(), Index{-1}), "block {0}, thread {0}",
                "byte -");
    CHECK_NOTHROW(suri::launch(queue, hundred, Add{}, to.data(), from.data(), Index{0}));
}

struct Holder {
    suri::Buffer<int, 1, Acc> values;
};

} // namespace

TEST_CASE("a raw pointer that writes one element outside its buffer is reported") {
    auto const queue = suri::make_queue<Acc>();
    auto const page = zeros(queue, "page", 16384);
    CHECK_ERROR(suri::launch(
                    queue, 1, [](auto const&, int* to) { to[-1] = 0; }, page.data()),
                "thread {0}", "byte -4 of the buffer \"page\"");
    CHECK_ERROR(suri::launch(queue, 1, [](auto const&, int* to) { to[16384] = 0; }, page.data()), "byte 65536 of");
    CHECK_ERROR(suri::launch(
                    queue, hundred, [](auto const& acc, Holder const& held) { held.values[place(acc) + 1] = 0; },
                    Holder{zeros(queue, "held")}),
                "block {3}, thread {24}", "position {100}", "buffer \"held\"");
    CHECK_ERROR(page[0], "the host cannot index");
    if (suri::detail::cpu::under_asan()) {
        auto const ending = in_child_process([] { check_overruns<float>(false); });
        return check_message(ending.output, {"AddressSanitizer", "Add"});
    }
    check_overruns<float>(false);
    check_overruns<double>(false);
    check_overruns<char>(false);
    check_overruns<int>(true);

    auto const hidden = zeros(queue, "hidden");
    auto const pointers = uploaded(queue, std::vector{hidden.data()});
    CHECK_ERROR(suri::launch(
                    queue, 1, [](auto const&, auto table) { table[0][100] = -1; }, pointers),
                "kernel \"lambda\" wrote outside", "byte 400 of the buffer \"hidden\"");
    std::vector<int> const many(101);
    CHECK_ERROR(suri::copy(queue, suri::View<int>(hidden.data(), 101), many), "a copy wrote outside");
}

TEST_CASE("two queues that share memory need an event or a wait between them") {
    auto const first = asynchronous_queue<Acc>();
    auto const second = asynchronous_queue<Acc>();
    auto const third = asynchronous_queue<Acc>();
    auto const shared = zeros(first, "shared", 200);
    auto const out = zeros(first, "out", 200);
    int value = 0;
    auto const write = [&](Queue const& queue, Index from = 0) {
        suri::launch(queue, hundred, Write{}, shared.data() + from, ++value);
    };
    auto const read = [&](Queue const& queue, Index to = 0) {
        suri::launch(queue, hundred, Read{}, out.data() + to, shared.data());
    };
    auto const outcome = [&](auto const& work) {
        work();
        std::string errors;
        for (auto const& queue : {first, second, third})
            if (auto const error = error_of([&] { suri::wait(queue); }); error != "(no error)")
                errors += error;
        return errors;
    };
    check_message(outcome([&] { write(first), read(second); }),
                  {"kernel \"Read\", block {", "kernel \"Write\"", "\"shared\"", "no event between them"});
    check_message(outcome([&] { read(first), write(second); }), {"kernel \"Read\"", "kernel \"Write\""});
    check_message(outcome([&] { write(first), write(second); }), {"kernel \"Write\"", "another queue"});
    check_message(outcome([&] { write(first), suri::copy(second, out, shared); }), {"a copy", "kernel \"Write\""});
    check_message(outcome([&] {
                      auto const too_early = suri::record(first);
                      write(first), suri::wait_for(second, too_early), read(second);
                  }),
                  {"no event between them"});

    CHECK(outcome([&] { write(first), suri::wait_for(second, suri::record(first)), read(second); }).empty());
    CHECK(outcome([&] { write(first), suri::wait(first), read(second); }).empty());
    CHECK(outcome([&] { write(first), suri::wait(first.device()), read(second); }).empty());
    CHECK(outcome([&] { write(first), suri::wait(suri::record(first)), read(second); }).empty());
    CHECK(outcome([&] { read(first), read(second, 100); }).empty());
    CHECK(outcome([&] { write(first), write(second, 100); }).empty());
    CHECK(outcome([&] {
              write(first), suri::wait_for(third, suri::record(first)), suri::wait_for(second, suri::record(third)),
                  read(second);
          }).empty());
    CHECK(outcome([&] {
              auto const host = asynchronous_queue<suri::AccSerial>();
              write(first), suri::wait_for(host, suri::record(first)), suri::wait_for(second, suri::record(host)),
                  read(second);
          }).empty());
    auto const count = [](auto const& acc, int* total) { suri::atomic_add(acc, total, 1); };
    CHECK(outcome([&] {
              suri::launch(first, hundred, count, out.data()), suri::launch(second, hundred, count, out.data());
          }).empty());
}

TEST_CASE("the host must wait before it touches pinned or managed memory that queued work uses") {
    // The report is an error if the kernel runs while the host waits, and otherwise a warning.
    for (int const pause : {0, 60}) {
        auto const ending = in_child_process([&] {
            auto const own = asynchronous_queue<Acc>();
            auto const staging = zeros<suri::Place::pinned>(own, "staging");
            auto const managed = zeros<suri::Place::managed>(own, "state");
            suri::launch(own, hundred, Write{}, staging.data(), 1);
            std::this_thread::sleep_for(std::chrono::milliseconds(pause));
            touch(staging.data() + 3);
            std::puts(error_of([&] { suri::wait(own); }).c_str());
            suri::launch(own, hundred, Read{}, managed.data(), staging.data());
            *static_cast<int volatile*>(managed.data()) = 7;
            suri::wait(own);
        });
        check_message(ending.output, {"kernel \"Write\"", "writes byte 12 of the buffer \"staging\"", "pinned",
                                      "call wait(queue)", "\"state\"", "managed"});
    }
    auto const queue = asynchronous_queue<Acc>();
    auto const pinned = zeros<suri::Place::pinned>(queue, "staging", 200);
    auto const device = zeros(queue, "device", 200);
    suri::copy(queue, pinned, device);
    touch(pinned.data());
    CHECK_ERROR(suri::wait(queue), "a copy writes");
    suri::copy(queue, device, pinned);
    *static_cast<int volatile*>(pinned.data()) = 1;
    CHECK_ERROR(suri::wait(queue), "a copy reads");

    suri::copy(queue, device, pinned);
    CHECK(touch(pinned.data()) == 1);
    suri::launch(queue, hundred, Write{}, pinned.data() + 100, 7);
    CHECK(touch(pinned.data() + 99) == 0);
    int seen = 0;
    suri::enqueue(queue, [&] { seen = touch(pinned.data() + 100); });
    CHECK_NOTHROW(suri::wait(queue));
    CHECK(seen + touch(pinned.data() + 199) == 14);
}

TEST_CASE("a default queue warns of what would be a mistake on a GPU, and a blocking one does not") {
    auto const run = [](auto... kind) {
        return in_child_process([&] {
                   auto const first = suri::make_queue<Acc>(kind...);
                   auto const pinned = zeros<suri::Place::pinned>(first, "staging");
                   auto const device = zeros(first, "device");
                   suri::launch(first, hundred, Write{}, pinned.data(), 5);
                   std::printf("found %d;", touch(pinned.data()));
                   auto const second = suri::make_queue<Acc>(kind...);
                   suri::launch(first, hundred, Write{}, device.data(), 6);
                   suri::launch(second, hundred, Read{}, pinned.data(), device.data());
                   suri::wait(second);
                   std::printf("found %d;", touch(pinned.data()));
               })
            .output;
    };
    check_message(run(), {R"(kernel "Write" writes byte 0 of the buffer "staging")", "no event between them",
                          "asynchronous on a GPU", "found 5;found 7;"});
    CHECK(run(suri::QueueKind::blocking) == "found 5;found 7;");
}

TEST_CASE("a result that depends on uninitialised shared memory changes with the seed") {
    auto const queue = suri::make_queue<Acc>();
    auto const largest = [](auto const& acc, auto out) {
        float found = 0;
        for (float const value : suri::shared<float[40], struct Tile>(acc))
            found = suri::max(found, value);
        out[0] = found;
        out[1] = suri::max(0.0, suri::abs(suri::dynamic_shared<double>(acc)[0]));
    };
    std::set<double> results;
    for (std::uint64_t const seed : {0U, 2U, 2U, 3U, 1U}) {
        Acc::set_seed(seed);
        auto const out = suri::alloc<double>(queue, 2);
        suri::launch(queue, WorkDiv<1>{.shared_bytes = 8}, largest, out);
        for (double const result : download(queue, out))
            results.insert(result);
    }
    CHECK(results.size() == 7); // The default seed gives NaNs, which a maximum ignores.
}

TEST_CASE("an atomic of the block's scope must not meet another block's") {
    auto const queue = suri::make_queue<Acc>();
    auto const counts = zeros(queue, "counts");
    constexpr int line = __LINE__;
    auto const count = [](auto const& acc, auto to, int blocks_apart) {
        suri::atomic_add<Scope::block>(acc, &to[suri::index<suri::Grid, suri::Blocks>(acc) % blocks_apart], 1);
    };
    auto const where = "checker.cpp:" + std::to_string(line + 2);
    CHECK_ERROR(suri::launch(queue, hundred, count, counts, 3), "block {0}", "block {3}", where.c_str(),
                "Scope::block");
    CHECK_NOTHROW(suri::launch(queue, hundred, count, counts, 4));
}

TEST_CASE("a launch on extents needs a kernel that asks for its share") {
    auto const queue = suri::make_queue<Acc>();
    auto const out = zeros(queue, "out", 128);
    CHECK_ERROR(suri::launch(queue, 100, Write{}, out.data(), 1), "kernel \"Write\"", "elements(acc, extents)",
                "WorkDiv");
    CHECK_NOTHROW(suri::launch(queue, 1, Write{}, out.data(), 1));
    auto const in_strides = [](auto const& acc, int* to) {
        for (Index i = place(acc); i < 100; i += suri::extent<suri::Grid, suri::Threads>(acc))
            to[i] = 1;
    };
    CHECK_NOTHROW(suri::launch(queue, 100, in_strides, out.data()));

    auto const ending = in_child_process([&] {
        std::vector<int> host(100);
        auto const serial = suri::make_queue<suri::AccSerial>();
        suri::launch(serial, 100, in_strides, host.data());
        std::fprintf(stderr, "so far so good;");
        for (int round = 0; round < 2; ++round)
            suri::launch(serial, 100, Write{}, host.data(), 1);
    });
    CHECK(ending.output.starts_with("so far so good;suri: kernel \"Write\" was launched on extents"));
    CHECK(ending.output.find("suri:") == ending.output.rfind("suri:"));
}

TEST_CASE("a search compares numbers of different types without narrowing") {
    int const sorted[] = {1, 2, 3};
    CHECK(suri::lower_bound(suri::make_view(sorted), 2.5) == 2);
    CHECK(suri::upper_bound(suri::make_view(sorted), Index{1} << 32) == 3);
}

TEST_CASE("offsets of segments that leave the array are reported") {
    auto const queue = suri::make_queue<Acc>();
    auto const values = zeros(queue, "values");
    for (auto const& offsets : {std::vector{0, 101}, std::vector{5, 4}})
        CHECK_ERROR(suri::segmented_reduce(queue, subview(values, {0, 1}), values, uploaded(queue, offsets)),
                    "segmented_reduce", "offsets_ascend");
}

} // namespace test::checker
