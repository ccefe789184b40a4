#include "watch.hpp"

#include "../failure.hpp"

#include <cstdlib>
#include <cstring>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

namespace suri_simd {

Run watch(Program const& program, Words const& command) {
    // These last until the tool ends.
    std::size_t const bytes = channel_bytes + counter_bytes(program.blocks.size());
    int const file = memfd_create("suri-simd", MFD_CLOEXEC);
    int sockets[2];
    void* shared = MAP_FAILED;
    if (file >= 0 && ftruncate(file, static_cast<off_t>(bytes)) == 0)
        shared = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        throw Failure(std::string("cannot share memory with the program: ") + std::strerror(errno));
    auto* const counters = reinterpret_cast<Counter*>(static_cast<char*>(shared) + channel_bytes);
    auto& channel = *static_cast<Channel*>(shared);
    Sampler sampler(program, {counters, program.blocks.size()});
    auto const take_trace = [&] {
        std::size_t const used = std::min(std::exchange(channel.used, 0), std::size(channel.trace));
        return sampler.take({channel.trace, used});
    };

    setenv(channel_variable, (std::to_string(file) + " " + std::to_string(sockets[1])).c_str(), 1);
    setenv("OMP_NUM_THREADS", "1", 0);
    // The probes make frames larger, and keep calls from becoming jumps.
    if (rlimit stack{}; getrlimit(RLIMIT_STACK, &stack) == 0) {
        stack.rlim_cur = std::max(stack.rlim_cur, std::min(stack.rlim_max, rlim_t{256} << 20));
        setrlimit(RLIMIT_STACK, &stack);
    }
    Process process(command, {.inherited = {file, sockets[1]}});
    close(sockets[1]);
    for (Request request{}; TEMP_FAILURE_RETRY(recv(sockets[0], &request, 1, 0)) == 1;) {
        Answer answer = take_trace();
        if (request == Request::thread_has_stalled) {
            sampler.end_sample();
            answer = Answer::stop;
        }
        send(sockets[0], &answer, 1, MSG_NOSIGNAL);
    }
    Ending const ending = process.wait();
    take_trace();
    sampler.end_sample();
    return {sampler.observations(), ending, channel.threads};
}

} // namespace suri_simd
