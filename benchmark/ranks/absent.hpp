#pragma once

#include <suri/ranks/ranks.hpp>

#include <cstdlib>

namespace bench {

/// One rank of a job whose others do not exist. It counts what it would send, and receives nothing.
class AbsentRanks final : public suri::detail::Transport {
public:
    /// The rank is in the middle of a block of these parts.
    explicit AbsentRanks(suri::Vec<3> const& parts) {
        count = static_cast<int>(product(parts));
        rank = static_cast<int>(parts[0] / 2 + parts[0] * (parts[1] / 2 + parts[1] * (parts[2] / 2)));
    }

    void send(void const* /*data*/, suri::Index size, int /*peer*/) override { bytes += size; }
    void receive(void* /*data*/, suri::Index /*size*/, int /*peer*/) override {}
    bool poll() override { return true; }
    void wait() override {}
    void combine(std::uint64_t* /*words*/, suri::Index /*size*/, Merge /*merge*/) override {}
    void broadcast(void* /*data*/, suri::Index /*size*/, int /*from*/) override {}
    bool reaches(std::string_view /*memory*/) const override { return false; }
    [[noreturn]] void stop(std::string const& /*message*/) override { std::abort(); }

    suri::Index bytes = 0;
};

/// A grid with n³ cells for each of these parts. Suri chooses the split.
template <class Acc>
auto grid_among(suri::detail::Shared<AbsentRanks> const& ranks, suri::Vec<3> const& parts, suri::Index n,
                bool periodic) {
    namespace st = suri::stencil;
    auto const axis = [&](int a) { return st::Axis{.cells = n * parts[a], .periodic = periodic}; };
    return st::make_grid<Acc>({.ranks = st::Ranks(ranks)}, axis(0), axis(1), axis(2));
}

} // namespace bench
