// faults CASE: a program that goes wrong on some ranks, or that handles MPI itself. faults.sh runs it.
#include <suri/mpi.hpp>
#include <suri/stencil.hpp>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <thread>

namespace st = suri::stencil;

namespace {

struct Shift {
    SURI_FN constexpr void operator()(auto T) const { next(T) = T(1); }
};

/// More than 2^31 bytes leave the root, and come back.
int large() {
    constexpr suri::Index n = (suri::Index{1} << 31) + 1001;
    auto const mask = st::make_field<std::uint8_t>(st::make_grid<suri::AccDefault>(st::Axis{.cells = n}), "mask");
    {
        std::vector<std::uint8_t> values(st::is_root() ? n : 0, 1);
        if (st::is_root())
            values.back() = 7;
        st::scatter(mask, values);
    }
    bool const arrived = st::max(within(mask, {n - 1, n})) == 7;
    auto const back = st::gather(mask);
    return arrived && std::accumulate(back.begin(), back.end(), suri::Index{0}) == (st::is_root() ? n + 6 : 0) ? 0 : 1;
}

/// Rank 1 sends so many bytes where rank 0 expects 16.
int missend(suri::Index bytes) {
    auto& ranks = *suri::detail::state_of(st::all_ranks());
    char data[32]{};
    if (ranks.rank == 0)
        ranks.receive(data, 16, 1);
    if (ranks.rank == 1)
        ranks.send(data, bytes, 0);
    ranks.wait();
    return static_cast<int>(st::sum_over_ranks(0));
}

/// Two threads make equal grids: the older one first on even ranks, and the other first on odd ones. Then they use
/// them.
int make_crosswise(suri::Index steps) {
    auto const make = [=](bool is_late) {
        std::this_thread::sleep_for(std::chrono::milliseconds(is_late ? 500 : 0));
        auto const grid = st::make_grid<suri::AccDefault>(st::Axis{.cells = 12, .periodic = true});
        std::this_thread::sleep_for(std::chrono::milliseconds(is_late ? 0 : 600));
        st::run(st::make_step(st::stage(Shift{}, st::make_field<double>(grid, "T"))), steps, {.fused_steps = 1});
    };
    bool const is_odd = st::rank_number() % 2 != 0;
    std::thread older(make, is_odd);
    std::thread younger(make, !is_odd);
    older.join();
    younger.join();
    return 0;
}

/// Each rank writes a point of a profile: its own, or as the root, all. If it `cuts`, all ranks lie under each point.
int write_profile(bool root_alone, bool cuts) {
    st::Axis const axis{.cells = 4};
    auto const grid = st::make_grid<suri::AccDefault>({.x = cuts ? 1 : 4}, axis, axis);
    auto const T = st::make_field<double>(grid, "T");
    auto const P = st::make_field<double>(grid, "P", st::along_x);
    auto const write = [&](auto const& /*queue*/, auto profile, auto /*whole*/) {
        for (int i = 0; i < 4; ++i)
            if (root_alone ? st::is_root() : cuts || i == st::rank_number())
                profile(i, 0) = 1;
    };
    st::run(st::make_step(st::opaque("write", write, st::uses(P, st::write), st::uses(T, st::read))), 2);
    if (!root_alone && !cuts)
        st::run(st::make_step(st::opaque("look", [](auto const&...) {}, st::uses(P, st::read))), 2);
    return 0;
}

int simulate(std::string const& fault, st::Ranks const& ranks) {
    int const rank = st::rank_number(ranks);
    auto const T = st::make_field<double>(
        st::make_grid<suri::AccDefault>({.ranks = ranks}, st::Axis{.cells = 12, .periodic = true}), "T");
    st::assign(T, 1);
    if (fault == "all_throw" || (fault == "two_throw" && rank >= 2))
        within(T, {0, 13});
    if (fault == "one_returns" && rank == 1)
        return 0;
    auto const interrupt = [&](auto const&...) {
        if (fault == "stage_throws" && rank == 2)
            throw std::runtime_error("no more particles");
        if (fault == "stage_exits" && rank == 2)
            std::exit(0);
    };
    auto const step = st::make_step(st::opaque("interrupt", interrupt, st::uses(T, st::write)), st::stage(Shift{}, T));
    st::run(step, fault == "disagree" && rank == 3 ? 4 : 5);
    double const total = st::sum(T);
    if (rank == 0)
        std::printf("sum %g with %d threads\n", total,
                    static_cast<int>(properties(suri::Device<suri::AccDefault>()).processors));
    return 0;
}

} // namespace

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): that is what is tested
    std::string const fault = argc > 1 ? argv[1] : "";
    if (fault == "large")
        return large();
    if (fault == "short" || fault == "long")
        return missend(fault == "short" ? 8 : 32);
    if (fault == "crosswise" || fault == "in_turn")
        return make_crosswise(fault == "in_turn" ? 0 : 100'000'000);
    if (fault.starts_with("profile"))
        return write_profile(fault == "profile_by_root", fault == "profile_cut");
    if (fault == "returns_early" && st::rank_number() == 1)
        return 0;
    if (fault == "returns_early")
        return simulate(fault, st::ranks_of(MPI_COMM_WORLD));
    if (fault != "own_mpi")
        return simulate(fault, st::all_ranks());

    // The last rank never uses Suri, and the others' ranks outlive MPI.
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0 && st::rank_count() != 4) // which waits for no other
        return 1;
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 3, 0, &part);
    auto const ranks = rank < 3 ? st::ranks_of(part) : st::this_rank();
    MPI_Comm_free(&part);
    if (rank < 3)
        simulate(fault, ranks);
    return MPI_Finalize();
}
