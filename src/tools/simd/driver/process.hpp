// Starts other programs. LLVM's functions for that can neither change the folder nor pass on a descriptor.
#pragma once

#include <filesystem>
#include <string>
#include <sys/types.h>
#include <vector>

namespace suri_simd {

using Words = std::vector<std::string>;

struct Ending {
    int status = 0;
    int signal = 0;

    bool is_success() const { return status == 0 && signal == 0; }
};

struct Surroundings {
    std::filesystem::path folder{};
    std::filesystem::path log{}; ///< takes both of its outputs
    std::vector<int> inherited{};
};

class Process {
public:
    Process(Words const& command, Surroundings const& surroundings);
    Process(Process const&) = delete;
    Process& operator=(Process const&) = delete;
    ~Process();

    Ending wait();

private:
    pid_t id_ = 0;
};

/// From here on, a request to end this process goes to the process that it started last, so that there is still a
/// report.
void pass_on_interruptions();

bool is_interrupted();

/// Throws after such a request.
void check_interruption();

} // namespace suri_simd
