// State that a higher floor of the library keeps with a grid, a field or a stage, which need not know its type.
#pragma once

#include <suri/core/shared.hpp>

#include <vector>

namespace suri::detail {

/// Holds at most one object of each type. A copy shares the objects, but can replace them without affecting the
/// original.
class Attachments {
public:
    /// Returns null if there is no object of this type.
    template <class T>
    Shared<T> get() const {
        for (auto const& entry : entries_)
            if (entry->key == &key_of<T>)
                return static_cast<EntryOf<T> const&>(*entry).object;
        return {};
    }

    /// Replaces the object of this type. A null `object` removes it.
    template <class T>
    void set(Shared<T> const& object) {
        std::erase_if(entries_, [](Shared<Entry> const& entry) { return entry->key == &key_of<T>; });
        if (object)
            entries_.push_back(Shared<EntryOf<T>>(std::in_place, Entry{&key_of<T>}, object));
    }

    /// Makes an object of this type if there is none yet.
    template <class T>
    T& provide() {
        if (!get<T>())
            set(Shared<T>(std::in_place));
        return *get<T>();
    }

private:
    struct Entry {
        char const* key;
    };

    template <class T>
    struct EntryOf : Entry {
        Shared<T> object;
    };

    /// The address of this variable identifies the type. It is not constant, so that no linker merges the keys of two
    /// types.
    template <class T>
    static inline char key_of = 0;

    std::vector<Shared<Entry>> entries_;
};

} // namespace suri::detail
