// A selection keeps the order of its elements. It takes three launches: the first counts the chosen elements in each
// part of the array, the second scans those counts, and the third moves the elements.
#pragma once

#include <suri/algorithm/scan.hpp>
#include <suri/algorithm/sort.hpp>

namespace suri {
namespace detail {

/// A backend specialises this with its vendor's `copy_if`, which reads the input only once. If its `run` is given no
/// scratch memory, it only reports how many bytes it needs.
template <class Acc>
struct VendorSelect {
    static constexpr bool exists = false;
};

// A choice says whether `in[i]` is chosen.
template <class Test>
struct Passes {
    SURI_FN bool operator()(auto const& in, Index i) const { return (*this)(in[i]); }
    SURI_FN bool operator()(auto const& element) const { return static_cast<bool>(test(element)); }

    Test test;
};

template <class Same>
struct StartsRun {
    SURI_FN bool operator()(auto const& in, Index i) const {
        return i == 0 || !same(std::as_const(in[i - 1]), std::as_const(in[i]));
    }

    Same same;
};

enum class SelectMode : std::uint8_t { count, elements, both_sides, positions };

/// `ends[part]` counts the chosen elements up to the end of a part. In the mode `count`, a block writes its own count
/// there.
template <SelectMode Mode>
struct SelectParts {
    static constexpr int gpu_threads = 256;
    static constexpr LaunchBounds launch_bounds{.max_threads = gpu_threads};

    template <Accelerator A, class Out, class In, class Ends, class Choice>
    SURI_FN void operator()(A const& acc, Out out, In in, Ends ends, Index part_size, Choice const& choice) const {
        Index const part = index<Grid, Blocks>(acc);
        Index const first = part * part_size;
        Index const last = lesser(first + part_size, in.size());
        Index chosen = Mode == SelectMode::count || part == 0 ? 0 : ends[part - 1];
        auto const move = [&]([[maybe_unused]] Index i, bool is_chosen, [[maybe_unused]] Index before)
                              SURI_ALWAYS_INLINE {
                                  if constexpr (Mode == SelectMode::both_sides)
                                      out[is_chosen ? before : ends[ends.size() - 1] + i - before] = in[i];
                                  if constexpr (Mode == SelectMode::elements)
                                      if (is_chosen)
                                          out[before] = static_cast<typename Out::Element>(in[i]);
                                  if constexpr (Mode == SelectMode::positions)
                                      if (is_chosen)
                                          out[before] = i;
                              };
        if constexpr (A::shape == Shape::cpu || Mode == SelectMode::count) {
            for (Index i = first + thread_number(acc); i < last; i += A::shape == Shape::cpu ? 1 : gpu_threads) {
                bool const is_chosen = choice(in, i);
                move(i, is_chosen, chosen);
                chosen += is_chosen ? 1 : 0;
            }
        } else {
            auto& in_warp = shared<int[gpu_threads / 32], struct ChosenInWarp>(acc);
            int const own_warp = thread_number(acc) / warp_size(acc);
            for (Index tile = first; tile < last; tile += gpu_threads) {
                Index const i = tile + thread_number(acc);
                bool const is_chosen = i < last && choice(in, i);
                LaneMask const votes = warp_ballot(acc, is_chosen);
                if (lane(acc) == 0)
                    in_warp[own_warp] = popcount(votes);
                sync_block(acc);
                Index before = chosen + popcount(votes & ((LaneMask{1} << lane(acc)) - 1));
                for (int warp = 0; warp * warp_size(acc) < gpu_threads; ++warp) {
                    before += warp < own_warp ? in_warp[warp] : 0;
                    chosen += in_warp[warp];
                }
                if (i < last)
                    move(i, is_chosen, before);
                sync_block(acc);
            }
        }
        if constexpr (Mode == SelectMode::count) {
            if constexpr (A::shape == Shape::gpu)
                chosen = block_reduce(acc, chosen);
            if (thread_number(acc) == 0)
                ends[part] = chosen;
        }
    }
};

/// Waits for the queue, and returns the last element of a buffer.
template <class Acc>
Index read_last(Queue<Acc> const& queue, Buffer<Index, 1, Acc> const& buffer) {
    Index last = 0;
    copy(queue, View<Index>(&last, 1), subview(buffer, Box<1>{buffer.size() - 1, buffer.size()}));
    wait(queue);
    return last;
}

/// Counts the chosen elements of a buffer or view, and can then move them.
template <class Acc, class In, class Choice>
class Selection {
public:
    /// Waits for the queue.
    Selection(char const* call, Queue<Acc> const& queue, In const& in, Choice const& choice)
        : queue_(queue), in_(in), choice_(choice) {
        check_extents(call, in.extents());
        if (in.size() == 0)
            return;
        part_size_ = round_up(ceil_div(in.size(), 2048), Acc::shape == Shape::gpu ? 2048 : 32768);
        ends_ = scratch<Index>(queue, ceil_div(in.size(), part_size_));
        move<SelectMode::count>(ends_);
        inclusive_scan(queue, ends_, ends_);
        count = read_last(queue, ends_);
    }

