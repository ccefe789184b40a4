// These tests run on eight ranks, which they cut into groups of every size.
#pragma once

#include <support/accelerators.hpp>
#include <support/model.hpp>

#include <suri/mpi.hpp>

#include <boost/mp11/list.hpp>

#include <algorithm>

namespace test {

using Values = std::vector<double>;

using BothShapes = boost::mp11::mp_list<suri::AccDefault, suri::AccFibers>;

/// The first `size` ranks get one group, and the others another.
inline st::Ranks group_of(int size) {
    int const side = st::rank_number() < size ? 0 : 1;
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, side, 0, &part);
    auto const ranks = st::ranks_of(part);
    MPI_Comm_free(&part);
    return ranks;
}

/// Any split of the ranks over `rank` axes.
inline st::Split random_split(st::Ranks const& ranks, int rank, std::mt19937& random) {
    int parts[] = {1, 1, 1};
    int left = st::rank_count(ranks);
    for (int factor = 2; left > 1; ++factor)
        for (; left % factor == 0; left /= factor)
            parts[random() % static_cast<unsigned>(rank)] *= factor;
    return {parts[0], parts[1], parts[2], ranks};
}

/// What `gather` should give on this rank.
template <class T>
std::vector<T> on_root(st::Ranks const& ranks, std::vector<T> const& values) {
    return st::is_root(ranks) ? values : std::vector<T>{};
}

template <int N, class Acc>
auto grid_of(st::Split const& split, std::vector<st::Axis> const& axes) {
    return [&]<std::size_t... A>(std::index_sequence<A...>) {
        return st::make_grid<Acc>(split, axes[A]...);
    }(std::make_index_sequence<std::size_t{N}>{});
}

/// Passes all on to another transport. It counts the messages, and spoils what is received until that has been waited
/// for.
class Spy final : public suri::detail::Transport {
public:
    Spy(st::Ranks const& ranks, bool reaches_devices)
        : real_(suri::detail::state_of(ranks)), reaches_(reaches_devices) {
        rank = real_->rank;
        count = real_->count;
    }

    void send(void const* data, Index size, int peer) override {
        ++messages;
        bytes += size;
        real_->send(data, size, peer);
    }

    void receive(void* data, Index size, int peer) override {
        auto& values = arrivals_.emplace_back(data, static_cast<std::size_t>(size)).second;
        std::fill_n(static_cast<std::byte*>(data), size, std::byte{0xff});
        real_->receive(values.data(), size, peer);
    }

    bool poll() override { return ++polls > patience; }

    void wait() override {
        real_->wait();
        for (auto const& [to, values] : std::exchange(arrivals_, {}))
            std::ranges::copy(values, static_cast<std::byte*>(to));
    }

    void combine(std::uint64_t* words, Index size, Merge merge) override {
        ++combinations;
        real_->combine(words, size, merge);
    }

    void broadcast(void* data, Index size, int from) override { real_->broadcast(data, size, from); }
    bool reaches(std::string_view /*memory*/) const override { return reaches_; }

    [[noreturn]] void stop(std::string const& message) override {
        real_->stop(message);
        std::terminate();
    }

    int messages = 0;
    int polls = 0;
    int combinations = 0;
    int patience = 1000; ///< the polls after which it claims that all has come
    Index bytes = 0;

private:
    suri::detail::Shared<Transport> real_;
    bool reaches_;
    std::vector<std::pair<void*, std::vector<std::byte>>> arrivals_;
};

} // namespace test
