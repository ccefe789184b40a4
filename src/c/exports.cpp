#include "exports.hpp"

#include <algorithm>
#include <deque>
#include <set>

namespace suri::detail {
namespace {

struct Exported {
    std::string name;
    ExportedBackend backend;
    Shared<StepMaker> maker;
};

std::deque<Exported>& all_exports() {
    static std::deque<Exported> all;
    return all;
}

std::string listed(std::set<std::string> const& names) {
    std::string text;
    for (auto const& name : names)
        text += join({text.empty() ? "" : ", ", name});
    return text;
}

} // namespace

void add_export(std::string_view name, ExportedBackend const& backend, Shared<StepMaker> const& maker) {
    all_exports().push_back({std::string(name), backend, maker});
}

ExportedBackend const& exported_backend(std::string_view name, int axes) {
    std::set<std::string> others;
    for (auto const& exported : all_exports()) {
        if (exported.backend.axes != axes)
            continue;
        if (name.empty() || exported.backend.name == name)
            return exported.backend;
        others.emplace(exported.backend.name);
    }
    if (others.empty())
        fail({"no step is exported for grids of ", axes, " axes; declare a suri::stencil::Export<", axes,
              "> in a source of the program itself, since a linker drops it from a static library"});
    fail({"there is no backend \"", name, "\" in this program; it has ", listed(others)});
}

StepMaker const& exported_step(std::string_view name, ExportedBackend const& backend) {
    std::set<std::string> others;
    StepMaker const* found = nullptr;
    for (auto const& exported : all_exports()) {
        if (exported.backend.axes != backend.axes || exported.backend.name != backend.name)
            continue;
        if (exported.name == name && found != nullptr)
            fail({"two steps are exported as \"", name, "\"; rename one"});
        found = exported.name == name ? &*exported.maker : found;
        others.insert(join({"\"", exported.name, "\""}));
    }
    if (found == nullptr)
        fail({"no step \"", name, "\" is exported for ", backend.axes, " axes on ", backend.name, "; there is ",
              listed(others)});
    return *found;
}

} // namespace suri::detail
