// State that a higher floor of the library keeps with a grid, a field or a stage, which need not know its type.
#pragma once

#include <suri/core/shared.hpp>

#include <concepts>
#include <string_view>
#include <vector>

namespace suri::detail {

/// A type is known by its name. The address of a variable would differ between shared libraries that hide their
/// symbols.
template <class T>
concept Attachment = std::same_as<decltype(T::attachment_name), std::string_view const>;

/// Holds at most one object of each type. A copy shares the objects, but can replace them without affecting the
/// original.
class Attachments {
public:
    /// Returns null if there is no object of this type.
    template <Attachment T>
    Shared<T> get() const {
        for (auto const& entry : entries_)
            if (entry->key == T::attachment_name)
                return static_cast<EntryOf<T> const&>(*entry).object;
        return {};
    }

    /// Replaces the object of this type. A null `object` removes it.
    template <Attachment T>
    void set(Shared<T> const& object) {
        std::erase_if(entries_, [](Shared<Entry> const& entry) { return entry->key == T::attachment_name; });
        if (object)
            entries_.push_back(Shared<EntryOf<T>>(std::in_place, Entry{T::attachment_name}, object));
    }

    /// Makes an object of this type if there is none yet.
    template <Attachment T>
    T& provide() {
        if (!get<T>())
            set(Shared<T>(std::in_place));
        return *get<T>();
    }

private:
    struct Entry {
        std::string_view key;
    };

    template <class T>
    struct EntryOf : Entry {
        Shared<T> object;
    };

    std::vector<Shared<Entry>> entries_;
};

} // namespace suri::detail
