// A GPU works on mirrors of the Fortran's memory. A mirror is right everywhere but in the sections that the host has
// written since the last launch. The host's memory is right wherever it has asked for the values since then.
#include "engine.hpp"

#include <suri/grid/host_copies.hpp>

#include <algorithm>
#include <map>

namespace suri::detail::port {
namespace {

/// Calls `visit(first, last)` for each run of adjacent bytes.
void for_runs(Section const& section, auto const& visit) {
    auto runs = section.as_runs();
    Index const length = std::exchange(runs.extents[0], 1);
    for_elements(runs, [&](Indices const& /*at*/, Index first) { visit(first, first + length); });
}

struct Mirror {
    Section whole() const { return Section::of_bytes(first, last); }

    Index first = 0;
    Index last = 0;
    int rank = 0;
    char const* name = "";                ///< The first stage that uses the array calls it so.
    std::unique_ptr<Allocation> memory{}; ///< This is null until a stage needs it.
    bool is_newer = false;                ///< A stage has written since the host last got all values.
    std::vector<Section> host_wrote{};
    std::vector<Section> fetched{};
};

class GpuEngine final : public Engine {
public:
    explicit GpuEngine(BackendCode const& backend)
        : grid_(*backend.grid), queue_(*grid_.queue),
          totals_(queue_.heap(), max_totals * sizeof(Superaccumulator), {"a translated stage's reductions"}, {}) {}

    bool is_blocked(Call const& call) const override {
        return std::ranges::any_of(call.accesses, [&](Access const& access) {
            return std::ranges::any_of(in_flight_,
                                       [&](auto const& entry) { return overlap(entry.second, access.touched); });
        });
    }

    void run(Call call, Superaccumulator* totals) override {
        // A new mirror may replace others, so all must exist before any address is taken.
        for (auto const& access : call.accesses)
            if (!access.is_scratch)
                mirror_for(access);
        for (auto const& access : call.accesses) {
            if (access.is_scratch)
                continue;
            auto& mirror = mirror_for(access);
            update(mirror, access.name);
            call.view_of(access).origin = on_device(mirror, access.origin);
            if (access.writes) {
                mirror.is_newer = true;
                mirror.fetched.clear();
            }
        }
        auto const count = std::ssize(call.totals);
        auto* const device_totals = static_cast<Superaccumulator*>(totals_.data());
        if (count > 0)
            queue_.zero({static_cast<std::uint64_t*>(totals_.data()), count * Superaccumulator::size});
        call.code->launch(call, grid_, device_totals);
        if (totals == nullptr)
            return;
        std::vector<Superaccumulator> added(call.totals.size());
        copy_now(grid_, added.data(), device_totals, count * Index{sizeof(Superaccumulator)});
        for (auto& total : added) {
            total.normalise();
            for (int word = 0; word < Superaccumulator::size; ++word)
                totals->merge(word, total.words[word]);
            ++totals;
        }
    }

    void wait() override { queue_.wait(); }

    void touch(Section const& section, Touch how) override {
        for (auto at = first_mirror(section); at != mirrors_.end() && at->first < section.last(); ++at) {
            auto& mirror = at->second;
            auto const part = within(mirror, section);
            if (how != Touch::wrote)
                fetch(mirror, part);
            if (how == Touch::reads || holds(mirror, mirror.host_wrote, part))
                continue;
            mirror.host_wrote.push_back(part);
            if (mirror.host_wrote.size() > max_sections) {
                fetch(mirror, mirror.whole());
                mirror.host_wrote = {mirror.whole()};
            }
        }
    }

    void fresh(FortranArray const& array) override {
        if (array.section.empty())
            return;
        release(array.section, false);
        add_mirror(array.section.first(), array.section.last(), array.rank);
    }

    void release(Section const& section, bool keeps_values) override {
        for (auto at = first_mirror(section); at != mirrors_.end() && at->first < section.last();) {
            auto& mirror = at->second;
            if (keeps_values || mirror.first < section.first() || mirror.last > section.last())
                fetch(mirror, mirror.whole());
            queue_.wait();
            at = mirrors_.erase(at);
        }
        if (!keeps_values)
            std::erase_if(in_flight_, [&](auto const& entry) { return overlap(entry.second, section); });
    }

    void receiving(Section const& section, Index request) override {
        received(request); // MPI uses a handle again only when its request is complete.
        in_flight_.emplace(request, section);
    }

    void received(Index request) override {
        if (auto const entry = in_flight_.extract(request))
            touch(entry.mapped(), Touch::wrote);
    }

private:
    /// Beyond this many small transfers between two launches, one transfer of the whole array is cheaper.
    static constexpr std::size_t max_sections = 512;

    using Mirrors = std::map<Index, Mirror>;

    Mirrors::iterator first_mirror(Section const& section) {
        if (section.empty())
            return mirrors_.end();
        auto at = mirrors_.upper_bound(section.first());
        return at != mirrors_.begin() && std::prev(at)->second.last > section.first() ? std::prev(at) : at;
    }

    static Section within(Mirror const& mirror, Section const& section) {
        if (section.first() >= mirror.first && section.last() <= mirror.last && section.is_one_to_one())
            return section;
        return Section::of_bytes(greater(section.first(), mirror.first), lesser(section.last(), mirror.last));
    }

