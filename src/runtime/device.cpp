#include <suri/runtime/device.hpp>

#include <algorithm>

// suri::mpi defines this function. In a program without suri::mpi, its address is null.
extern "C" [[gnu::weak]] int suri_mpi_rank_on_node();

namespace suri::detail {

int default_device(int count) {
    return count > 1 && suri_mpi_rank_on_node != nullptr ? suri_mpi_rank_on_node() % count : 0;
}

void check_device(std::string_view backend, int index, int count) {
    if (count == 0)
        fail({"no ", backend, " device: this machine has none, or its driver is missing or too old; ",
              "test suri::device_count first, or use a CPU backend"});
    if (index < 0 || index >= count)
        fail({backend, " device ", index, " does not exist; this machine has devices 0 to ", count - 1});
}

void check_backend_name(std::string_view name, std::initializer_list<std::string_view> linked) {
    if (std::ranges::find(linked, name) != linked.end())
        return;
    std::string names;
    for (auto const known : linked)
        names.append(names.empty() ? "" : ", ").append(known);
    fail({"this program has no backend \"", name, "\"; choose one of ", names});
}

} // namespace suri::detail
