#include "constant.hpp"

namespace test {

struct ReadStart {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto out) const { out[0] = suri::constant<Start>(acc); }
};

int start_in_other_file(suri::Queue<suri::AccDefault> const& queue) {
    auto const out = suri::alloc<int, suri::Place::pinned>(queue, 1);
    suri::launch(queue, 1, ReadStart{}, out);
    suri::wait(queue);
    return *out.data();
}

} // namespace test
