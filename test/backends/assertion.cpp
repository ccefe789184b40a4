// Prints from a kernel, then fails an assertion in one. A GPU is unusable after that, so this is a program of its own.
#include <suri/suri.hpp>

#include <cstdio>

struct Complain {
    SURI_FN void operator()(suri::Accelerator auto const& acc, bool fails) const {
        if (!fails && suri::thread_number(acc) == 5)
            SURI_PRINTF("thread %d says %s\n", suri::thread_number(acc), "hello");
        SURI_REQUIRE(acc, !fails || suri::thread_number(acc) != 7);
    }
};

int main() {
    try {
        auto const queue = suri::make_queue<suri::AccDefault>();
        for (bool const fails : {false, true}) {
            suri::launch(queue, suri::WorkDiv<1>{.threads = 8}, Complain{}, fails);
            suri::wait(queue);
            std::fflush(stdout);
        }
    } catch (std::exception const& error) {
        std::puts(error.what());
    }
}
