#pragma once

#include <suri/core/vec.hpp>

// This declares the tags of iterators and `enable_borrowed_range`. <iterator> and <ranges> are slow to compile.
#include <string_view>

namespace suri::detail {

/// Reaches the elements of a view of type `V` by their numbers, counting with x fastest.
template <class V>
class ViewIterator {
public:
    // NOLINTBEGIN(readability-identifier-naming): the standard library expects these names
    using iterator_category = std::random_access_iterator_tag;
    using value_type = std::remove_const_t<typename V::Element>;
    using difference_type = Index;
    using pointer = typename V::Element*;
    using reference = typename V::Element&;
    // NOLINTEND(readability-identifier-naming)

    ViewIterator() = default;
    SURI_FN constexpr ViewIterator(V const& view, Index number) : view_(view), number_(number) {}

    SURI_FN constexpr reference operator*() const { return view_[unflatten(number_, view_.extents())]; }
    SURI_FN constexpr pointer operator->() const { return &**this; }
    SURI_FN constexpr reference operator[](Index distance) const { return *(*this + distance); }

    SURI_FN constexpr ViewIterator& operator+=(Index distance) {
        number_ += distance;
        return *this;
    }

    SURI_FN constexpr ViewIterator& operator-=(Index distance) { return *this += -distance; }
    SURI_FN constexpr ViewIterator& operator++() { return *this += 1; }
    SURI_FN constexpr ViewIterator& operator--() { return *this += -1; }
    SURI_FN constexpr ViewIterator operator++(int) { return {view_, number_++}; }
    SURI_FN constexpr ViewIterator operator--(int) { return {view_, number_--}; }
    SURI_FN constexpr ViewIterator operator+(Index distance) const { return {view_, number_ + distance}; }
    SURI_FN constexpr ViewIterator operator-(Index distance) const { return {view_, number_ - distance}; }
    SURI_FN constexpr Index operator-(ViewIterator const& other) const { return number_ - other.number_; }
    friend SURI_FN constexpr ViewIterator operator+(Index distance, ViewIterator const& from) {
        return from + distance;
    }

    SURI_FN constexpr bool operator==(ViewIterator const& other) const { return number_ == other.number_; }
    SURI_FN constexpr auto operator<=>(ViewIterator const& other) const { return number_ <=> other.number_; }

private:
    V view_;
    Index number_ = 0;
};

} // namespace suri::detail
