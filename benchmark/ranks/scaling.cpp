// Two ranks of one thread: against one rank of two threads, and against themselves on a slow network.
#include "../../example/equations/mhd.hpp"
#include "../compare.hpp"
#include "../solver.hpp"

#include <suri/mpi.hpp>

#include <deque>

#include <omp.h>
#include <pthread.h>

namespace {

namespace st = suri::stencil;
using Acc = suri::AccOpenMp;
using suri::Index;
using suri::detail::Shared;

/// A rank that waits here sleeps, where in MPI it would keep its core.
class SleepingBarrier {
public:
    SleepingBarrier() {
        MPI_Win_allocate_shared(sizeof *barrier_, 1, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&barrier_),
                                &window_);
        MPI_Aint size = 0;
        int unit = 0;
        MPI_Win_shared_query(window_, 0, &size, &unit, static_cast<void*>(&barrier_));
        pthread_barrierattr_t shared;
        pthread_barrierattr_init(&shared);
        pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
        if (st::is_root())
            pthread_barrier_init(barrier_, &shared, static_cast<unsigned>(st::rank_count()));
        MPI_Barrier(MPI_COMM_WORLD);
    }

    SleepingBarrier(SleepingBarrier const&) = delete;
    SleepingBarrier& operator=(SleepingBarrier const&) = delete;
    ~SleepingBarrier() { MPI_Win_free(&window_); }

    void wait() const { pthread_barrier_wait(barrier_); }

private:
    MPI_Win window_ = MPI_WIN_NULL;
    pthread_barrier_t* barrier_ = nullptr;
};

/// Holds each message back for a time. It then leaves at the next poll or wait, as if nothing moved in the background.
class Delayed final : public suri::detail::Transport {
public:
    Delayed() {
        rank = real_->rank;
        count = real_->count;
        on_node = real_->on_node;
    }

    void send(void const* data, Index bytes, int peer) override {
        held_.push_back({MPI_Wtime() + delay, data, bytes, peer});
    }
    void receive(void* data, Index bytes, int peer) override { real_->receive(data, bytes, peer); }

    bool poll() override {
        for (; !held_.empty() && held_.front().due <= MPI_Wtime(); held_.pop_front())
            real_->send(held_.front().data, held_.front().bytes, held_.front().peer);
        return real_->poll() && held_.empty();
    }

    void wait() override {
        while (!held_.empty())
            poll();
        real_->wait();
    }

    void combine(std::uint64_t* words, Index size, Merge merge) override { real_->combine(words, size, merge); }
    void broadcast(void* data, Index bytes, int from) override { real_->broadcast(data, bytes, from); }
    bool reaches(std::string_view memory) const override { return real_->reaches(memory); }

    [[noreturn]] void stop(std::string const& message) override {
        real_->stop(message);
        std::terminate();
    }

    double delay = 0;

private:
    struct Held {
        double due;
        void const* data;
        Index bytes;
        int peer;
    };

    Shared<Transport> real_ = suri::detail::state_of(st::all_ranks());
    std::deque<Held> held_;
};

auto cube(st::Ranks const& ranks, Index n, bool periodic) {
    st::Axis const axis{.cells = n, .length = static_cast<double>(n), .periodic = periodic};
    return st::make_grid<Acc>({.ranks = ranks}, axis, axis, axis);
}

auto diffusion_on(st::Ranks const& ranks, Index n) {
    auto const T = st::make_field<double>(cube(ranks, n, false), "T", st::neumann(0.0));
    st::assign(T, [](double x, double y, double z) { return plain::ripple(x, y, z); });
    return std::pair(T, st::make_step(st::stage(bench::Diffuse{}, T, 1.0, bench::rate)));
}

auto mhd_on(st::Ranks const& ranks, Index n) {
    auto const f = mhd::make_state(cube(ranks, n, true));
    st::assign(f.lnrho, [](double x, double y, double z) { return 0.05 * plain::ripple(x, y, z); });
    st::assign(f.A.x, [](double x, double y, double z) { return 0.05 * plain::ripple(z, x, y); });
    return std::pair(f.lnrho, mhd::make_step(f, {.nu = 0.1, .eta = 0.2, .chi = 0.15, .B0 = {0.1, 0.2, 0.3}}, 0.05));
}

void against_threads(benchmark::State& state, auto const& make, Index n, int steps) {
    SleepingBarrier const barrier;
    omp_set_num_threads(1);
    auto const split = make(st::all_ranks(), n);
    omp_set_num_threads(2);
    auto const whole = make(st::this_rank(), st::is_root() ? n : 4);
    auto const on_ranks = [&] {
        omp_set_num_threads(1);
        st::run(split.second, steps, bench::step_by_step);
        barrier.wait();
    };
    auto const on_threads = [&] {
        omp_set_num_threads(2);
        if (st::is_root())
            st::run(whole.second, steps, bench::step_by_step);
        barrier.wait();
    };
    bench::compare(state, bench::at_least(0.95), on_ranks, on_threads);
    bench::require(state, st::gather(split.first) == st::gather(whole.first) || !st::is_root(), "the results differ");
}

void ranks_diffusion_512(benchmark::State& state) {
    against_threads(state, diffusion_on, 512, 4);
}

void ranks_mhd_128(benchmark::State& state) {
    against_threads(state, mhd_on, 128, 3);
}

/// Each message takes half as long as a step does without a delay.
void against_no_delay(benchmark::State& state, bool hide, bench::Target target) {
    constexpr int steps = 10;
    omp_set_num_threads(1);
    Shared<Delayed> const network(std::in_place);
    auto const step = diffusion_on(st::Ranks(network), 320).second;
    auto const run = [&](double delay) {
        network->delay = delay;
        st::run(step, steps, {.fused_steps = 1, .hide_exchanges = hide});
    };
    std::vector<double> times(5);
    for (auto& time : times)
        time = bench::seconds([&] { run(0); });
    double const delay = st::from_root(bench::median(times) / steps / 2);
    bench::compare(state, target, [&] { run(hide ? delay : 0); }, [&] { run(hide ? 0 : delay); });
}

void delay_hidden(benchmark::State& state) {
    against_no_delay(state, true, bench::at_least(0.95));
}

/// The other way round: without hiding, a step with no delay should be 1.5 times as fast.
void delay_exposed(benchmark::State& state) {
    against_no_delay(state, false, bench::at_least(1.3));
}

SURI_COMPARISON(ranks_diffusion_512, 20);
SURI_COMPARISON(ranks_mhd_128, 20);
SURI_COMPARISON(delay_hidden, 30);
SURI_COMPARISON(delay_exposed, 10);

} // namespace
