#include "probes.hpp"

#include "twins.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace suri_simd {
namespace {

void insert_probe(Probe const& probe, llvm::Value* buffer, Hooks& hooks) {
    llvm::IRBuilder<>& code = hooks.code;
    code.SetInsertPoint(probe.before);
    llvm::Value* records = hooks.is_tracing();
    if (probe.is_trigger)
        records = code.CreateOr(records, hooks.is_due(probe.block, true));
    if (probe.is_counted)
        hooks.add(hooks.counter(probe.block), code.getInt64(1));
    code.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(records, probe.before->getIterator(), false, hooks.rarely()));
    code.CreateStore(code.getInt64(probe.block), buffer);
    std::uint32_t length = 1;
    for (llvm::Value* const word : probe.words) {
        llvm::Value* const number = word->getType()->isPointerTy() ? code.CreatePtrToInt(word, code.getInt64Ty())
                                                                   : code.CreateZExt(word, code.getInt64Ty());
        code.CreateStore(number, code.CreateConstInBoundsGEP1_64(code.getInt64Ty(), buffer, length++));
    }
    hooks.record(buffer, length);
}

/// A function that was declared pure now writes counters.
void forget_purity(llvm::Function& function) {
    function.removeFnAttr(llvm::Attribute::Memory);
    for (llvm::Instruction& instruction : llvm::instructions(function))
        if (auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction))
            if (call->getCalledFunction() == nullptr || !call->getCalledFunction()->isDeclaration())
                call->removeFnAttr(llvm::Attribute::Memory);
}

} // namespace

void insert_probes(llvm::Module& module, Program const& program, std::vector<Sites> const& functions) {
    Hooks hooks(module, program.blocks.size());
    for (Sites const& sites : functions) {
        forget_purity(*sites.function);
        for (Twin const& twin : sites.twins)
            make_twin(twin, hooks);
        std::size_t longest = 0;
        for (Probe const& probe : sites.probes)
            longest = std::max(longest, probe.words.size());
        llvm::Value* const buffer = Hooks::allocate(*sites.function, longest + 1);
        for (Probe const& probe : sites.probes)
            insert_probe(probe, buffer, hooks);
    }
}

} // namespace suri_simd