    template <SelectMode Mode, class Out>
    void move(Out const& out) const {
        launch(queue_, make_block_div(queue_.device(), ends_.size(), SelectParts<Mode>::gpu_threads),
               SelectParts<Mode>{}, out, in_, ends_, part_size_, choice_);
    }

    Index count = 0;

private:
    Queue<Acc> queue_;
    In in_;
    Choice choice_;
    Index part_size_ = 0;
    Buffer<Index, 1, Acc> ends_;
};

/// Moves the first `count` elements of the result through scratch memory, so that `out` may be the selection's input.
template <SelectMode Mode, class Acc, class Out, class In, class Choice>
void move_in_place(Queue<Acc> const& queue, Out const& out, Selection<Acc, In, Choice> const& selection, Index count) {
    auto const moved = scratch<typename Out::Element>(queue, count);
    selection.template move<Mode>(moved);
    copy(queue, head(out, count), moved);
}

template <class Acc, class Out, class In, class Test>
Index copy_chosen(Queue<Acc> const& queue, Out const& out, In const& in, Test const& test) {
    bool const in_place = static_cast<void const*>(out.data()) == static_cast<void const*>(in.data());
    if constexpr (VendorSelect<Acc>::exists && std::default_initializable<typename Out::Element> &&
                  std::same_as<typename Out::Element const, typename In::Element const>) {
        if (!in_place && in.size() > 0 && in.size() <= lesser(out.size(), Index{INT32_MAX})) {
            launch(queue, 1, UseArrays{}, out, in);
            auto const count = scratch<Index>(queue, 1);
            auto* const to = view_for_kernels<Acc>(out).data();
            auto const* const from = view_for_kernels<Acc>(in).data();
            std::size_t bytes = 0;
            VendorSelect<Acc>::run(queue, to, from, in.size(), Passes<Test>{test}, count.data(), nullptr, bytes);
            auto const workspace = scratch<std::byte>(queue, static_cast<Index>(bytes) + 1);
            VendorSelect<Acc>::run(queue, to, from, in.size(), Passes<Test>{test}, count.data(), workspace.data(),
                                   bytes);
            return read_last(queue, count);
        }
    }
    Selection const selection("copy_if", queue, in, Passes<Test>{test});
    check_room("copy_if", "the output", out.size(), selection.count);
    if (in_place)
        move_in_place<SelectMode::elements>(queue, out, selection, selection.count);
    else
        selection.template move<SelectMode::elements>(out);
    wait(queue);
    return selection.count;
}

} // namespace detail

/// Copies the elements that pass the test to the start of `out`, which may be `in`. Waits for the queue, and returns
/// their number. Throws, and writes nothing, if `out` is too short for them.
template <Backend Acc, ArrayOn<Acc> Out, ArrayOn<Acc> In, std::predicate<detail::ElementOf<In> const&> Test>
    requires detail::Writable<Out> && detail::Flat<Out> && detail::Flat<In>
Index copy_if(Queue<Acc> const& queue, Out&& out, In&& in, Test const& test) {
    return detail::copy_chosen(queue, detail::operand(out), detail::operand(in), test);
}

/// Moves the elements that pass the test in front of the others, and keeps the order within both groups. Waits for the
/// queue, and returns how many have passed.
template <Backend Acc, ArrayOn<Acc> A, std::predicate<detail::ElementOf<A> const&> Test>
    requires detail::Writable<A> && detail::Flat<A>
Index partition(Queue<Acc> const& queue, A&& array, Test const& test) {
    auto const all = detail::operand(array);
    detail::Selection const selection("partition", queue, all, detail::Passes<Test>{test});
    detail::move_in_place<detail::SelectMode::both_sides>(queue, all, selection, all.size());
    wait(queue);
    return selection.count;
}

/// Moves the first element of each run of equal neighbours to the start of the array. Waits for the queue, and returns
/// the number of runs.
template <Backend Acc, ArrayOn<Acc> A, detail::Compares<A> Same = Equal>
    requires detail::Writable<A> && detail::Flat<A>
Index unique(Queue<Acc> const& queue, A&& array, Same const& same = {}) {
    auto const all = detail::operand(array);
    detail::Selection const selection("unique", queue, all, detail::StartsRun<Same>{same});
    detail::move_in_place<detail::SelectMode::elements>(queue, all, selection, selection.count);
    wait(queue);
    return selection.count;
}

} // namespace suri
