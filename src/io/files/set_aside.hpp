// A file that a run would destroy is renamed to NAME.old-1, NAME.old-2 and so on. No such name is used twice.
#pragma once

#include <string>
#include <vector>

namespace suri::detail {

/// Renames the file, and returns its new path.
std::string set_aside(std::string const& path);

/// Returns the newest name that `set_aside` has given to the path, or an empty text.
std::string last_set_aside(std::string const& path);

/// Moves the file and those of its `companions` that exist into a new folder. Returns the folder's path.
std::string set_aside_together(std::string const& path, std::vector<std::string> const& companions);

bool have_same_bytes(std::string const& path, std::string const& other);

} // namespace suri::detail
