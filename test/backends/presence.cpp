// Compiled by the host compiler, and run with every GPU hidden.
#include <support/accelerators.hpp>

TEST_CASE("with no GPU there are no devices, a queue is a clear error, and the CPU still works") {
    using Gpu = boost::mp11::mp_front<suri::Backends>;
    CHECK(suri::device_count<Gpu>() == 0);
    CHECK_ERROR(suri::make_queue<Gpu>(), ("no " + std::string(Gpu::name) + " device").c_str(), "use a CPU backend");
    auto const queue = suri::make_queue<suri::AccSerial>();
    CHECK(test::download(queue, test::filled(queue, suri::Vec{2}, 7)) == std::vector{7, 7});
}
