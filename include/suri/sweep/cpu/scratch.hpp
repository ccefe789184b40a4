// Keeps a block of memory for each thread, so that a short sweep need not allocate.
#pragma once

#include <suri/core/vec.hpp>

#include <cstdlib>
#include <cstring>
#include <new>
#include <pthread.h>

namespace suri::detail {

struct alignas(64) CacheLine {
    double values[8];
};

/// Returns room for so many doubles, from the start of a cache line. The room lasts until the thread's next call with
/// the same `Owner`.
template <class Owner>
double* scratch_of_this_thread(Index doubles) {
    // Unlike a `thread_local` vector, a key's value outlives the destructors of a program's own objects.
    static pthread_key_t const key = [] {
        pthread_key_t made{};
        if (pthread_key_create(&made, &std::free) != 0)
            throw std::bad_alloc();
        return made;
    }();
    thread_local Index capacity = 0;
    void* const kept = pthread_getspecific(key);
    if (kept != nullptr && doubles <= capacity)
        return static_cast<double*>(kept);

    auto const bytes = static_cast<std::size_t>(doubles / 8 + 1) * sizeof(CacheLine);
    void* const wider = std::aligned_alloc(alignof(CacheLine), bytes);
    if (wider == nullptr || pthread_setspecific(key, wider) != 0) {
        std::free(wider);
        throw std::bad_alloc();
    }
    std::free(kept);
    capacity = doubles;
    return static_cast<double*>(std::memset(wider, 0, bytes));
}

} // namespace suri::detail
