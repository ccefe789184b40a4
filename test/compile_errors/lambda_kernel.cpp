// Any compiler but nvcc accepts this.
#include <suri/suri.hpp>

int main() { // NOLINT(bugprone-exception-escape): never run
    suri::launch(suri::make_queue<suri::AccDefault>(), 1, [](auto const&) {});
}
