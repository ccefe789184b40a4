#include "process.hpp"

#include "../failure.hpp"

#include <atomic>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace suri_simd {
namespace {

std::atomic<pid_t> latest_process{0};
std::atomic<int> interrupting_signal{0};

} // namespace

Process::Process(Words const& command, Surroundings const& surroundings) {
    check_interruption();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int const descriptor : surroundings.inherited)
        posix_spawn_file_actions_adddup2(&actions, descriptor, descriptor);
    if (!surroundings.log.empty()) {
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, surroundings.log.c_str(),
                                         O_WRONLY | O_CREAT | O_TRUNC, 0600);
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    }
    if (!surroundings.folder.empty())
        posix_spawn_file_actions_addchdir_np(&actions, surroundings.folder.c_str());
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t index = 0; index < command.size(); ++index)
        arguments[index] = const_cast<char*>(command[index].c_str());
    int const error = posix_spawnp(&id_, command.front().c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        throw Failure("cannot run " + command.front() + ": " + std::strerror(error));
    latest_process = id_;
}

Process::~Process() {
    if (id_ != 0) {
        kill(id_, SIGKILL);
        wait();
    }
}

Ending Process::wait() {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
    pid_t ended = std::exchange(id_, 0);
    latest_process.compare_exchange_strong(ended, 0);
    return WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)} : Ending{.status = WEXITSTATUS(status)};
}

void pass_on_interruptions() {
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    action.sa_sigaction = [](int signal, siginfo_t* origin, void*) {
        interrupting_signal = signal;
        // A terminal sends its signals to the other process too.
        if (pid_t const process = latest_process; process != 0 && origin->si_code != SI_KERNEL)
            kill(process, signal);
    };
    for (int const signal : {SIGINT, SIGTERM})
        sigaction(signal, &action, nullptr);
}

bool is_interrupted() {
    return interrupting_signal != 0;
}

void check_interruption() {
    if (is_interrupted())
        throw Failure("interrupted before the program ran");
}

} // namespace suri_simd
