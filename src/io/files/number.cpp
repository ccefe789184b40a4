#include <suri/io/number.hpp>

#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <string>

namespace suri::detail {

std::from_chars_result read_number(std::string_view text, double& number) {
    static auto* const c_locale = newlocale(LC_NUMERIC_MASK, "C", nullptr);
    std::string const word(text.substr(0, text.find(' ')));
    char* end = nullptr;
    errno = 0;
    double const value = strtod_l(word.c_str(), &end, c_locale);
    char const* const rest = text.data() + (end - word.c_str());
    if (rest == text.data())
        return {rest, std::errc::invalid_argument};
    if (errno == ERANGE && std::isinf(value))
        return {rest, std::errc::result_out_of_range};
    number = value;
    return {rest, std::errc{}};
}

} // namespace suri::detail
