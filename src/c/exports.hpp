#pragma once

#include <suri/export.hpp>

namespace suri::detail {

/// Returns the first exported backend if `name` is empty. Throws if no step was exported for the backend and `axes`.
ExportedBackend const& exported_backend(std::string_view name, int axes);

/// Throws unless exactly one step has the name.
StepMaker const& exported_step(std::string_view name, ExportedBackend const& backend);

} // namespace suri::detail
