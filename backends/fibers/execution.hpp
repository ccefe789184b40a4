#pragma once

#include "operation.hpp"

#include <suri/backends/cpu/kernel_call.hpp>

namespace suri::detail::fibers {

/// While this exists, the operation may touch device memory. It records the operation's footprint where another queue
/// or the host could interfere.
///
/// A copy's footprint is known. A kernel's is found by protecting pages: the first access to a page faults, which gives
/// one address and saves the page. At the end, the saved page shows which bytes have changed. That needs operations to
/// run one at a time.
class Execution {
public:
    /// `transfer` is null for a launch, and `call` for a copy.
    Execution(std::shared_ptr<Operation> operation, cpu::KernelCall const* call, Transfer const* transfer);
    Execution(Execution const&) = delete;
    Execution& operator=(Execution const&) = delete;
    ~Execution();

    /// Returns the execution that the calling thread works for, or null.
    static Execution*& of_this_thread();

    /// Checks the canaries, and the footprint against those of other operations and the host. Throws what it finds.
    void finish();

    /// Lets the operation touch the page at this address. The caller holds the simulator's lock.
    void open_page(std::shared_ptr<Mapping> const& mapping, void const* address);

    /// Leaves an atomic operation's bytes out of the footprint. Atomics of different queues may meet.
    void note_atomic(void const* address, int bytes);

    /// Gives up the footprint, because a kernel with fences may synchronise by itself with another queue, or with the
    /// host.
    void note_fence() { has_fenced_ = true; }

    /// Gives up the footprint, because the kernel waits for something. Other operations may then run beside it.
    void stop_watching();

    /// Looks at the bytes nearest to the buffers that the operation can reach at the moment. That is quick enough to do
    /// after each thread. Returns what `Mapping::find_overrun` does.
    std::string find_near_overrun();

    cpu::Caller caller{-1, -1};

private:
    struct SavedPage {
        std::shared_ptr<Mapping> mapping;
        std::unique_ptr<std::byte[]> before;
        void const* first_address; ///< It is null if the page was opened in advance.
        cpu::Caller first_caller;
    };

    using Footprint = std::map<std::pair<Mapping*, std::size_t>, PageUse>;

    void save_page(std::shared_ptr<Mapping> const& mapping, std::size_t page, void const* address);
    void watch_canaries(Mapping& mapping, std::size_t first_page, std::size_t last_page);
    Footprint footprint_of_kernel();
    Footprint footprint_of_copy();
    void record(Mapping& mapping, std::size_t page, PageUse use);

    std::shared_ptr<Operation> operation_;
    cpu::KernelCall const* call_;
    Transfer const* transfer_;
    Execution* outer_;
    std::vector<std::shared_ptr<Mapping>> held_;
    std::vector<std::pair<Canary, Mapping*>> near_canaries_;
    bool is_watching_;
    bool watches_device_ = false;
    bool has_fenced_ = false;
    bool host_waited_at_start_ = false;
    bool lets_others_run_ = false;
    std::map<std::byte const*, SavedPage> saved_;
    std::map<std::byte const*, int> atomics_;
};

} // namespace suri::detail::fibers
