// Fields as plain views, for kernels of the portability layer and for other libraries.
#pragma once

#include <suri/run/run.hpp>

namespace suri {
namespace detail {

template <bool Reads, bool Writes>
struct Mode {
    template <bool R, bool W>
    constexpr Mode<Reads || R, Writes || W> operator|(Mode<R, W>) const {
        return {};
    }
};

struct FieldUse {
    FieldPart field;
    bool reads;
    bool writes;
    Index halo;

    Argument& add_to(StageBuilder& stage) const;
    void require_whole(int axes) const;

    /// Returns this rank's part of the region with its halo, where they now lie in memory.
    View<std::byte, 3> bytes() const;
};

template <class T, int N, class Acc>
struct TypedFieldUse : FieldUse {
    using FieldBackend = Acc;

    /// Declares that the stage needs all points along these axes on one rank, as in `.whole_columns(along_z)`. Throws
    /// if the grid's split cuts them.
    template <int Axes>
    TypedFieldUse whole_columns(Along<Axes> /*axes*/) const {
        static_assert(Axes < 1 << N, "the grid has no such axis");
        require_whole(Axes);
        return *this;
    }

    View<T, N> view() const {
        auto const all = bytes();
        return {reinterpret_cast<T*>(all.data()), with_rank<N>(all.extents()), with_rank<N>(all.pitches())};
    }
};

template <class T, class Acc>
struct ScalarUse {
    using FieldBackend = Acc;

    void add_to(StageBuilder& stage) const {
        auto& argument = stage.add(scalar);
        argument.written = !std::is_const_v<T>;
        argument.offsets.hi = Vec<3>::all(reads ? 1 : 0);
    }

    View<T> view() const { return {scalar->data, 1}; }

    Shared<ScalarState> scalar;
    bool reads;
};

/// Keeps the first buffers of a stage's fields where they are.
class OpenViews {
public:
    explicit OpenViews(StageState const& stage);
    OpenViews(OpenViews const&) = delete;
    OpenViews& operator=(OpenViews const&) = delete;
    ~OpenViews();

private:
    StageState const& stage_;
};

/// Fills the ghosts that the use reads, and returns a stage that describes the use.
Shared<StageState> prepare_access(Kernels const& kernels, FieldUse const& use);

template <class Call>
class OpaqueAction final : public Action {
public:
    explicit OpaqueAction(Call const& call) : call_(call) {}

    void run(StageState const& stage) override {
        OpenViews const open(stage);
        call_(*stage.grid);
    }

private:
    Call call_;
};

} // namespace detail

namespace stencil {

/// These are the modes of a use. Under `write` alone, points that are not written still keep their values, but the
/// field's wall faces are not brought up to date, and its halo begins as zeros.
inline constexpr detail::Mode<true, false> read;
inline constexpr detail::Mode<false, true> write;

/// Declares what an opaque stage does with the field's region, and with `halo` layers around it.
template <FieldElement T, int N, Backend Acc, Location L, bool Reads, bool Writes>
auto uses(Field<T, N, Acc, L> const& field, detail::Mode<Reads, Writes> /*mode*/, Index halo = 0) {
    return detail::TypedFieldUse<std::conditional_t<Writes, T, T const>, N, Acc>{
        {detail::state_of(field), Reads, Writes, halo}};
}

/// A scalar arrives as a view of one double.
template <Backend Acc, bool Reads, bool Writes>
auto uses(Scalar<Acc> const& scalar, detail::Mode<Reads, Writes> /*mode*/) {
    return detail::ScalarUse<std::conditional_t<Writes, double, double const>, Acc>{detail::state_of(scalar), Reads};
}

/// Makes a stage that calls `function(queue, views...)` on the host, with one view for each use. The function must do
/// its work on that queue, and must keep no view.
template <std::copy_constructible Function, class First, class... Rest>
    requires Backend<typename First::FieldBackend> &&
             (std::same_as<typename First::FieldBackend, typename Rest::FieldBackend> && ...)
auto opaque(std::string_view name, Function const& function, First const& first, Rest const&... rest) {
    using Acc = typename First::FieldBackend;
    static_assert(std::invocable<Function&, Queue<Acc> const&, decltype(first.view()), decltype(rest.view())...>,
                  "an opaque stage's function takes the queue, then one view for each of its uses");
    detail::StageBuilder builder(detail::StageState::Kind::opaque, name);
    first.add_to(builder);
    (rest.add_to(builder), ...);
    auto const call = [function = function, first, rest...](detail::GridState const& grid) mutable {
        function(detail::queue_of<Acc>(grid), first.view(), rest.view()...);
    };
    return Stage<Acc>(
        builder.finish(detail::Shared<detail::OpaqueAction<std::remove_const_t<decltype(call)>>>(std::in_place, call)));
}

/// Gives access to a field's memory for as long as this object lives. No step may write the field during that time.
template <class T, int N, Backend Acc>
class Access {
public:
    explicit Access(detail::TypedFieldUse<T, N, Acc> const& use)
        : stage_(detail::prepare_access(detail::kernels_of<Acc>(), use)), open_(*stage_), view_(use.view()) {}

    /// Returns the region with its halo, so the region's first point is at `halo` on each axis. The view lies on the
    /// grid's device.
    View<T, N> view() const& { return view_; }
    void view() const&& = delete; // The view would outlive the access.

    /// Returns the grid's queue. Wait for work on any other queue before the access ends.
    Queue<Acc> const& queue() const { return detail::queue_of<Acc>(*stage_->grid); }

private:
    detail::Shared<detail::StageState> stage_;
    detail::OpenViews open_;
    View<T, N> view_;
};

/// Opens the field's region, and `halo` layers around it, for `read`, `write` or `read | write`.
template <FieldElement T, int N, Backend Acc, Location L, bool Reads, bool Writes>
[[nodiscard]] auto access(Field<T, N, Acc, L> const& field, detail::Mode<Reads, Writes> mode, Index halo = 0) {
    return Access<std::conditional_t<Writes, T, T const>, N, Acc>(uses(field, mode, halo));
}

} // namespace stencil
} // namespace suri
