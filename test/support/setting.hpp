#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace test {

/// Sets an environment variable for a scope.
class Setting {
public:
    Setting(char const* name, std::string const& value) : name_(name) {
        if (char const* const before = std::getenv(name))
            before_ = before;
        setenv(name, value.c_str(), 1);
    }

    Setting(Setting const&) = delete;
    Setting& operator=(Setting const&) = delete;
    ~Setting() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

private:
    char const* name_;
    std::optional<std::string> before_;
};

} // namespace test
