#include "child.hpp"

#include <csignal>
#include <cstdio>
#include <stdexcept>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace test {

Ending in_child_process(std::function<void()> const& action) {
    int ends[2];
    std::fflush(nullptr);
    if (pipe(ends) != 0)
        throw std::runtime_error("no pipe");
    pid_t const child = fork();
    if (child == 0) {
        rlimit const no_core{};
        setrlimit(RLIMIT_CORE, &no_core);
        for (int const signal : {SIGSEGV, SIGABRT, SIGFPE})
            std::signal(signal, SIG_DFL); // and not Catch2's handlers
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        try {
            action();
        } catch (std::exception const& error) {
            std::printf("threw: %s\n", error.what());
        }
        std::fflush(nullptr);
        _exit(0);
    }
    close(ends[1]);
    Ending ending{};
    char text[256];
    for (ssize_t count = 0; (count = read(ends[0], text, sizeof text)) > 0;)
        ending.output.append(text, static_cast<std::size_t>(count));
    close(ends[0]);
    int status = 0;
    waitpid(child, &status, 0);
    ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return ending;
}

} // namespace test
