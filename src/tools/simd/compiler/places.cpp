#include "places.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <cstdlib>
#include <filesystem>

namespace suri_simd {

std::string name_of(llvm::Function const& function) {
    // A suffix marks a copy, or the body of a parallel region.
    std::string const symbol = function.getName().split('.').first.str();
    if (symbol.starts_with("_Q")) // flang writes scopes and names in lower case, with a capital before each.
        return symbol.substr(symbol.find_last_of("PQ") + 1);
    if (llvm::ItaniumPartialDemangler demangler; !demangler.partialDemangle(symbol.c_str()) && demangler.isFunction()) {
        std::unique_ptr<char, void (*)(void*)> const text(demangler.getFunctionName(nullptr, nullptr), std::free);
        llvm::SmallVector<llvm::StringRef> parts;
        llvm::StringRef(text.get()).split(parts, "(anonymous namespace)::");
        return llvm::join(parts, "");
    }
    auto const* const unit = function.getSubprogram() != nullptr ? function.getSubprogram()->getUnit() : nullptr;
    bool const is_fortran = unit != nullptr && unit->getProducer().contains_insensitive("flang");
    return is_fortran && symbol.ends_with('_') ? symbol.substr(0, symbol.size() - 1) : symbol;
}

Places::Places(llvm::Module const& module, std::vector<std::string> system_folders)
    : system_folders_(std::move(system_folders)) {
    for (llvm::Function const& function : module)
        if (!function.isDeclaration() && function.getSubprogram() != nullptr)
            names_[function.getSubprogram()] = name_of(function);
}

Place Places::exactly(llvm::DILocation const* location) const {
    if (location == nullptr)
        return {};
    auto const path = std::filesystem::path(location->getDirectory().str()) / location->getFilename().str();
    std::string const file = path.lexically_normal();
    bool const is_in_library =
        llvm::any_of(system_folders_, [&](auto const& folder) { return llvm::StringRef(file).contains(folder); });
    return {file, location->getLine(), location->getColumn(), is_in_library};
}

std::string Places::function(llvm::DILocation const* location, llvm::Function const& holder) const {
    if (location != nullptr)
        if (auto const known = names_.find(in_users_code(location)->getScope()->getSubprogram()); known != names_.end())
            return known->second;
    return name_of(holder);
}

llvm::DILocation const* Places::in_users_code(llvm::DILocation const* location) const {
    for (auto const* call = location; call != nullptr; call = call->getInlinedAt())
        if (is_users(call))
            return call;
    return location;
}

} // namespace suri_simd
