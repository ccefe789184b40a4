#pragma once

#include <suri/export.hpp>

namespace suri::detail {

/// With no name, the first that was exported. Throws if no step was exported for it, and so many axes.
ExportedBackend const& exported_backend(std::string_view name, int axes);

/// Throws unless exactly one step has the name.
StepMaker const& exported_step(std::string_view name, ExportedBackend const& backend);

} // namespace suri::detail
