// One call of a translated stage. The stage's `bind` describes its loops and accesses here, and the call checks what
// could not be known before the program ran: bounds, types and aliasing.
#pragma once

#include <suri/analysis/parameter.hpp>
#include <suri/port/array.hpp>
#include <suri/port/section.hpp>

#include <initializer_list>
#include <span>
#include <vector>

namespace suri::detail {
struct GridState;
struct Superaccumulator;
} // namespace suri::detail

namespace suri::detail::port {

struct FortranArray {
    Section section; ///< Its address is 0 if the array is absent or not allocated.
    int rank = 0;
    bool is_assumed_size = false;
    /// A dummy argument may be declared larger than the array that it gets.
    bool may_be_shorter = false;
    Indices lower{};
};

/// Holds what the Fortran has passed for the next call. It leaves out what is absent or not allocated, and does not use
/// that either.
struct Arguments {
    std::vector<FortranArray> arrays;
    std::vector<Index> integers;
    std::vector<double> reals;
    std::vector<std::int8_t> flags;
    Index default_real_bytes = 0;

    template <class T>
    static T at(std::vector<T> const& list, std::size_t number) {
        return number < list.size() ? list[number] : T{};
    }

    void clear() {
        arrays.clear();
        integers.clear();
        reals.clear();
        flags.clear();
    }
};

/// A subscript is `base + dot(steps, indices)`, for the indices of a stage's axes.
struct Subscript {
    Subscript(Index number) : base(number) {}

    Index base;
    Indices steps{};
};

Subscript along(int axis, Index step = 1, Subscript base = 0);

struct Access {
    std::size_t view_at = 0; ///< This is the place of its `ArrayView` in the stage's bytes.
    char const* name = "";
    FortranArray array;
    bool writes = false;
    bool is_real = false;
    bool is_scratch = false;
    Index origin = 0;
    /// These are the elements that the call may touch. `corner` is the index of the first on the first three axes.
    Section touched;
    Vec<3> corner;
    Box<3> offsets;
};

class Call;

/// Holds the code that is compiled from a translated stage. A CPU has the sweeps, and a GPU has `launch`.
struct StageCode {
    using Sweep = void (*)(Call const&, Box<3> const&, Superaccumulator* totals);

    char const* name;
    void (*bind)(Call&);
    Sweep fast = nullptr;
    Sweep careful = nullptr;
    void (*launch)(Call const&, GridState const&, Superaccumulator* totals) = nullptr;
};

class Call {
public:
    struct Total {
        Reduction kind;
        double initial;
        double epsilon;
    };

    Call(StageCode const& its_code, Arguments const& arguments) : code(&its_code), arguments_(&arguments) {}

    /// Makes the stage's bytes, and fills them through its `bind`.
    template <class Stage>
    void bind() {
        Stage bound{};
        stage_at_ = &bound;
        bound.bind(*this);
        keep_stage(sizeof bound);
    }

    Index integer(std::size_t number) const { return Arguments::at(arguments_->integers, number); }
    double real(std::size_t number) const { return Arguments::at(arguments_->reals, number); }
    bool flag(std::size_t number) const { return Arguments::at(arguments_->flags, number) != 0; }
    /// Dimensions count from 1, as in Fortran.
    int lbound(std::size_t array, int dimension) const;
    int size(std::size_t array, int dimension) const;

    /// Throws unless the compiler's default real is what the translator took it for.
    void expect_default_real(Index bytes) const;
    /// Unless the condition holds, the Fortran runs instead.
    void require(bool condition, char const* otherwise);
    void loop(int axis, Index first, Index last);

    /// The stage reads at `offsets` from its point, and at the offsets in `sure` even outside any `if`.
    template <Mode M, class T, int Uses>
    void read(Array<M, T, Uses>& view, char const* name, std::size_t array, std::initializer_list<Subscript> subscripts,
              Box<3> const& offsets, Box<3> const& sure) {
        add(view, {name, array, sizeof(T), Real<T>, Uses, subscripts, offsets, sure});
    }

    template <Mode M, class T, int Uses>
    void write(Array<M, T, Uses>& view, char const* name, std::size_t array,
               std::initializer_list<Subscript> subscripts, Box<3> const& offsets, Box<3> const& sure) {
        add(view, {name, array, sizeof(T), Real<T>, Uses, subscripts, offsets, sure, true});
    }

    /// These say that the view that was just read counts only at some indices of an axis that it lacks.
    void used_from(ArrayView const& view, int axis, Index first) { narrow(view, axis, first, overflow - 1); }
    void used_up_to(ArrayView const& view, int axis, Index last) { narrow(view, axis, -overflow, last); }

    template <Number T>
    void reduce(char const* name, Reduction kind, T initial) {
        result_names.push_back(name);
        totals.push_back({kind, static_cast<double>(initial),
                          std::same_as<T, float> ? 0x1p-23
                          : Real<T>              ? 0x1p-52
                                                 : 0});
    }

    /// Adds a value that the loops leave in a variable, after those of the reductions.
    void leave(char const* name, double value) {
        result_names.push_back(name);
        left.push_back(value);
    }

    /// Declines the call if its points depend on each other. If the stage `reads_first` and only its reads are in the
    /// way of its writes, this instead returns true: the writes must then go to scratch memory.
    bool check_independence();

    bool only_reduces() const;
    Box<3> box() const { return {with_rank<3>(lo), with_rank<3>(lo + extents)}; }
    ArrayView& view_of(Access const& access);
    /// Returns the part of the call at one index of the axes beyond the third.
    Call slice(Indices const& at) const;

    StageCode const* code;
    char const* declined = nullptr; ///< If the Fortran must run, this is the reason.
    bool reads_first = false;       ///< The stage is an array assignment, which reads all before it writes anything.
    bool sums_magnitudes = false;
    Indices lo{};
    Indices extents = Indices::all(1);
    Box<3> fast_box{Vec<3>::all(-INT32_MAX), Vec<3>::all(INT32_MAX)};
    std::vector<Index> stage;
    std::vector<Access> accesses;
    std::vector<Total> totals;
    std::vector<double> left;
    std::vector<char const*> result_names;

private:
    struct Request {
        char const* name;
        std::size_t array;
        Index element_bytes;
        bool is_real;
        int uses;
        std::initializer_list<Subscript> subscripts;
        Box<3> offsets;
        Box<3> sure;
        bool writes = false;
    };

    void add(ArrayView& view, Request const& request);
    void narrow(ArrayView const& view, int axis, Index first, Index last);
    std::size_t place_of(ArrayView const& view) const;
    Box<3> existing_indices(Request const& request);
    void keep_stage(std::size_t bytes);

    Arguments const* arguments_;
    void const* stage_at_ = nullptr;
};

/// These make the boxes of offsets for `read` and `write`. Both ends are included.
Box<3> offsets(Vec<3> const& least = {}, Vec<3> const& greatest = {});
inline constexpr Box<3> no_offsets{};

} // namespace suri::detail::port
