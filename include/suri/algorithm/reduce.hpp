// The order of a reduction depends only on the extents and the backend's shape, so any number of threads gives the same
// bits.
#pragma once

#include <suri/algorithm/collectives.hpp>
#include <suri/algorithm/operand.hpp>

namespace suri {
namespace detail {

struct Identity {
    template <class T>
    SURI_FN T operator()(T const& value) const {
        return value;
    }
};

/// This holds if `Init` can represent values that `Element` cannot: either it is larger, or it is a floating-point type
/// and every element fits exactly in a double. An integer never counts as wider than a floating-point type.
template <class Init, class Element>
concept WiderThan =
    Bitwise<Init> && std::convertible_to<Element, Init> && (!Integer<Init> || std::integral<Element>) &&
    (sizeof(Init) > sizeof(Element) || (std::floating_point<Init> && std::integral<Element> && sizeof(Element) < 8));

/// Gives the type of the total, which must hold the values of both `Init` and `Element`.
template <class Init, class Element>
struct TotalOf : std::type_identity<Init> {};

template <std::unsigned_integral Init, std::signed_integral Element>
struct TotalOf<Init, Element> : std::make_signed<Init> {};

template <std::integral Element>
    requires(sizeof(Element) > 2)
struct TotalOf<float, Element> : std::type_identity<double> {};

/// Each block reduces a part of the elements, which is never empty, so the operation needs no neutral value.
template <class T>
struct ReduceParts {
    static constexpr int gpu_threads = 256;
    static constexpr LaunchBounds launch_bounds{.max_threads = gpu_threads};

    /// Returns the number of parts. On a CPU, each is long enough for the prefetchers. On a GPU, there are enough to
    /// fill the device once or twice.
    static Index parts(Shape shape, Index count) {
        return shape == Shape::gpu ? lesser(ceil_div(count, 4 * gpu_threads), 2048)
                                   : lesser(ceil_div(count, 16384), 512);
    }

    template <Accelerator A, class Totals, int N, class Op, class Function, class... In>
    SURI_FN void operator()(A const& acc, Totals totals, Vec<N> extents, Op const& op, Function const& function,
                            In... in) const {
        auto const value = [&](Vec<N> const& at)
                               SURI_ALWAYS_INLINE { return static_cast<T>(function(std::as_const(in[at])...)); };
        Index const count = product(extents);
        Index const part = index<Grid, Blocks>(acc);
        if constexpr (A::shape == Shape::gpu) {
            Index const stride = extent<Grid, Threads>(acc);
            Index i = index<Grid, Threads>(acc);
            T total = value(unflatten(lesser(i, count - 1), extents));
            // Unrolling lets four loads be in flight together.
            for (i += stride; i + 3 * stride < count; i += 4 * stride) {
                T const first = op(value(unflatten(i, extents)), value(unflatten(i + stride, extents)));
                T const second =
                    op(value(unflatten(i + 2 * stride, extents)), value(unflatten(i + 3 * stride, extents)));
                total = op(total, T(op(first, second)));
            }
            for (; i < count; i += stride)
                total = op(total, value(unflatten(i, extents)));
            total =
                reduce_first_threads(acc, total, op, static_cast<int>(lesser(count - part * gpu_threads, gpu_threads)));
            if (thread_number(acc) == 0)
                totals[part] = total;
        } else {
            Index const all = extent<Grid, Blocks>(acc);
            Index const first = part * (count / all) + lesser(part, count % all);
            Index left = count / all + (part < count % all ? 1 : 0);
            for (auto at = unflatten(first, extents); left > 0; advance(at, extents)) {
                Index const length = lesser(extents[0] - at[0], left);
                T const row = reduce_row(at, length, op, value, std::make_integer_sequence<Index, lanes>{});
                totals[part] = at == unflatten(first, extents) ? row : T(op(totals[part], row));
                at[0] += length - 1;
                left -= length;
            }
        }
    }

private:
    /// A row is reduced into this many independent totals, which the compiler keeps in vector registers.
    static constexpr Index lanes = sizeof(T) <= 8 ? 16 : sizeof(T) <= 32 ? 4 : 1;

