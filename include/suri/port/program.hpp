// The calls that `suri-port` writes into a Fortran program. Each reports a failure on standard error, and ends the
// program, since no Fortran line expects one.
#pragma once

#include <suri/grid/grid.hpp>
#include <suri/port/executors.hpp>
#include <suri/run/kernels.hpp>

namespace suri::detail::port {

/// Holds all that depends on the backend, apart from the stages.
struct BackendCode {
    Shared<GridState> grid; ///< It only carries the queue.
    Kernels kernels;
    StageCode copy_4_bytes;
    StageCode copy_8_bytes;
};

template <Backend Acc>
BackendCode backend_code() {
    Kernels kernels;
    if constexpr (Acc::shape != Shape::gpu)
        kernels = kernels_of<Acc>();
    return {state_of(stencil::make_grid<Acc>({.ranks = stencil::this_rank()}, stencil::Axis{.cells = 1})), kernels,
            code_of<Acc, CopyOf<std::int32_t>::Stage>("copy"), code_of<Acc, CopyOf<std::int64_t>::Stage>("copy")};
}

/// Reads a `CFI_cdesc_t`, whose layout only the Fortran compiler's own header knows.
template <class Descriptor>
FortranArray described(Descriptor const* descriptor) {
    FortranArray array;
    if (descriptor == nullptr || descriptor->base_addr == nullptr || descriptor->rank > max_rank)
        return array;
    array.section = {address_of(descriptor->base_addr), static_cast<Index>(descriptor->elem_len)};
    array.rank = descriptor->rank; // NOLINT(bugprone-signed-char-misuse)
    for (int axis = 0; axis < array.rank; ++axis) {
        array.section.extents[axis] = greater(Index{descriptor->dim[axis].extent}, 0);
        array.section.pitches[axis] = descriptor->dim[axis].sm;
    }
    return array;
}

/// Returns a scalar integer of any kind, or 0 if it is absent.
int integer_in(FortranArray const& scalar);

/// Says what a descriptor does not tell, or tells wrongly.
enum class Layout : std::uint8_t {
    as_described,
    allocatable, ///< It is contiguous. After `move_alloc`, gfortran 12 gives it arbitrary strides.
    any_size,    ///< It is a dummy such as `x(*)`, or `x(1)`, which old codes write for that.
    dummy,       ///< It is declared with a size, but its argument may be shorter.
};

FortranArray laid_out(FortranArray array, FortranArray const& layout);

enum class Passing : std::uint8_t {
    may_copy,     ///< The compiler passes a copy of the argument unless it is contiguous.
    copies,       ///< The compiler passes a copy.
    writes_later, ///< The statement writes the argument after it has launched stages.
};

class Runtime;

class Program {
public:
    struct Description {
        std::span<StageCode const> stages;
        BackendCode (*backend)();
        bool verifies;
    };

    constexpr explicit Program(Description const& description) : description_(description) {}

    // These pass the arguments of a stage, and run it. The Fortran's own loops run if the call is `declined`.
    void array(int number, FortranArray const& array, FortranArray const& lower);
    void integers(int first, FortranArray const& values);
    void reals(int first, FortranArray const& values);
    void flags(int first, FortranArray const& values);
    void unwanted();
    void launch(int stage, FortranArray const& default_real);
    bool declined();
    void computed(int stage, FortranArray const& values, FortranArray const& assigned);
    double result(int stage, int number);

    // These come before the Fortran touches an array. If given, `bounds` holds the array's
    // lower bounds, and then the least and the greatest subscripts.
    void reads(FortranArray const& array, FortranArray const& bounds, FortranArray const& bytes);
    void writes(FortranArray const& array, FortranArray const& bounds, FortranArray const& bytes);

    // These mark the beginning and the end of an array's life. `release` brings the values to the host first.
    void fresh(FortranArray const& array);
    void forget(FortranArray const& array);
    void release(FortranArray const& array);
    void release_all();

    // The compiler may pass a copy of an argument, which ends with the call. The caller encloses the call in the first
    // two of these, and the procedure ends with the third.
    void begin_call(FortranArray const& argument, Passing passing);
    void end_call();
    void release_copy(FortranArray const& dummy);

    // MPI owns the memory of the last `writes` from `receiving` until `received`.
    void receiving(FortranArray const& request);
    void received(FortranArray const& requests, FortranArray const& count);

    void clock();

private:
    template <class Work>
    auto with_runtime(Work const& work);

    Description description_;
    Runtime* runtime_ = nullptr;
};

} // namespace suri::detail::port
