#pragma once

namespace suri::detail {

/// Returns the process's one `T`, even if several shared libraries hold a copy of Suri and hide their symbols. `T` must
/// be a `SURI_PROCESS_WIDE` class. The object is never destroyed, because other static objects may need it at exit, and
/// a GPU's runtime may be gone by then.
template <class T>
__attribute__((visibility("default"))) T& process_wide() {
    static T* const object = new T;
    return *object;
}

} // namespace suri::detail

#define SURI_PROCESS_WIDE __attribute__((visibility("default")))