    template <int N, class Op, class Value, Index... Lane>
    SURI_FN static T reduce_row(Vec<N> first, Index length, Op const& op, Value const& value,
                                std::integer_sequence<Index, Lane...>) {
        auto const at = [&](Index i) SURI_ALWAYS_INLINE { return value(first + with_rank<N>(Vec<1>(i), 0)); };
        bool const wide = length >= lanes;
        Index i = wide ? lanes : 1;
        T total = at(0);
        if (wide) {
            T totals[] = {(Lane == 0 ? total : at(Lane))...};
            for (; i + lanes <= length; i += lanes) {
// g++ vectorises a comparison and selection in a loop, but not after it has unrolled that loop completely.
#if !defined(__clang__) && !SURI_GPU_COMPILER
#pragma GCC unroll 4
#endif
                for (Index lane = 0; lane < lanes; ++lane)
                    totals[lane] = op(totals[lane], at(i + lane));
            }
            for (Index half = lanes / 2; half > 0; half /= 2)
                for (Index lane = 0; lane < half; ++lane)
                    totals[lane] = op(totals[lane], totals[lane + half]);
            total = totals[0];
        }
        for (; i < length; ++i)
            total = op(total, at(i));
        return total;
    }
};

template <class T>
struct FinishReduce {
    static constexpr LaunchBounds launch_bounds = ReduceParts<T>::launch_bounds;

    template <Accelerator A, class Result, class Totals, class Op>
    SURI_FN void operator()(A const& acc, Result result, Totals totals, T init, Op const& op) const {
        int const count = static_cast<int>(totals.extents()[0]);
        int const thread = thread_number(acc);
        if (count > 0) {
            T total = totals[lesser(thread, count - 1)];
            for (int i = thread + block_size(acc); i < count; i += block_size(acc))
                total = op(total, totals[i]);
            init = op(init, reduce_first_threads(acc, total, op, lesser(count, block_size(acc))));
        }
        if (thread == 0)
            result[0] = init;
    }
};

} // namespace detail

/// Queues work that sets the one element of `result` to the total of `init` and of `function(in[at]...)` at every
/// position. The operation must be commutative as well as associative.
template <Backend Acc, ArrayOn<Acc> Result, class Op, class Function, ArrayOn<Acc> First, ArrayOn<Acc>... Rest>
    requires detail::Writable<Result> && detail::Flat<Result> && Combines<Op, detail::ElementOf<Result>> &&
             std::invocable<Function const&, detail::ElementOf<First> const&, detail::ElementOf<Rest> const&...>
void transform_reduce_into(Queue<Acc> const& queue, Result&& result, detail::ElementOf<Result> init, Op const& op,
                           Function const& function, First&& first, Rest&&... rest) {
    using T = detail::ElementOf<Result>;
    using Parts = detail::ReduceParts<T>;
    if (Index const size = make_view(result).extents(); size != 1)
        detail::fail(
            detail::Pieces{"reduce: the result has ", size, " elements; give it one, with subview if need be"});
    auto const extents = detail::common_extents("reduce", first, rest...);
    detail::check_extents("reduce", extents);
    auto const totals = detail::scratch<T>(queue, Parts::parts(Acc::shape, product(extents)));
    launch(queue, make_block_div(queue.device(), totals.extents(), Parts::gpu_threads), Parts{}, totals, extents, op,
           function, detail::operand(first), detail::operand(rest)...);
    launch(queue, make_block_div(queue.device(), 1, Parts::gpu_threads), detail::FinishReduce<T>{},
           detail::operand(result), totals, init, op);
}

/// Waits for the queue, and returns the total of `init` and of `function(in[at]...)`, in the type of `init`.
template <Backend Acc, Bitwise T, Combines<T> Op, class Function, ArrayOn<Acc> First, ArrayOn<Acc>... Rest>
    requires std::invocable<Function const&, detail::ElementOf<First> const&, detail::ElementOf<Rest> const&...>
T transform_reduce(Queue<Acc> const& queue, T init, Op const& op, Function const& function, First&& first,
                   Rest&&... rest) {
    auto const result = alloc<T, Place::pinned>(queue, AllocOptions{"result of a reduction", true}, 1);
    transform_reduce_into(queue, result, init, op, function, first, rest...);
    wait(queue);
    return *result.data();
}

/// Waits for the queue, and returns the total of `init` and all elements, in the type of the elements.
template <Backend Acc, ArrayOn<Acc> In, Combines<detail::ElementOf<In>> Op = Plus>
detail::ElementOf<In> reduce(Queue<Acc> const& queue, In&& in, detail::ElementOf<In> init = {}, Op const& op = {}) {
    return transform_reduce(queue, init, op, detail::Identity{}, in);
}

/// If `init` has a wider type than the elements, this overload computes the total in that type.
template <Backend Acc, ArrayOn<Acc> In, detail::WiderThan<detail::ElementOf<In>> Init,
          class Total = typename detail::TotalOf<Init, detail::ElementOf<In>>::type, Combines<Total> Op = Plus>
Total reduce(Queue<Acc> const& queue, In&& in, Init init, Op const& op = {}) {
    return transform_reduce(queue, static_cast<Total>(init), op, detail::Identity{}, in);
}

} // namespace suri
