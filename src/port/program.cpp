#include "runtime.hpp"
#include "settings.hpp"

#include <algorithm>
#include <cstdlib>

namespace suri::detail::port {
namespace {

template <class T>
std::span<T const> list_of(FortranArray const& array) {
    auto const count = array.section.address == 0 ? 0 : product(array.section.extents);
    return {reinterpret_cast<T const*>(pointer_to(array.section.address)), static_cast<std::size_t>(count)};
}

template <class T>
void place(std::vector<T>& list, int first, std::type_identity_t<std::span<T const>> values) {
    list.resize(greater(list.size(), static_cast<std::size_t>(first) + values.size()));
    std::ranges::copy(values, list.begin() + first);
}

Section section_of(FortranArray const& array, FortranArray const& bounds = {}, FortranArray const& bytes = {}) {
    auto section = array.section;
    if (section.address == 0)
        return Section::of_bytes(0, 0);
    if (array.is_assumed_size)
        section.extents[array.rank - 1] = far_bytes / greater(section.pitches[array.rank - 1], 1);
    Index const end = section.last();
    if (auto const numbers = list_of<Index>(bounds); !numbers.empty()) {
        for (int axis = 0; axis < array.rank; ++axis) {
            auto const number = [&](Index list) { return numbers[static_cast<std::size_t>(list * array.rank + axis)]; };
            // Old codes reach beyond the declared bounds, so only a subscript that is not known keeps to them.
            auto const is_known = [&](int list) { return std::abs(number(list)) < INT32_MAX; };
            Index const first = is_known(1) ? number(1) - number(0) : 0;
            Index const last = is_known(2) ? number(2) - number(0) + 1 : section.extents[axis];
            section.address += first * section.pitches[axis];
            section.extents[axis] = greater(last - first, 0);
        }
    }
    // A library that gets an element may use what follows it: so many bytes, or with a negative number all the rest.
    if (auto const count = list_of<Index>(bytes); !count.empty() && !section.empty()) {
        Index const last = count[0] < 0 ? end : section.first() + count[0];
        if (last - section.first() > product(section.extents) * section.element_bytes) {
            section.address = section.first();
            section.extents = on_all_axes({ceil_div(last - section.address, section.element_bytes), 1, 1}, 1);
            section.pitches = on_all_axes({section.element_bytes, 0, 0}, 0);
        }
    }
    return section;
}

/// Returns one of MPI's requests, which are integers or hold one. A scalar may be the first element of an array.
Index handle_in(FortranArray const& requests, Index number) {
    auto const& section = requests.section;
    std::int32_t handle = 0;
    Index const pitch = requests.rank == 1 ? section.pitches[0] : section.element_bytes;
    std::memcpy(&handle, pointer_to(section.address + number * pitch), sizeof handle);
    return handle;
}

std::vector<Runtime const*>& all_runtimes() {
    static auto* const runtimes = new std::vector<Runtime const*>;
    return *runtimes;
}

} // namespace

int integer_in(FortranArray const& scalar) {
    if (scalar.section.address == 0)
        return 0;
    return scalar.section.element_bytes == 8 ? static_cast<int>(list_of<Index>(scalar)[0]) : list_of<int>(scalar)[0];
}

FortranArray laid_out(FortranArray array, FortranArray const& layout) {
    auto const kind = static_cast<Layout>(integer_in(layout));
    auto& section = array.section;
    for (int axis = 0; axis < array.rank && kind == Layout::allocatable; ++axis)
        section.pitches[axis] =
            axis == 0 ? section.element_bytes : section.pitches[axis - 1] * section.extents[axis - 1];
    array.is_assumed_size = kind == Layout::any_size && array.rank > 0;
    array.may_be_shorter = kind == Layout::dummy;
    return array;
}

template <class Work>
auto Program::with_runtime(Work const& work) {
    try {
        if (runtime_ == nullptr) {
            // It is never destroyed, since the Fortran may stop while calls are pending on arrays that are gone.
            runtime_ = new Runtime(description_);
            all_runtimes().push_back(runtime_);
            if (settings().prints_statistics && all_runtimes().size() == 1)
                std::atexit([] { std::ranges::for_each(all_runtimes(), &Runtime::print_statistics); });
        }
        return work(*runtime_);
    } catch (std::exception const& error) {
        warn({error.what()});
        std::exit(EXIT_FAILURE);
    }
}

void Program::array(int number, FortranArray const& array, FortranArray const& lower) {
    with_runtime([&](Runtime& runtime) {
        auto added = array;
        int axis = 0;
        for (Index const bound : list_of<Index>(lower))
            added.lower[axis++] = bound;
        place(runtime.arguments.arrays, number, {&added, 1});
    });
}

void Program::integers(int first, FortranArray const& values) {
    with_runtime([&](Runtime& runtime) { place(runtime.arguments.integers, first, list_of<Index>(values)); });
}

void Program::reals(int first, FortranArray const& values) {
    with_runtime([&](Runtime& runtime) { place(runtime.arguments.reals, first, list_of<double>(values)); });
}

void Program::flags(int first, FortranArray const& values) {
    with_runtime([&](Runtime& runtime) { place(runtime.arguments.flags, first, list_of<std::int8_t>(values)); });
}

void Program::unwanted() {
    with_runtime([&](Runtime& runtime) { runtime.wants_results = false; });
}

void Program::launch(int stage, FortranArray const& default_real) {
    with_runtime([&](Runtime& runtime) {
        runtime.arguments.default_real_bytes = default_real.section.element_bytes;
        runtime.has_launched = runtime.launch(static_cast<std::size_t>(stage));
    });
}

bool Program::declined() {
    return with_runtime([&](Runtime& runtime) { return !std::exchange(runtime.has_launched, false); });
}

void Program::computed(int stage, FortranArray const& values, FortranArray const& assigned) {
    with_runtime([&](Runtime& runtime) {
        runtime.computed(static_cast<std::size_t>(stage), list_of<double>(values), assigned.section.address);
    });
}

double Program::result(int stage, int number) {
    return with_runtime([&](Runtime& runtime) {
        return runtime.result(static_cast<std::size_t>(stage), static_cast<std::size_t>(number));
    });
}

void Program::reads(FortranArray const& array, FortranArray const& bounds, FortranArray const& bytes) {
    with_runtime([&](Runtime& runtime) { runtime.engine().touch(section_of(array, bounds, bytes), Touch::reads); });
}

void Program::writes(FortranArray const& array, FortranArray const& bounds, FortranArray const& bytes) {
    with_runtime([&](Runtime& runtime) {
        runtime.last_written = section_of(array, bounds, bytes);
        runtime.engine().touch(runtime.last_written, Touch::writes);
    });
}

void Program::fresh(FortranArray const& array) {
    with_runtime([&](Runtime& runtime) {
        if (array.section.address != 0)
            runtime.engine().fresh(array);
    });
}

void Program::forget(FortranArray const& array) {
    with_runtime([&](Runtime& runtime) { runtime.engine().release(section_of(array), false); });
}

void Program::release(FortranArray const& array) {
    with_runtime([&](Runtime& runtime) { runtime.engine().release(section_of(array), true); });
}

void Program::release_all() {
    with_runtime([&](Runtime& runtime) { runtime.engine().release(all_memory(), true); });
}

void Program::begin_call(FortranArray const& argument, Passing passing) {
    with_runtime([&](Runtime& runtime) {
        bool const is_copied =
            passing == Passing::copies || (passing == Passing::may_copy && !argument.section.is_contiguous());
        auto const written = section_of(is_copied || passing == Passing::writes_later ? argument : FortranArray{});
        runtime.engine().touch(written, Touch::writes);
        runtime.open_calls.push_back({written, is_copied});
    });
}

void Program::end_call() {
    with_runtime([&](Runtime& runtime) {
        // A launch may have come between the first touch and the write.
        runtime.engine().touch(runtime.open_calls.back().written, Touch::wrote);
        runtime.open_calls.pop_back();
    });
}

void Program::release_copy(FortranArray const& dummy) {
    with_runtime([&](Runtime& runtime) {
        if (std::ranges::any_of(runtime.open_calls, &Runtime::OpenCall::is_copied))
            runtime.engine().release(section_of(dummy), true);
    });
}

void Program::receiving(FortranArray const& request) {
    with_runtime([&](Runtime& runtime) { runtime.engine().receiving(runtime.last_written, handle_in(request, 0)); });
}

void Program::received(FortranArray const& requests, FortranArray const& count) {
    with_runtime([&](Runtime& runtime) {
        for (Index number = 0; number < list_of<Index>(count)[0]; ++number)
            runtime.engine().received(handle_in(requests, number));
    });
}

void Program::clock() {
    with_runtime([&](Runtime& runtime) {
        if (settings().clocks_wait)
            runtime.engine().wait();
    });
}

} // namespace suri::detail::port
