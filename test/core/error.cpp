#include <support/catch.hpp>

namespace {

using suri::detail::join;
using suri::detail::type_name;

template <class T>
struct Outer {
    struct Inner {};
};

} // namespace

static_assert(std::derived_from<suri::Error, std::runtime_error>);

TEST_CASE("a message is its pieces, of any length") {
    CHECK(join({"a ", 1, " ", suri::Index{-2}, " ", 0.25, " ", suri::Vec{3, 4}}) == "a 1 -2 0.25 {3, 4}");
    std::string const name = std::string(5000, 'x') + "%s";
    CHECK(join({name}) == name);
}

TEST_CASE("a type is named without its scopes and arguments") {
    auto const lambda = [](int) {};
    CHECK(join({type_name<suri::Error>()}) == "Error");
    CHECK(join({type_name<Outer<suri::Vec<2>>>()}) == "Outer");
    CHECK(join({type_name<Outer<std::string>::Inner>()}) == "Inner");
    CHECK(join({type_name<decltype(lambda)>()}) == "lambda");
}
