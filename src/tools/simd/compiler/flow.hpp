// Translates a function's instructions into the steps by which values flow.
#pragma once

#include "places.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

namespace suri_simd {

class Flow {
public:
    using BlockIds = llvm::DenseMap<llvm::BasicBlock const*, Id>;

    Flow(llvm::Function& function, llvm::LoopInfo const& loops, BlockIds const& ids, Places const& places,
         Program& program);

    /// Fills in the block's steps, and returns the words of its record. The blocks that dominate it must come first.
    std::vector<llvm::Value*> translate(llvm::BasicBlock& source);

    /// Says which values a block takes over from its predecessors, once all have been translated.
    void connect(llvm::BasicBlock const& source);

    Slot slot_count() const { return slot_count_; }

private:
    using Slots = std::vector<Slot>;

    struct Element {
        std::uint32_t offset;
        std::uint8_t bytes;
    };

    void find_dependent_values();
    std::vector<Element> elements_of(llvm::Type* type) const;
    Slots slots_of(llvm::Value const* value) const;
    Id word(llvm::Value* value);
    Slot emit(Step step);

    Slots translate(llvm::Instruction& instruction);
    Slots merge(llvm::PHINode const& phi);
    Slots load(llvm::Type* type, llvm::Value* address);
    void store(llvm::Type* type, Slots const& slots, llvm::Value* address);
    void store(llvm::Value const* value, llvm::Value* address) { store(value->getType(), slots_of(value), address); }
    Slots exchange(llvm::Instruction& atomic);
    Slots compute(llvm::Instruction& instruction, std::vector<Instruction> const& operations);
    Slots rearrange(llvm::Instruction const& instruction);
    Slots combine(llvm::Instruction const& instruction);
    Slots call(llvm::CallBase& instruction);
    void send(llvm::Instruction& instruction);
    Slots receive(llvm::Type* type, Slot& next);
    void receive_arguments();
    void receive_result(llvm::BasicBlock& source);

    llvm::Function& function_;
    llvm::DataLayout const& layout_;
    llvm::LoopInfo const& loops_;
    BlockIds const& ids_;
    Places const& places_;
    Program& program_;
    llvm::DenseSet<llvm::Value const*> dependent_; ///< the values that can depend on floating-point arithmetic
    llvm::DenseMap<llvm::Value const*, Slots> slots_;
    Slot slot_count_ = constant + 1;
    Id block_ = none;
    std::vector<llvm::Value*> words_;
};

} // namespace suri_simd
