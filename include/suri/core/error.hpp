#pragma once

#include <suri/core/vec.hpp>

#include <cstdio>
#include <stdexcept>
#include <string_view>

namespace suri {

/// The base of all that Suri throws. The message names the argument, the limit and the remedy.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

namespace detail {

/// Builds an error's text. Streams and `std::string` sums would double the time to compile a small program.
class Message {
public:
    SURI_COLD void add(std::string_view text) { print("%.*s", static_cast<int>(text.size()), text.data()); }
    void add(Integer auto value) { print("%lld", static_cast<long long>(value)); }
    void add(double value) { print("%g", value); }

    template <int N>
    SURI_COLD void add(Vec<N> const& v) {
        for (int axis = 0; axis < N; ++axis)
            print(axis == 0 ? "{%lld" : ", %lld", static_cast<long long>(v[axis]));
        add("}");
    }

    [[noreturn]] SURI_COLD void raise() const { throw Error(text_); }

private:
    template <class... Values>
    SURI_COLD void print(char const* format, Values... values) {
        int const written = std::snprintf(text_ + size_, sizeof text_ - size_, format, values...);
        size_ = lesser(size_ + static_cast<std::size_t>(written), sizeof text_ - 1);
    }

    char text_[2048]{};
    std::size_t size_ = 0;
};

/// Throws an `Error` whose message is the pieces, one after another.
template <class... Pieces>
[[noreturn]] SURI_COLD void fail(Pieces... pieces) {
    Message message;
    (message.add(pieces), ...);
    message.raise();
}

template <int N>
void check_extents(char const* call, Vec<N> const& extents) {
    for (int axis = 0; axis < N; ++axis)
        if (extents[axis] < 0)
            fail(call, ": extents ", extents, " are negative on axis ", axis,
                 " (or came from an unsigned number above 2^63); extents must be 0 or more");
    if (saturating_product(extents) == overflow)
        fail(call, ": extents ", extents, " overflow a 64-bit count of elements; use smaller extents");
}

} // namespace detail
} // namespace suri
