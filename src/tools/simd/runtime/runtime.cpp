// This is linked into the analysed program, and hands its trace to suri-simd. It needs only the C library.
// It makes system calls by number, since programs have arrays with names such as `send` and `recv`.
#include "channel.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" {
extern suri_simd::Counter suri_simd_counters[];
extern std::size_t const suri_simd_counter_bytes;

/// It starts as true, so that each thread announces itself in its first block.
[[gnu::tls_model("initial-exec")]] thread_local bool suri_simd_is_tracing = true;
}

namespace suri_simd {
namespace {

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_key_t thread_key;
bool has_started = false;
Channel* channel = nullptr;
int socket_to_tool = -1;
std::uint64_t tracing_thread = 0;
std::uint64_t records = 0;
[[gnu::tls_model("initial-exec")]] thread_local std::uint64_t this_thread = 0;
[[gnu::tls_model("initial-exec")]] thread_local bool is_recording = false;

void map_counters(int flags, int file, off_t offset) {
    if (mmap(suri_simd_counters, suri_simd_counter_bytes, PROT_READ | PROT_WRITE, MAP_FIXED | flags, file, offset) ==
        MAP_FAILED) {
        std::perror("suri-simd: the program cannot map its counters");
        _exit(1);
    }
}

/// A child process runs on, unobserved.
void detach() {
    pthread_mutex_init(&mutex, nullptr);
    channel = nullptr;
    syscall(SYS_close, socket_to_tool);
    socket_to_tool = -1;
    map_counters(MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (std::size_t block = 0; block < suri_simd_counter_bytes / sizeof(Counter); ++block)
        suri_simd_counters[block].due = ~std::uint64_t{0};
}

void hand_over(Request request) {
    int const programs_error = errno;
    Answer answer = Answer::stop;
    if (TEMP_FAILURE_RETRY(syscall(SYS_sendto, socket_to_tool, &request, 1L, MSG_NOSIGNAL, nullptr, 0)) != 1 ||
        TEMP_FAILURE_RETRY(syscall(SYS_read, socket_to_tool, &answer, 1L)) != 1) {
        std::fputs("suri-simd: the program has lost its connection to the tool, and stops\n", stderr);
        _exit(1);
    }
    if (answer == Answer::stop)
        tracing_thread = 0;
    errno = programs_error;
}

void end_thread(void* /*unused*/) {
    pthread_mutex_lock(&mutex);
    if (channel != nullptr && tracing_thread == this_thread)
        hand_over(Request::thread_has_stalled);
    pthread_mutex_unlock(&mutex);
}

void attach() {
    char const* const descriptors = std::getenv(channel_variable);
    if (descriptors == nullptr)
        return;
    char* rest = nullptr;
    auto const file = static_cast<int>(std::strtol(descriptors, &rest, 10));
    socket_to_tool = static_cast<int>(std::strtol(rest, nullptr, 10));
    unsetenv(channel_variable);
    syscall(SYS_pwrite64, file, suri_simd_counters, suri_simd_counter_bytes,
            channel_bytes); // This block has counted.
    map_counters(MAP_SHARED, file, channel_bytes);
    void* const mapped = mmap(nullptr, channel_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    channel = mapped == MAP_FAILED ? nullptr : static_cast<Channel*>(mapped);
    syscall(SYS_close, file);
    syscall(SYS_fcntl, socket_to_tool, F_SETFD, FD_CLOEXEC);
    pthread_key_create(&thread_key, end_thread);
    pthread_atfork(nullptr, nullptr, detach);
}

/// One thread is traced at a time. The others wait for it, unless it is itself waiting.
void take_turn() {
    while (tracing_thread != 0) {
        std::uint64_t const before = records;
        pthread_mutex_unlock(&mutex);
        usleep(5000);
        pthread_mutex_lock(&mutex);
        if (tracing_thread != 0 && records == before)
            hand_over(Request::thread_has_stalled);
    }
    tracing_thread = this_thread;
}

void append(std::uint64_t const* words, std::uint32_t count) {
    // The tool reads these also if the program is killed, so the length grows last.
    std::uint64_t const used = channel->used;
    __builtin_prefetch(channel->trace + used + 128); // The tool's core has read these last.
    for (std::uint32_t word = 0; word < count; ++word)
        static_cast<std::uint64_t volatile*>(channel->trace)[used + word] = words[word];
    __atomic_store_n(&channel->used, used + count, __ATOMIC_RELEASE);
    ++records;
    if (used + count >= chunk_words)
        hand_over(Request::chunk_is_full);
}

/// Returns whether this thread is traced from here on.
bool record(std::uint64_t const* words, std::uint32_t count) {
    if (!has_started)
        attach();
    has_started = true;
    if (channel == nullptr)
        return false;
    if (this_thread == 0) {
        this_thread = ++channel->threads;
        pthread_setspecific(thread_key, channel);
        suri_simd_is_tracing = false;
        if (this_thread > 1 && count > 0) // It only announces itself.
            return false;
    }
    if (!suri_simd_is_tracing)
        take_turn();
    if (tracing_thread == this_thread)
        append(words, count);
    return tracing_thread == this_thread;
}

} // namespace
} // namespace suri_simd

/// A block calls this if its thread is being traced, or if a sample is due.
extern "C" void suri_simd_record(std::uint64_t const* words, std::uint32_t count) {
    using namespace suri_simd;
    if (is_recording) // This is a signal's handler.
        return;
    is_recording = true;
    pthread_mutex_lock(&mutex);
    suri_simd_is_tracing = record(words, count);
    pthread_mutex_unlock(&mutex);
    is_recording = false;
}
