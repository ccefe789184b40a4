// π is four times the share of random points of the unit square that fall in the unit circle.
// A point's number alone decides where it falls, so every backend counts the same hits.
#include "common/example.hpp"

#include <suri/algorithm.hpp>
#include <suri/random.hpp>

struct Throw {
    SURI_FN void operator()(suri::Accelerator auto const& acc, suri::Index points, suri::Index round, auto hits) const {
        suri::Index own = 0;
        for (suri::Index const point : suri::elements(acc, points)) {
            suri::Philox random(round, point);
            // Floats have exact squares in double, so it does not matter whether a compiler fuses the sum.
            double const x = suri::uniform<float>(random);
            double const y = suri::uniform<float>(random);
            own += x * x + y * y < 1 ? 1 : 0;
        }
        suri::Index const in_block = suri::block_reduce(acc, own);
        if (suri::thread_number(acc) == 0)
            suri::atomic_add(acc, &hits[0], in_block);
    }
};

constexpr auto simulate = [](auto const& queue, example::Run& run) {
    auto hits = suri::alloc<suri::Index>(queue, 1);
    suri::fill(queue, hits, 0);

    auto const division = suri::make_block_div(queue.device(), 8 * properties(queue.device()).processors, 256);
    suri::Index round = 0;
    run.repeat(queue, [&] { suri::launch(queue, division, Throw{}, run.size, round++, hits); });

    suri::Index total = 0;
    suri::copy(queue, suri::View<suri::Index>(&total, 1), hits);
    suri::wait(queue);
    run.report("pi", 4 * static_cast<double>(total) / static_cast<double>(run.size) / static_cast<double>(run.steps));
};

int main(int argc, char** argv) {
    return example::main(argc, argv, {"monte_carlo_pi", "π from random points", "points per step", 1 << 23, 10},
                         simulate);
}
