#pragma once

#include <suri/backends/cpu/kernel_call.hpp>
#include <suri/backends/cpu/sanitizers.hpp>

#include <vector>

namespace suri::detail::cpu {

/// Presents the threads of a launch to TSan as concurrent, and tells it how barriers order them.
///
/// TSan can tell only 256 of its own threads, called contexts here, apart. So the blocks take turns among a few groups
/// of contexts, and in a large block several threads share one context. A race goes unseen if its two blocks share a
/// group, or its two threads a context. The seed changes which do.
class RaceDetector {
public:
    /// The detector does nothing, and has one group with one context, unless TSan is there and the backend checks.
    explicit RaceDetector(KernelCall const& call);
    RaceDetector(RaceDetector const&) = delete;
    RaceDetector& operator=(RaceDetector const&) = delete;
    ~RaceDetector();

    bool is_active() const { return !groups_.empty(); }
    std::size_t groups() const { return is_active() ? groups_.size() : 1; }
    std::size_t contexts() const { return groups() * lanes_; }

    /// These return the numbers of the present block's group, and of the context of one of its threads.
    std::size_t group() const { return group_; }
    std::size_t context_of(int thread) const {
        return is_active() ? group_ * lanes_ + static_cast<std::size_t>(thread) % lanes_ : 0;
    }

    /// Returns TSan's handle of a context, or null if the detector does nothing. The context's accesses start out
    /// hidden.
    void* handle(std::size_t context);

    void start_block(Index block);
    /// Orders all that the threads have done before what the caller does next.
    void finish();

    // The thread's own context must call these.
    void start_thread(int thread);
    void end_thread(int thread);
    void abandon_thread();
    void before_barrier(int thread);
    void after_barrier(int thread);
    void before_warp_barrier(int warp);
    void after_warp_barrier(int warp);
    void suspend(int thread);
    void resume(int thread);

private:
    /// TSan is told of synchronisation by releasing and acquiring the addresses of these members. Successive blocks and
    /// barriers alternate between two addresses. With only one, a thread that runs late would be ordered after the work
    /// that other threads have already done beyond that point.
    struct Group {
        char ends[2];
        char barriers[2];
        char warp_barriers[32];
    };

    struct Context {
        void* handle = nullptr;
        int threads = 0; ///< It counts the threads that have started in it, up to 2.
    };

    void set_name(int thread, std::string_view name);

    KernelCall const& call_;
    std::size_t lanes_ = 1;
    std::vector<Group> groups_;
    std::vector<Context> contexts_;
    std::vector<std::uint8_t> barriers_passed_;
    std::size_t blocks_ = 0;
    std::size_t group_ = 0;
    std::size_t round_ = 0;
    Index block_ = 0;
    char start_ = 0;
};

} // namespace suri::detail::cpu
