#include <suri/core/error.hpp>
#include <suri/grid/boxes.hpp>
#include <suri/port/call.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace suri::detail::port {
namespace {

/// A stage's indices are of type `int`, and adding an offset must not overflow.
constexpr Index greatest_index = Index{1} << 30;

constexpr char const* outside_array = "a subscript lies outside its array";

} // namespace

Subscript along(int axis, Index step, Subscript base) {
    base.steps[axis] += step;
    return base;
}

Box<3> offsets(Vec<3> const& least, Vec<3> const& greatest) {
    return {least, greatest + 1};
}

int Call::lbound(std::size_t array, int dimension) const {
    return static_cast<int>(Arguments::at(arguments_->arrays, array).lower[dimension - 1]);
}

int Call::size(std::size_t array, int dimension) const {
    auto const section = Arguments::at(arguments_->arrays, array).section;
    return section.address == 0 ? 0 : static_cast<int>(section.extents[dimension - 1]);
}

void Call::expect_default_real(Index bytes) const {
    if (bytes != arguments_->default_real_bytes)
        fail({code->name, ": a default real has ", arguments_->default_real_bytes,
              " bytes, but suri-port took it to have ", bytes,
              "; give the flag that sets it, such as -fdefault-real-8, in the target's options"});
}

void Call::require(bool condition, char const* otherwise) {
    if (!condition && declined == nullptr)
        declined = otherwise;
}

void Call::loop(int axis, Index first, Index last) {
    require(first <= last, "its loops are empty");
    require(first > -greatest_index && last < greatest_index, "its indices exceed 2^30");
    lo[axis] = first;
    extents[axis] = last - first + 1;
}

Box<3> Call::existing_indices(Request const& request) {
    auto const array = Arguments::at(arguments_->arrays, request.array);
    Box<3> existing{Vec<3>::all(-greatest_index), Vec<3>::all(greatest_index)};
    if (array.section.address == 0)
        return {};
    int dimension = 0;
    for (auto const& [base, steps] : request.subscripts) {
        Index const least = array.lower[dimension] - base;
        bool const is_open = array.is_assumed_size && dimension == array.rank - 1;
        Index const greatest = least + (is_open ? greatest_index * 1024 : array.section.extents[dimension] - 1);
        ++dimension;
        int used = 0;
        int axis = 0;
        for (int other = 0; other < max_rank; ++other) {
            used += steps[other] != 0 ? 1 : 0;
            axis = steps[other] != 0 ? other : axis;
        }
        if (used == 1 && axis < 3) {
            Index const step = steps[axis];
            existing.lo[axis] = greater(existing.lo[axis], -floor_div(step > 0 ? -least : greatest, std::abs(step)));
            existing.hi[axis] = lesser(existing.hi[axis], floor_div(step > 0 ? greatest : -least, std::abs(step)) + 1);
            continue;
        }
        // No offset applies to such a subscript.
        Index const first = dot(steps, lo);
        bool const is_inside = first + dot(min(steps, Indices{}), extents - 1) >= least &&
                               first + dot(max(steps, Indices{}), extents - 1) <= greatest;
        require(is_inside || used == 0, outside_array);
        if (!is_inside)
            return {};
    }
    return existing;
}

void Call::add(ArrayView& view, Request const& request) {
    auto const array = Arguments::at(arguments_->arrays, request.array);
    require(array.section.address == 0 || (array.section.element_bytes == request.element_bytes &&
                                           array.rank == static_cast<int>(request.subscripts.size())),
            "an array has another kind or rank than the source seemed to give it");
    if (declined != nullptr)
        return;
    auto const existing = existing_indices(request);
    auto const sure = spread_by(box(), request.sure);
    require(request.sure.empty() || intersection(sure, existing) == sure, outside_array);
    fast_box = intersection(fast_box, {existing.lo - request.offsets.lo, existing.hi - request.offsets.hi + 1});
    auto const touched = intersection(spread_by(box(), request.offsets), existing);
    if (declined != nullptr || touched.empty()) {
        fast_box = {};
        return;
    }

    Access access{.view_at = place_of(view),
                  .name = request.name,
                  .array = array,
                  .writes = request.writes,
                  .is_real = request.is_real,
                  .origin = array.section.address,
                  .touched = {.element_bytes = request.element_bytes, .extents = extents},
                  .corner = touched.lo,
                  .offsets = request.offsets};
    auto& pitches = access.touched.pitches;
    int dimension = 0;
    for (auto const& [base, steps] : request.subscripts) {
        access.origin += (base - array.lower[dimension]) * array.section.pitches[dimension];
        pitches = pitches + steps * array.section.pitches[dimension++];
    }
    for (int axis = 0; axis < max_rank; ++axis) {
        require(pitches[axis] % request.element_bytes == 0, "an array's stride is no multiple of its element's size");
        if (axis < 3)
            access.touched.extents[axis] = touched.extents()[axis];
        else
            access.origin += lo[axis] * pitches[axis];
    }
    access.touched.address = access.origin + dot(touched.lo, with_rank<3>(pitches));
    view = {pointer_to(access.origin), with_rank<3>(pitches) / request.element_bytes, Vec<3, int>(touched.lo),
            Vec<3, int>(touched.hi)};
    if ((request.uses & (x | strided)) == x && view.pitches[0] != 1)
        fast_box = {};
    accesses.push_back(access);
}

std::size_t Call::place_of(ArrayView const& view) const {
    return static_cast<std::size_t>(address_of(&view) - address_of(stage_at_));
}

void Call::narrow(ArrayView const& view, int axis, Index first, Index last) {
    if (accesses.empty() || accesses.back().view_at != place_of(view))
        return;
    auto& access = accesses.back();
    Index const end = lesser(access.corner[axis] + access.touched.extents[axis], last + 1);
    access.corner[axis] = greater(access.corner[axis], first);
    access.touched.extents[axis] = greater(end - access.corner[axis], 0);
}

void Call::keep_stage(std::size_t bytes) {
    stage.resize(ceil_div(bytes, sizeof(Index)));
    std::memcpy(stage.data(), std::exchange(stage_at_, nullptr), bytes);
}

bool Call::only_reduces() const {
    return std::ranges::none_of(accesses, &Access::writes);
}

ArrayView& Call::view_of(Access const& access) {
    return *reinterpret_cast<ArrayView*>(reinterpret_cast<std::byte*>(stage.data()) + access.view_at);
}

bool Call::check_independence() {
    bool needs_scratch = false;
    for (auto const& written : accesses) {
        if (!written.writes)
            continue;
        require(written.touched.is_one_to_one(), "several of its points write one element");
        for (auto const& other : accesses) {
            if (&other == &written || !overlap(written.touched, other.touched))
                continue;
            require(reads_first && !other.writes, "it writes memory that it also uses under another name or subscript");
            needs_scratch = needs_scratch || written.touched != other.touched ||
                            written.corner - written.offsets.lo != other.corner - other.offsets.lo;
        }
    }
    return needs_scratch;
}

Call Call::slice(Indices const& at) const {
    Call part = *this;
    for (auto& access : part.accesses) {
        Index const shift = dot(at, access.touched.pitches);
        access.origin += shift;
        access.touched.address += shift;
        access.touched.extents = on_all_axes(with_rank<3>(access.touched.extents), 1);
        part.view_of(access).origin = pointer_to(access.origin);
    }
    part.extents = on_all_axes(box().extents(), 1);
    return part;
}

} // namespace suri::detail::port
