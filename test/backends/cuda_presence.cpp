// Compiled by the host compiler, and run with every GPU hidden.
#include <support/accelerators.hpp>

TEST_CASE("with no GPU there are no devices, a queue is a clear error, and the CPU still works") {
    CHECK(suri::device_count<suri::AccCuda>() == 0);
    CHECK_ERROR(suri::make_queue<suri::AccCuda>(), "no cuda device", "use a CPU backend");
    auto const queue = suri::make_queue<suri::AccSerial>();
    CHECK(test::download(queue, test::filled(queue, suri::Vec{2}, 7)) == std::vector{7, 7});
}
