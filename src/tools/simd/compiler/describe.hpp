// Adds a function to the program's description, and chooses where it needs probes.
#pragma once

#include "places.hpp"

namespace suri_simd {

/// A block that is counted, traced, or both.
struct Probe {
    Id block;
    llvm::Instruction* before;
    std::vector<llvm::Value*> words;
    bool is_counted;
    bool is_trigger;
};

/// A loop that calls none of the program's functions. It gets a second copy that is not traced and that the compiler
/// can vectorise.
struct Twin {
    std::vector<llvm::BasicBlock*> blocks; ///< beginning with its header
    std::vector<llvm::BasicBlock*> exits;
    llvm::BasicBlock* preheader;
    llvm::BasicBlock* latch; ///< or null, if the loop is so short that a trace need not stop within it
    std::vector<std::pair<Id, llvm::BasicBlock*>> counted{};
};

struct Sites {
    llvm::Function* function;
    std::vector<Probe> probes;
    std::vector<Twin> twins;
};

Sites describe(llvm::Function& function, Places const& places, Program& program);

} // namespace suri_simd
