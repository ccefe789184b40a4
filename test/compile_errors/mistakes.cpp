// Each block is a mistake, with a phrase that the compiler's first error must hold. With none chosen, all compiles.
#include <suri/stencil.hpp>

#include <cmath>
#include <vector>

namespace st = suri::stencil;

namespace {

struct Kernel {
    SURI_FN void operator()(suri::Accelerator auto const&, auto) const {}
};

template <class T>
struct Half {
    T open;
    double fixed;
};

struct Stencil {
    SURI_FN constexpr void operator()(auto T, auto V) const {
        next(V) = ddx(T);
        // What reports mistakes must not mislead generic code.
        static_assert(!std::is_convertible_v<decltype(T), double> && !std::is_convertible_v<decltype(T()), float>);
        static_assert(!std::is_invocable_v<decltype(T), double, double>);
#if defined(mixed_locations) // different locations
        next(T) = T + V;
#elif defined(assign_to_other_location) // different locations
        next(T) = V;
#elif defined(branch_on_value)          // write select(condition, a, b)
        if (T > 0)
            next(T) = 1;
#elif defined(no_next)                  // write next(T) = x
        T = T + 0.1 * laplace(T);
#elif defined(no_next_with_number)      // write next(T) = x
        T = 0;
#elif defined(no_next_in_sum)           // write next(T) = T + x
        T += 0.1 * laplace(T);
#elif defined(no_next_with_offset)      // write next(T) = x
        T(0, 0) = T(1, 0);
#elif defined(std_sqrt)                 // write sqrt(T), not std::sqrt(T)
        next(T) = std::sqrt(T);
#elif defined(std_pow_of_value)         // write sqrt(T), not std::sqrt(T)
        next(T) = std::pow(T(1, 0), 2);
#elif defined(sum_in_double)            // declare the variable auto and start it from a value
        double s = 0;
        s += T(1, 0);
        next(T) = s;
#elif defined(conditional_on_field)     // select(condition, a, b)
        next(T) = T > 0 ? T : 0;
#elif defined(conditional_of_terms)     // select(condition, a, b)
        next(T) = T > 0 ? 2 * T : -T;
#elif defined(offset_from_data)         // select(v > 0, T(-1, 0), T(1, 0))
        next(T) = T(select(T > 0, -1, 1), 0);
#elif defined(offset_from_whole)        // select(v > 0, T(-1, 0), T(1, 0))
        next(T) = T(whole(T), 0);
#elif defined(derivative_of_value)      // needs a term
        next(T) = ddx(T());
#elif defined(missing_axis)             // no such axis
        next(T) = avg_z(ddz(T));
#elif defined(offset_count)             // one offset for each axis
        next(T) = T(1);
#elif defined(condition_as_number)      // a condition is no number
        next(T) = T * (T > 0);
#elif defined(next_of_formula)          // next takes a field
        next(2 * T) = T;
#elif defined(faces_and_nodes)          // move one with avg_y
        next(T) = avg_x(V + ddy(V));
#elif defined(branch_on_whole)          // write select(condition, a, b)
        next(T) = whole(T) % 2 == 0 ? 1 : 0;
#elif defined(odd_order)                // must be 2, 4, 6, 8, 10 or 12
        next(T) = st::cdx<3>(T);
#elif defined(even_upwind_order)        // must be 1, 3, 5, 7, 9 or 11
        next(T) = st::upwind_x<2>(1, T);
#elif defined(vector_to_field)          // assign one component
        next(T) = cgrad(T);
#elif defined(vector_times_tensor)      // need the same shape
        next(T) = (grad(T) * strain_rate(grad(T))).x;
#elif defined(accumulate_into_next)     // write next(F) = F + x
        next(T) += 1;
#elif defined(remainder_of_real)        // write whole(x)
        next(T) = T % 2;
#elif defined(unequal_letters)          // must have the same free letters
        next(T) = scalar(cgrad(T)()(st::letters::i) + 1);
#elif defined(letter_left_free)         // has free letters
        next(T) = scalar(cgrad(T)()(st::letters::i));
#elif defined(uneven_nest)              // levels of this nest differ in size
        next(T) = scalar(cgrad(st::Vector{T, T, T})()(st::letters::i, st::letters::i));
#endif
    }
};

#if defined(stateful_stencil) // must have no state
struct Stateful : Stencil {
    double rate;
};
#else
using Stateful = Stencil;
#endif

} // namespace

