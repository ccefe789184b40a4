#include "twins.hpp"

#include "prepare.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace suri_simd {
namespace {

/// After this many iterations, a twin stores its counts and sees whether a sample is due.
constexpr std::uint64_t strip = 1 << 16;

/// Both loops start from a block that chooses between them, and a long one can return there after any iteration.
class Twinner {
public:
    Twinner(Twin const& twin, Hooks& hooks)
        : twin_(twin), hooks_(hooks), code_(hooks.code), header_(twin.blocks.front()),
          function_(*header_->getParent()) {}

    void make() {
        copy_loop();
        add_choice();
        if (twin_.latch != nullptr)
            add_returns();
        count();
    }

private:
    llvm::BasicBlock* begin_block() {
        code_.SetInsertPoint(llvm::BasicBlock::Create(code_.getContext(), "", &function_));
        return code_.GetInsertBlock();
    }

    llvm::BasicBlock* copy(llvm::BasicBlock const* block) { return llvm::cast<llvm::BasicBlock>(copy_of_[block]); }

    void copy_loop() {
        for (llvm::BasicBlock* const block : twin_.blocks) {
            copies_.push_back(llvm::CloneBasicBlock(block, copy_of_, "", &function_));
            copy_of_[block] = copies_.back();
        }
        llvm::remapInstructionsInBlocks(copies_, copy_of_);
        for (llvm::BasicBlock* const exit : twin_.exits) {
            for (llvm::PHINode& phi : exit->phis()) {
                for (unsigned edge = 0, edges = phi.getNumIncomingValues(); edge < edges; ++edge) {
                    llvm::Value* const copied = copy_of_.lookup(phi.getIncomingValue(edge));
                    phi.addIncoming(copied != nullptr ? copied : phi.getIncomingValue(edge),
                                    copy(phi.getIncomingBlock(edge)));
                }
            }
        }
    }

    void add_choice() {
        llvm::BasicBlock* const wake = begin_block();
        hooks_.record(llvm::Constant::getNullValue(code_.getPtrTy()), 0);
        code_.CreateBr(header_);

        choice_ = begin_block();
        twin_.preheader->getTerminator()->replaceSuccessorWith(header_, choice_);
        for (auto [phi, copied] : llvm::zip(header_->phis(), copy(header_)->phis())) {
            llvm::PHINode* const first = code_.CreatePHI(phi.getType(), 3);
            first->addIncoming(phi.getIncomingValueForBlock(twin_.preheader), twin_.preheader);
            phi.setIncomingValueForBlock(twin_.preheader, first);
            copied.setIncomingValueForBlock(twin_.preheader, first);
        }
        header_->replacePhiUsesWith(twin_.preheader, wake);
        copy(header_)->replacePhiUsesWith(twin_.preheader, choice_);

        llvm::Value* is_traced = hooks_.is_tracing();
        for (auto const& [id, block] : twin_.counted) {
            is_traced = code_.CreateOr(is_traced, hooks_.is_due(id, block == header_));
            counts_.push_back(Hooks::allocate(function_, 1));
            code_.CreateStore(code_.getInt64(0), counts_.back());
        }
        iterations_ = Hooks::allocate(function_, 1);
        code_.CreateStore(code_.getInt64(0), iterations_);
        code_.CreateCondBr(is_traced, wake, copy(header_));
    }

    /// Puts a new block on the loop's back edge, and returns the block through which that leads to the choice.
    llvm::BasicBlock* fork(llvm::BasicBlock* header, llvm::BasicBlock* latch,
                           llvm::function_ref<llvm::Value*()> goes_on) {
        llvm::BasicBlock* const way_back = begin_block();
        code_.CreateBr(choice_);
        for (auto [first, phi] : llvm::zip(choice_->phis(), header->phis()))
            first.addIncoming(phi.getIncomingValueForBlock(latch), way_back);
        llvm::BasicBlock* const test = begin_block();
        code_.CreateCondBr(goes_on(), header, way_back);
        latch->getTerminator()->replaceSuccessorWith(header, test);
        header->replacePhiUsesWith(latch, test);
        return way_back;
    }

    void add_returns() {
        fork(header_, twin_.latch, [&] { return hooks_.is_tracing(); });
        llvm::BasicBlock* const way_back = fork(copy(header_), copy(twin_.latch), [&] {
            hooks_.add(iterations_, code_.getInt64(1));
            return code_.CreateICmpNE(hooks_.read(iterations_), code_.getInt64(strip));
        });
        store_counts(way_back->getTerminator());
    }

    /// The twin counts in registers, since a count in memory could alias the loop's arrays and keep it scalar.
    void count() {
        for (auto const [counted, count] : llvm::zip(twin_.counted, counts_)) {
            code_.SetInsertPoint(copy(counted.second)->getFirstInsertionPt());
            hooks_.add(count, code_.getInt64(1));
        }
        for (llvm::BasicBlock* const exit : twin_.exits)
            store_counts(&*exit->getFirstInsertionPt());
        for (llvm::BasicBlock* const block : copies_)
            if (auto const call = llvm::find_if(*block, transfers_control); call != block->end())
                store_counts(&*call);
    }

    void store_counts(llvm::Instruction* before) {
        code_.SetInsertPoint(before);
        for (auto const [counted, count] : llvm::zip(twin_.counted, counts_)) {
            hooks_.add(hooks_.counter(counted.first), hooks_.read(count));
            code_.CreateStore(code_.getInt64(0), count);
        }
    }

    Twin const& twin_;
    Hooks& hooks_;
    llvm::IRBuilder<>& code_;
    llvm::BasicBlock* header_;
    llvm::Function& function_;
    llvm::ValueToValueMapTy copy_of_;
    llvm::SmallVector<llvm::BasicBlock*> copies_;
    llvm::BasicBlock* choice_ = nullptr;
    std::vector<llvm::Value*> counts_;
    llvm::Value* iterations_ = nullptr;
};

} // namespace

void make_twin(Twin const& twin, Hooks& hooks) {
    Twinner(twin, hooks).make();
}

} // namespace suri_simd
