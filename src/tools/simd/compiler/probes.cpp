#include "probes.hpp"

#include "../runtime/channel.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace suri_simd {
namespace {

class Prober {
public:
    Prober(llvm::Module& module, Program const& program) : code_(module.getContext()) {
        std::uint64_t const bytes = counter_bytes(program.blocks.size());
        auto const define = [&](char const* name, bool is_constant, llvm::Constant* value) {
            auto* const variable = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(name, value->getType()));
            variable->setInitializer(value);
            variable->setConstant(is_constant);
            variable->setDSOLocal(true);
            return variable;
        };
        counters_ = define("suri_simd_counters", false,
                           llvm::Constant::getNullValue(llvm::ArrayType::get(code_.getInt8Ty(), bytes)));
        counters_->setAlignment(llvm::Align(largest_page));
        define("suri_simd_counter_bytes", true, code_.getInt64(bytes));
        is_tracing_ =
            llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal("suri_simd_is_tracing", code_.getInt8Ty()));
        is_tracing_->setThreadLocalMode(llvm::GlobalValue::LocalExecTLSModel);
        record_ =
            module.getOrInsertFunction("suri_simd_record", code_.getVoidTy(), code_.getPtrTy(), code_.getInt32Ty());
        llvm::cast<llvm::Function>(record_.getCallee())->setDoesNotThrow();
    }

    void insert(Sites const& sites) {
        ProbeOfBlock probes;
        std::size_t longest = 0;
        for (Probe const& probe : sites.probes) {
            probes[probe.before->getParent()] = &probe;
            longest = std::max(longest, probe.words.size());
        }
        buffer_ = allocate(*sites.function, longest + 1);
        for (Twin const& twin : sites.twins)
            make_twin(twin, probes);
        for (Probe const& probe : sites.probes)
            insert(probe);
    }