    static bool holds(Mirror const& mirror, std::vector<Section> const& sections, Section const& section) {
        auto const runs = section.as_runs();
        return std::ranges::any_of(sections, [&](Section const& other) {
            return other.as_runs() == runs || other.as_runs() == mirror.whole();
        });
    }

    static std::byte* on_device(Mirror const& mirror, Index address) {
        return pointer_to(address_of(mirror.memory->data()) + address - mirror.first);
    }

    Mirror& add_mirror(Index first, Index last, int rank) {
        return mirrors_[first] = Mirror{.first = first, .last = last, .rank = rank};
    }

    Mirror& mirror_for(Access const& access) {
        auto const& array = access.array;
        Index first = array.is_assumed_size ? array.section.address : array.section.first();
        Index last = array.is_assumed_size || array.may_be_shorter ? greater(access.touched.last(), first + 1)
                                                                   : array.section.last();
        auto const wanted = Section::of_bytes(first, last);
        for (auto at = first_mirror(wanted); at != mirrors_.end() && at->first < last; ++at) {
            if (at->first <= wanted.first() && at->second.last >= wanted.last())
                return at->second;
            first = lesser(first, at->first);
            last = greater(last, at->second.last);
        }
        release(wanted, true);
        auto& mirror = add_mirror(first, last, array.rank);
        mirror.host_wrote = {mirror.whole()};
        return mirror;
    }

    void update(Mirror& mirror, char const* name) {
        if (!mirror.memory) {
            mirror.name = name;
            Index const words = ceil_div(mirror.last - mirror.first, 8);
            mirror.memory =
                std::make_unique<Allocation>(queue_.heap(), 8 * words, Pieces{"the device's copy of ", name},
                                             AllocOptions{.label = name, .pooled = true});
            // Many codes read elements that they never set, and count on new memory being zero.
            if (!holds(mirror, mirror.host_wrote, mirror.whole()))
                queue_.zero({static_cast<std::uint64_t*>(mirror.memory->data()), words});
        }
        for (auto const& section : mirror.host_wrote)
            transfer(mirror, section, section.first(), true);
        if (!mirror.host_wrote.empty())
            queue_.wait(); // The Fortran may change the array as soon as the call has returned.
        mirror.host_wrote.clear();
    }

    void fetch(Mirror& mirror, Section const& asked) {
        if (!mirror.is_newer || holds(mirror, mirror.fetched, asked))
            return;
        auto const section = mirror.fetched.size() < max_sections ? asked : mirror.whole();
        std::map<Index, Index> kept;
        auto const keep = [&](Section const& other) {
            if (other.first() < section.last() && section.first() < other.last())
                for_runs(within(mirror, other),
                         [&](Index first, Index last) { kept[first] = greater(kept[first], last); });
        };
        std::ranges::for_each(mirror.host_wrote, keep);
        for (auto const& entry : in_flight_)
            keep(entry.second);
        if (kept.empty()) {
            transfer(mirror, section, section.first(), false);
            queue_.wait();
        } else {
            fetch_around(mirror, section, kept);
        }
        mirror.fetched.push_back(section);
        mirror.is_newer = section.as_runs() != mirror.whole();
    }

    /// Fetches the section, apart from the runs in `kept`, where the host's values are newer.
    void fetch_around(Mirror const& mirror, Section const& section, std::map<Index, Index> const& kept) {
        auto const staging =
            std::make_unique_for_overwrite<std::byte[]>(static_cast<std::size_t>(section.last() - section.first()));
        transfer(mirror, section, address_of(staging.get()), false);
        queue_.wait();
        auto next = kept.begin();
        Index kept_until = 0;
        for_runs(section, [&](Index first, Index last) {
            while (first < last) {
                for (; next != kept.end() && next->first <= greater(first, kept_until); ++next)
                    kept_until = greater(kept_until, next->second);
                first = greater(first, kept_until);
                Index const end = next == kept.end() ? last : lesser(last, next->first);
                if (first < end)
                    std::memcpy(pointer_to(first), staging.get() + (first - section.first()),
                                static_cast<std::size_t>(end - first));
                first = end;
            }
        });
    }

    /// On the host's side, the section's first byte lies at `host`.
    void transfer(Mirror const& mirror, Section const& section, Index host, bool to_device) {
        auto blocks = section.as_runs();
        auto const extents = with_rank<4>(blocks.extents);
        auto const pitches = with_rank<4>(blocks.pitches);
        Index const bytes = product(blocks.extents);
        for (int axis = 0; axis < 4; ++axis)
            blocks.extents[axis] = 1;
        for_elements(blocks, [&](Indices const& /*at*/, Index address) {
            auto* const here = pointer_to(host + address - blocks.address);
            auto* const there = on_device(mirror, address);
            queue_.copy({to_device ? there : here, to_device ? here : there, extents, pitches, pitches});
        });
        ++statistics.transfers;
        statistics.transferred_bytes += bytes;
        if (mirror.rank > 1 && 2 * bytes >= mirror.last - mirror.first)
            ++statistics.whole_arrays[mirror.name];
    }

    GridState const& grid_;
    AnyQueue const& queue_;
    Allocation totals_;
    Mirrors mirrors_;
    std::map<Index, Section> in_flight_;
};

} // namespace

std::unique_ptr<Engine> make_gpu_engine(BackendCode const& backend) {
    return std::make_unique<GpuEngine>(backend);
}

} // namespace suri::detail::port
