// Writes the code by which the program reaches its counters and the run-time library.
#pragma once

#include "../program.hpp"

#include <llvm/IR/IRBuilder.h>

namespace suri_simd {

/// Each function inserts its code where `code` stands.
class Hooks {
public:
    Hooks(llvm::Module& module, std::size_t blocks);

    /// Makes a local variable of that many words, in the function's first block.
    static llvm::Value* allocate(llvm::Function& function, std::size_t words);

    llvm::Value* counter(Id block);
    llvm::Value* read(llvm::Value* address) { return code.CreateLoad(code.getInt64Ty(), address); }
    void add(llvm::Value* address, llvm::Value* amount) {
        code.CreateStore(code.CreateAdd(read(address), amount), address);
    }

    llvm::Value* is_tracing();

    /// With `is_next`, the execution of the block that is about to begin counts too.
    llvm::Value* is_due(Id block, bool is_next);

    void record(llvm::Value* words, std::uint32_t length) { code.CreateCall(record_, {words, code.getInt32(length)}); }
    llvm::MDNode* rarely();

    llvm::IRBuilder<> code;

private:
    llvm::GlobalVariable* counters_;
    llvm::GlobalVariable* is_tracing_;
    llvm::FunctionCallee record_;
};

} // namespace suri_simd