private:
    using ProbeOfBlock = llvm::DenseMap<llvm::BasicBlock const*, Probe const*>;

    llvm::Value* allocate(llvm::Function& function, std::size_t words) {
        code_.SetInsertPoint(&function.getEntryBlock().front());
        return code_.CreateAlloca(llvm::ArrayType::get(code_.getInt64Ty(), words));
    }

    llvm::Value* counter(Id block, std::size_t member = offsetof(Counter, count)) {
        return code_.CreateConstInBoundsGEP1_64(code_.getInt8Ty(), counters_, block * sizeof(Counter) + member);
    }

    llvm::Value* read(llvm::Value* address) { return code_.CreateLoad(code_.getInt64Ty(), address); }

    void add(llvm::Value* address, llvm::Value* amount) {
        code_.CreateStore(code_.CreateAdd(read(address), amount), address);
    }

    llvm::Value* is_tracing() {
        return code_.CreateIsNotNull(code_.CreateLoad(code_.getInt8Ty(), code_.CreateThreadLocalAddress(is_tracing_)));
    }

    llvm::Value* must_record(Probe const& probe) {
        llvm::Value* const tracing = is_tracing();
        if (!probe.is_trigger)
            return tracing;
        llvm::Value* const count = read(counter(probe.block));
        return code_.CreateOr(tracing, code_.CreateICmpUGE(count, read(counter(probe.block, offsetof(Counter, due)))));
    }

    llvm::MDNode* rarely() { return llvm::MDBuilder(code_.getContext()).createUnlikelyBranchWeights(); }

    void insert(Probe const& probe) {
        code_.SetInsertPoint(probe.before);
        llvm::Value* const records = must_record(probe);
        if (probe.is_counted)
            add(counter(probe.block), code_.getInt64(1));
        code_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(records, probe.before->getIterator(), false, rarely()));
        code_.CreateStore(code_.getInt64(probe.block), buffer_);
        std::uint32_t length = 1;
        for (llvm::Value* const word : probe.words) {
            llvm::Value* const number = word->getType()->isPointerTy() ? code_.CreatePtrToInt(word, code_.getInt64Ty())
                                                                       : code_.CreateZExt(word, code_.getInt64Ty());
            code_.CreateStore(number, code_.CreateConstInBoundsGEP1_64(code_.getInt64Ty(), buffer_, length++));
        }
        code_.CreateCall(record_, {buffer_, code_.getInt32(length)});
    }

    /// The loop itself gets the probes later. It runs while the thread is traced, and then hands over to its copy.
    void make_twin(Twin const& twin, ProbeOfBlock const& probes) {
        llvm::BasicBlock* const header = twin.blocks.front();
        llvm::Function& function = *header->getParent();
        llvm::ValueToValueMapTy copy_of;
        llvm::SmallVector<llvm::BasicBlock*> copies;
        for (llvm::BasicBlock* const block : twin.blocks) {
            copies.push_back(llvm::CloneBasicBlock(block, copy_of, "", &function));
            copy_of[block] = copies.back();
        }
        llvm::remapInstructionsInBlocks(copies, copy_of);
        for (llvm::BasicBlock* const exit : twin.exits) {
            for (llvm::PHINode& phi : exit->phis()) {
                for (unsigned edge = 0, edges = phi.getNumIncomingValues(); edge < edges; ++edge) {
                    llvm::Value* const copy = copy_of.lookup(phi.getIncomingValue(edge));
                    phi.addIncoming(copy != nullptr ? copy : phi.getIncomingValue(edge),
                                    llvm::cast<llvm::BasicBlock>(copy_of[phi.getIncomingBlock(edge)]));
                }
            }
        }

        auto* const start = llvm::BasicBlock::Create(code_.getContext(), "", &function);
        llvm::SmallVector<llvm::BasicBlock*> forks;
        for (llvm::BasicBlock* const before : {twin.preheader, twin.latch}) {
            if (before == nullptr)
                continue;
            forks.push_back(llvm::BasicBlock::Create(code_.getContext(), "", &function));
            before->getTerminator()->replaceSuccessorWith(header, forks.back());
            header->replacePhiUsesWith(before, forks.back());
            code_.SetInsertPoint(forks.back());
            code_.CreateCondBr(before == twin.latch ? is_tracing() : must_record(*probes.lookup(header)), header,
                               start);
        }
        code_.SetInsertPoint(start);
        for (auto [phi, copy] : llvm::zip(header->phis(), copies.front()->phis())) {
            llvm::PHINode* const first = code_.CreatePHI(phi.getType(), 2);
            for (llvm::BasicBlock* const fork : forks)
                first->addIncoming(phi.getIncomingValueForBlock(fork), fork);
            copy.setIncomingValueForBlock(twin.preheader, first);
            copy.replaceIncomingBlockWith(twin.preheader, start);
        }
        code_.CreateBr(copies.front());

        for (auto const [block, copy] : llvm::zip(twin.blocks, copies))
            if (Probe const* const probe = probes.lookup(block); probe != nullptr && probe->is_counted)
                count_in_register(probe->block, *copy, *forks.front(), twin.exits);
    }

    /// A count in memory could alias the loop's arrays, and would keep it from being vectorised.
    void count_in_register(Id id, llvm::BasicBlock& block, llvm::BasicBlock& before,
                           llvm::ArrayRef<llvm::BasicBlock*> exits) {
        llvm::Value* const count = allocate(*block.getParent(), 1);
        code_.SetInsertPoint(before.getTerminator());
        code_.CreateStore(code_.getInt64(0), count);
        code_.SetInsertPoint(block.getTerminator());
        add(count, code_.getInt64(1));
        for (llvm::BasicBlock* const exit : exits) {
            code_.SetInsertPoint(exit->getFirstInsertionPt());
            add(counter(id), read(count));
        }
    }

    llvm::IRBuilder<> code_;
    llvm::GlobalVariable* counters_;
    llvm::GlobalVariable* is_tracing_;
    llvm::FunctionCallee record_;
    llvm::Value* buffer_ = nullptr;
};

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
    Prober prober(module, program);
    for (Sites const& sites : functions) {
        forget_purity(*sites.function);
        prober.insert(sites);
    }
}

} // namespace suri_simd
