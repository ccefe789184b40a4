#include "hooks.hpp"

#include "../runtime/channel.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace suri_simd {

Hooks::Hooks(llvm::Module& module, std::size_t blocks) : code(module.getContext()) {
    auto const declare = [&](char const* name, llvm::Type* type) {
        return llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(name, type));
    };
    auto const define = [&](char const* name, llvm::Constant* value) {
        llvm::GlobalVariable* const variable = declare(name, value->getType());
        variable->setInitializer(value);
        variable->setDSOLocal(true);
        return variable;
    };
    std::uint64_t const bytes = counter_bytes(blocks);
    counters_ =
        define("suri_simd_counters", llvm::Constant::getNullValue(llvm::ArrayType::get(code.getInt8Ty(), bytes)));
    counters_->setAlignment(llvm::Align(largest_page));
    define("suri_simd_counter_bytes", code.getInt64(bytes));
    is_tracing_ = declare("suri_simd_is_tracing", code.getInt8Ty());
    is_tracing_->setThreadLocalMode(llvm::GlobalValue::LocalExecTLSModel);
    record_ = module.getOrInsertFunction("suri_simd_record", code.getVoidTy(), code.getPtrTy(), code.getInt32Ty());
    llvm::cast<llvm::Function>(record_.getCallee())->setDoesNotThrow();
}

llvm::Value* Hooks::allocate(llvm::Function& function, std::size_t words) {
    llvm::IRBuilder<> entry(&function.getEntryBlock().front());
    return entry.CreateAlloca(llvm::ArrayType::get(entry.getInt64Ty(), words));
}

llvm::Value* Hooks::counter(Id block) {
    return code.CreateConstInBoundsGEP1_64(code.getInt8Ty(), counters_, block * sizeof(Counter));
}

llvm::Value* Hooks::is_tracing() {
    return code.CreateIsNotNull(code.CreateLoad(code.getInt8Ty(), code.CreateThreadLocalAddress(is_tracing_)));
}

llvm::Value* Hooks::is_due(Id block, bool is_next) {
    llvm::Value* const count = read(counter(block));
    llvm::Value* const due =
        read(code.CreateConstInBoundsGEP1_64(code.getInt8Ty(), counter(block), offsetof(Counter, due)));
    return is_next ? code.CreateICmpUGE(count, due) : code.CreateICmpUGT(count, due);
}

llvm::MDNode* Hooks::rarely() {
    return llvm::MDBuilder(code.getContext()).createUnlikelyBranchWeights();
}

} // namespace suri_simd