int main() { // NOLINT(bugprone-exception-escape): never run
    auto const queue = suri::make_queue<suri::AccSerial>();
    auto const buffer = suri::alloc<int>(queue, 4);
    auto const grid = st::make_grid<suri::AccSerial>(st::Axis{.cells = 4}, st::Axis{.cells = 4});
    auto const T = st::make_field<float>(grid, "T");
    auto const V = st::make_field<float>(grid, "V", st::face_x);
    suri::launch(queue, 4, Kernel{}, buffer);
    st::stage(Stateful{}, T, V);

#if defined(kernel_argument_count) // cannot be called with these arguments
    suri::launch(queue, 4, Kernel{});
#elif defined(vector_as_kernel_argument)       // must be trivially copyable
    suri::launch(queue, 4, Kernel{}, std::vector<int>(4));
#elif defined(copy_converts)                   // same element type
    suri::copy(queue, buffer, suri::alloc<float>(queue, 4));
#elif defined(copy_from_temporary)             // temporary container
    suri::copy(queue, buffer, std::vector<int>(4));
#elif defined(atomic_of_short)                 // atomic_add
    suri::launch(
        queue, 4, [](auto const& acc, short* at) -> void { suri::atomic_add(acc, at, 1); },
        static_cast<short*>(nullptr));
#elif defined(load_that_releases)              // a load cannot release
    suri::launch(
        queue, 4,
        [](auto const& acc, auto view) {
            suri::atomic_load<suri::Scope::device, suri::MemoryOrder::release>(acc, &view[0]);
        },
        buffer);
#elif defined(large_shared_variable)           // call dynamic_shared
    suri::launch(queue, 4, [](auto const& acc) { suri::shared<char[50000], struct Large>(acc); });
#elif defined(stage_argument_count)            // cannot be called with these arguments
    st::stage(Stencil{}, T);
#elif defined(fields_of_two_ranks)             // different grids
    st::stage(Stencil{}, T, st::make_field<float>(st::make_grid<suri::AccSerial>(st::Axis{}), "V", st::face_x));
#elif defined(capturing_lambda)                // must have no state
    st::stage([rate = 1.0](auto F) { next(F) = rate; }, T);
#elif defined(fixed_member)                    // must follow from its template's arguments
    st::stage(Stencil{}, T, Half<double>{});
#elif defined(plain_struct)                    // a struct must be a template
    st::stage(Stencil{}, T, st::Axis{});
#elif defined(reduction_at_other_location)     // must lie where the field does
    st::sum_into(st::make_field<float>(grid, "sums", st::along_x), V);
#elif defined(wall_of_odd_order)               // order must be 2, 4, 6 or 8
    st::dirichlet<3>(0);
#elif defined(reduction_without_scalar)        // sum_over(F).into(scalar)
    st::stage(Stencil{}, T, st::sum_over(V));
#elif defined(reduced_functor_returns_nothing) // must return its result
    st::sum_of(Stencil{}, T, V);
#elif defined(assign_with_too_few_coordinates) // write [](double x, double y)
    st::assign(T, [](double x) { return x; });
#elif defined(location_of_missing_axis)        // no such axis
    st::make_field<float>(grid, "E", st::edge_x);
#elif defined(cuda_launch_from_host_file)      // needs the GPU's compiler
    suri::launch(suri::make_queue<suri::AccCuda>(), 4, Kernel{}, 1);
#elif defined(hip_launch_from_host_file)       // needs the GPU's compiler
    suri::launch(suri::make_queue<suri::AccHip>(), 4, Kernel{}, 1);
#elif defined(cuda_buffer_on_cpu)              // cannot reach the buffer's memory
    suri::launch(queue, 4, Kernel{}, suri::Buffer<int, 1, suri::AccCuda>());
#endif
}
