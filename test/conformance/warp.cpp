#include <support/accelerators.hpp>

namespace test {

using suri::LaneMask;
using suri::Vec;

struct Votes {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto out) const {
        int const self = suri::thread_number(acc);
        int const lane = suri::lane(acc);
        out(0, self) = static_cast<unsigned>(100 * suri::warp_size(acc) + lane);
        out(1, self) = suri::warp_ballot(acc, self % 3 == 0);
        out(2, self) = (suri::warp_any(acc, self == 5) ? 2U : 0U) + (suri::warp_all(acc, self != 70) ? 1U : 0U);
        // Each branch votes by itself.
        LaneMask const odd = suri::warp_ballot(acc, lane % 2 == 1);
        if (lane % 2 == 1)
            out(3, self) = suri::warp_ballot(acc, lane < 8, odd);
        else
            out(3, self) = suri::warp_ballot(acc, lane < 4, ~odd);
    }
};

TEMPLATE_LIST_TEST_CASE("warps vote, in a block that ends in a partial one", "", Accelerators) {
    for (auto const& device : devices<TestType>()) {
        auto const queue = suri::make_queue(device);
        int const size = properties(device).warp_size;
        auto const out = filled(queue, Vec{4, 75}, LaneMask{0});
        suri::launch(queue, suri::WorkDiv<2>{.threads = {25, 3}}, Votes{}, out);
        std::vector<LaneMask> expected;
        for (int self = 0; self < 75; ++self) {
            LaneMask thirds = 0;
            for (int other = 0; other < 75; ++other)
                if (other / size == self / size && other % 3 == 0)
                    thirds |= LaneMask{1} << other % size;
            expected.insert(expected.end(), {static_cast<LaneMask>(100 * size + self % size), thirds,
                                             (self < size ? 2U : 0U) + (self / size != 70 / size ? 1U : 0U),
                                             self % 2 == 1 ? 0xaaU : 0x5U});
        }
        CHECK(download(queue, out) == expected);
    }
}

struct Shuffles {
    struct Odd {
        short parts[7];
    };

    SURI_FN void operator()(suri::Accelerator auto const& acc, int width, auto out) const {
        int const self = suri::thread_number(acc);
        suri::Lanes const lanes{.width = width};
        Odd wide{};
        wide.parts[6] = static_cast<short>(self);
        out(0, self) = suri::shuffle(acc, self, 67, lanes);
        out(1, self) = static_cast<int>(suri::shuffle_up(acc, self + 0.5, 3, lanes));
        out(2, self) = suri::shuffle_down(acc, wide, 5, lanes).parts[6];
        out(3, self) = suri::shuffle_xor(acc, static_cast<unsigned char>(self), 6, lanes);

        auto& slots = suri::shared<int[128], struct Slots>(acc);
        slots[self] = self;
        suri::sync_warp(acc);
        out(4, self) = slots[self ^ 1];
    }
};

TEMPLATE_LIST_TEST_CASE("shuffles move values of any size within groups of any width", "", Accelerators) {
    for (auto const& device : devices<TestType>()) {
        auto const queue = suri::make_queue(device);
        for (int const width : {0, 8, 16}) {
            auto const out = filled(queue, Vec{5, 128}, -1);
            suri::launch(queue, suri::WorkDiv<1>{.threads = 128}, Shuffles{}, width, out);
            int const size = width == 0 ? properties(device).warp_size : width;
            std::vector<int> expected;
            for (int self = 0; self < 128; ++self)
                expected.insert(expected.end(), {self / size * size + 3, self % size < 3 ? self : self - 3,
                                                 self % size + 5 < size ? self + 5 : self, self ^ 6, self ^ 1});
            CHECK(download(queue, out) == expected);
        }
    }
}

struct AfterOthersReturn {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto out) const {
        int const self = suri::thread_number(acc);
        if (self < 3 || self > 5)
            return;
        out[self - 3] = suri::warp_ballot(acc, true) + 1000 * suri::shuffle(acc, static_cast<LaneMask>(self), 4);
    }
};

TEMPLATE_LIST_TEST_CASE("lanes that have returned take no part", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto const out = filled(queue, Vec{3}, LaneMask{0});
    suri::launch(queue, suri::WorkDiv<1>{.threads = 40}, AfterOthersReturn{}, out);
    CHECK(download(queue, out) == std::vector<LaneMask>(3, 4000 + 0b111000));
}

struct Groups {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto out) const {
        int const self = suri::thread_number(acc);
        int const size = suri::warp_size(acc);
        out(0, self) = suri::warp_match_any(acc, self % 5);
        out(1, self) = suri::warp_match_any(acc, (Index{self / 3} << 32) + 7);
        out(2, self) =
            static_cast<unsigned>(suri::shuffle_down(acc, self, size) + suri::shuffle_up(acc, self, size + 1) +
                                  suri::shuffle_xor(acc, self, size));
        out(3, self) = suri::with_warp_size(acc, [](auto fixed) { return LaneMask{sizeof(char[fixed.value])}; });
        if (self % 4 == 1)
            out(4, self) = suri::active_mask(acc);
        static_assert(suri::min_warp_size<decltype(acc)> >= 32 && suri::max_warp_size<decltype(acc)> <= 64);
    }
};

TEMPLATE_LIST_TEST_CASE("lanes find their equals and their branch, and a shuffle over a whole warp stays put", "",
                        Accelerators) {
    for (auto const& device : devices<TestType>()) {
        auto const queue = suri::make_queue(device);
        int const size = properties(device).warp_size;
        auto const out = filled(queue, Vec{5, 75}, LaneMask{0});
        suri::launch(queue, suri::WorkDiv<1>{.threads = 75}, Groups{}, out);
        auto const found = download(queue, out);
        for (int self = 0; self < 75; ++self) {
            auto const lanes = [&](auto const& key) {
                LaneMask same = 0;
                for (int other = self / size * size; other < 75 && other / size == self / size; ++other)
                    same |= LaneMask{key(other) == key(self)} << other % size;
                return same;
            };
            auto const* const own = &found[5 * static_cast<std::size_t>(self)];
            CHECK(std::vector(own, own + 4) ==
                  std::vector{lanes([](int t) { return t % 5; }), lanes([](int t) { return t / 3; }),
                              static_cast<LaneMask>(3 * self), static_cast<LaneMask>(size)});
            // A GPU is free to split a branch further, but has no reason to here.
            CHECK(own[4] == (self % 4 == 1 ? lanes([](int t) { return t % 4; }) : 0));
        }
    }
}

} // namespace test
