#include <suri/core/digest.hpp>
#include <suri/runtime/tuning_file.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

namespace suri::detail {
namespace {

std::string digest_text(std::string const& text) {
    return std::to_string(digest(text.data(), text.size()));
}

std::string entry_for(std::string const& subject, std::vector<Index> const& numbers) {
    std::string text;
    for (Index const number : numbers)
        text += ' ' + std::to_string(number);
    return "suri-tuning-1 " + digest_text(subject) + ' ' + digest_text(subject + text) + text;
}

} // namespace

std::string tuning_path(std::string_view given) {
    char const* const setting = std::getenv("SURI_TUNING_FILE");
    return std::string(given.empty() && setting != nullptr ? setting : given);
}

std::vector<Index> read_tuning(std::string const& path, std::string const& subject) {
    std::vector<Index> found;
    if (std::error_code error; !std::filesystem::is_regular_file(path, error))
        return found;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        std::istringstream words(line);
        std::string skipped;
        words >> skipped >> skipped >> skipped;
        if (std::vector<Index> const numbers(std::istream_iterator<Index>(words), {});
            line == entry_for(subject, numbers))
            found = numbers;
    }
    return found;
}

// One write, which begins with a line break too, in case the last writer was cut short.
void write_tuning(std::string const& path, std::string const& subject, std::vector<Index> const& numbers) {
    if (std::error_code error; !std::filesystem::exists(path, error) || std::filesystem::is_regular_file(path, error))
        std::ofstream(path, std::ios::app) << '\n' + entry_for(subject, numbers) + '\n';
}

} // namespace suri::detail
