// Finds where in the user's sources a piece of inlined code belongs.
#pragma once

#include "../program.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace suri_simd {

class Places {
public:
    /// The module's functions must not have been inlined yet, since their names are taken here.
    Places(llvm::Module const& module, std::vector<std::string> system_folders);

    Place exactly(llvm::DILocation const* location) const;

    bool is_users(llvm::DILocation const* location) const { return !exactly(location).is_in_library; }

    /// These take the innermost of the inlined calls that lies outside the system's folders.
    Place place(llvm::DILocation const* location) const { return exactly(in_users_code(location)); }
    std::string function(llvm::DILocation const* location, llvm::Function const& holder) const;

private:
    llvm::DILocation const* in_users_code(llvm::DILocation const* location) const;

    std::vector<std::string> system_folders_;
    llvm::DenseMap<llvm::DISubprogram const*, std::string> names_;
};

/// Returns the function's name as its author wrote it, with its namespaces and without its parameters.
std::string name_of(llvm::Function const& function);

} // namespace suri_simd
