// Compiled once for the host, and once for the programs that test each kind of GPU.
#include <suri/backends.hpp>
#include <suri/runtime/device.hpp>

#include <boost/mp11/list.hpp>

namespace test {

bool can_run() { // NOLINT(misc-use-internal-linkage): declared in main.cpp
    return suri::device_count<boost::mp11::mp_front<suri::Backends>>() > 0;
}

} // namespace test
