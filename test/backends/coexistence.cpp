// Compiled by a GPU's compiler: the CPU backends, with their vector code, work in the same file as a GPU's.
#include "constant.hpp"

#include <support/accelerators.hpp>
#include <support/model.hpp>

namespace test {

struct Smooth {
    SURI_FN constexpr void operator()(auto T) const {
        next(T) = select(T < 0, abs(T), sqrt(T * T)) + 0.25 * laplace(T);
    }
};

template <class Acc, class T>
void check_smoothing() {
    std::mt19937 random(1);
    Model model({axis(37), axis(9)}, -1, neumann(0));
    model.randomise(random);
    auto const field = model.to_field<T>(st::make_grid<Acc>(axis(37), axis(9)));
    st::run(st::make_step(st::stage(Smooth{}, field)));
    model.update([&](Index i, Index j, Index) {
        auto const& t = model;
        return std::abs(t(i, j)) + (t(i - 1, j) + t(i + 1, j) + t(i, j - 1) + t(i, j + 1)) / 4 - t(i, j);
    });
    auto const expected = model.points<T>();
    CHECK(st::gather(field) == expected);
    CHECK(st::max(field) == std::ranges::max(expected));
}

struct CountThreads {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto total) const {
        auto& in_block = suri::shared<int, struct InBlock>(acc);
        if (suri::sync_block_count(acc, true) > 0 && suri::thread_number(acc) == 0)
            in_block = suri::constant<Start>(acc);
        suri::sync_block(acc);
        suri::atomic_add<suri::Scope::block>(acc, &in_block, suri::shuffle(acc, 1, 0));
        suri::sync_block(acc);
        SURI_REQUIRE(acc, in_block == 164);
        suri::atomic_max(acc, &total[0], in_block);
    }
};

TEST_CASE("one kernel runs on every backend that has a device") {
    suri::for_each_accelerator([]<class Acc>(Acc) {
        if (suri::device_count<Acc>() == 0)
            return;
        auto const queue = suri::make_queue<Acc>();
        auto const total = filled(queue, suri::Vec{1}, 0);
        suri::set_constant<Start>(queue, 100);
        suri::launch(queue, suri::WorkDiv<1>{.blocks = 2, .threads = 64}, CountThreads{}, total);
        CHECK(download(queue, total) == std::vector{164});
    });
}

TEST_CASE("a constant is set for every source file that declares it") {
    auto const* const first = suri::detail::constant_copies<Start>;
    REQUIRE(first != nullptr);
    REQUIRE(first->next != nullptr);
    CHECK(first->symbol != first->next->symbol);
    if (suri::device_count<suri::AccDefault>() > 0) {
        auto const queue = suri::make_queue<suri::AccDefault>();
        suri::set_constant<Start>(queue, 31);
        CHECK(start_in_other_file(queue) == 31);
    }
}

TEST_CASE("one file runs a stencil on the CPU and, if there is one, on the GPU") {
    check_smoothing<suri::AccSerial, float>();
    check_smoothing<suri::AccSerial, double>();
    if (suri::device_count<suri::AccDefault>() > 0)
        check_smoothing<suri::AccDefault, float>();
}

} // namespace test
