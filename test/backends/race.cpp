// With an argument, a kernel lacks its barrier. Under TSan, the fibers backend must then report a race, and else none.
#include <suri/suri.hpp>

namespace {

struct Neighbours {
    void operator()(suri::Accelerator auto const& acc, bool barrier, auto out) const {
        auto& slots = suri::shared<int[64], struct Slots>(acc);
        int const self = suri::thread_number(acc);
        for (int round = 0; round < 3; ++round) {
            slots[self] = self;
            suri::sync_block(acc);
            out[self] = slots[63 - self];
            if (barrier)
                suri::sync_block(acc);
        }
    }
};

} // namespace

int main(int argc, char** /*argv*/) { // NOLINT(bugprone-exception-escape): that fails the test
    auto const queue = suri::make_queue<suri::AccFibers>();
    suri::launch(queue, suri::WorkDiv<1>{.blocks = 2, .threads = 64}, Neighbours{}, argc == 1,
                 suri::alloc<int>(queue, 64));
}
