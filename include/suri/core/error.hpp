#pragma once

#include <suri/core/vec.hpp>

#include <initializer_list>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

namespace suri {

/// Every exception that Suri throws derives from this. The message names the argument, the limit and the remedy.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

namespace detail {

/// Holds the compiler's signature of `type_name<T>`, which contains the name of `T`.
struct TypeName {
    char const* signature;
};

template <class T>
constexpr TypeName type_name() {
    return TypeName{__PRETTY_FUNCTION__};
}

/// Returns the type's name without its namespaces and template arguments.
std::string_view short_name(TypeName type);

/// A piece is one part of an error's message. It only refers to its value, so that no text is built unless something
/// has failed.
struct Piece {
    template <class T>
    Piece(T const& given) : value(&given), print(&append_to<T>) {}
    Piece(char const* text) : value(text), print(&append_text) {}
    Piece(char* text) : value(text), print(&append_text) {}

    void const* value;
    void (*print)(std::string& message, void const* value);

private:
    static void append_text(std::string& message, void const* text);

    // error.cpp instantiates this for text, numbers, vectors and type names.
    template <class T>
    static void append_to(std::string& message, void const* value);
};

using Pieces = std::initializer_list<Piece>;

std::string join(Pieces pieces);

/// Throws an `Error` whose message is the pieces, one after another.
[[noreturn]] void fail(Pieces pieces);

/// Writes one line to standard error, about something that the user should know but that does not stop the run.
void warn(Pieces pieces);

/// Calls `work` and returns its result. If the host runs out of memory, throws an `Error` that says `what` needed it.
template <class Work>
decltype(auto) within_memory(Pieces what, Work const& work) {
    try {
        return work();
    } catch (std::bad_alloc const&) {
        fail(Pieces{"the host has no memory left for ", join(what)});
    }
}

/// Throws if an extent is negative, or if their product overflows.
void check_extents(char const* call, AnyVec const& extents);

/// Throws unless the box from `lo` to `hi` lies within `extents`.
void check_box(Pieces call, AnyVec const& lo, AnyVec const& hi, AnyVec const& extents);

} // namespace detail
} // namespace suri
