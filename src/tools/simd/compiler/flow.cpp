#include "flow.hpp"

#include "arithmetic.hpp"
#include "prepare.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace suri_simd {
namespace {

using Kind = Step::Kind;

/// Of a larger array in a register, which is usually text, only the start is followed.
constexpr std::uint64_t most_elements = 64;

/// Whether the address is in an element of an array of structs, or in a struct that the function is given.
bool is_member(llvm::Value const* address) {
    for (; auto const* const step = llvm::dyn_cast<llvm::GEPOperator>(address); address = step->getPointerOperand()) {
        if (step->getSourceElementType()->isStructTy() && llvm::isa<llvm::Argument>(step->getPointerOperand()))
            return true;
        for (auto index = llvm::gep_type_begin(step); index != llvm::gep_type_end(step); ++index)
            if (!llvm::isa<llvm::Constant>(index.getOperand()) && index.getIndexedType()->isStructTy())
                return true;
    }
    return llvm::isa<llvm::PHINode>(address) && llvm::any_of(address->users(), [](llvm::User const* user) {
               auto const* const step = llvm::dyn_cast<llvm::GEPOperator>(user);
               return step != nullptr && step->getSourceElementType()->isStructTy();
           });
}

/// Pointers in memory are not followed: they are many, and hardly ever come from floating-point arithmetic.
bool is_followed_in_memory(llvm::Type const* type) {
    return type->isSized() && !type->isPtrOrPtrVectorTy();
}

bool keeps_its_value(llvm::Instruction const& instruction) {
    return llvm::isa<llvm::CastInst, llvm::FreezeInst>(instruction) &&
           !llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction);
}

} // namespace

Flow::Flow(llvm::Function& function, llvm::LoopInfo const& loops, BlockIds const& ids, Places const& places,
           Program& program)
    : function_(function), layout_(function.getParent()->getDataLayout()), loops_(loops), ids_(ids), places_(places),
      program_(program) {
    find_dependent_values();
}

void Flow::find_dependent_values() {
    std::vector<llvm::Value const*> open;
    for (llvm::Argument const& argument : function_.args())
        if (is_followed_in_memory(argument.getType()))
            open.push_back(&argument);
    for (llvm::Instruction const& instruction : llvm::instructions(function_))
        if (instruction.mayReadFromMemory() || llvm::isa<llvm::CallBase>(instruction)
                ? is_followed_in_memory(instruction.getType())
                : !arithmetic_of(instruction, loops_).empty())
            open.push_back(&instruction);
    while (!open.empty()) {
        llvm::Value const* const value = open.back();
        open.pop_back();
        if (dependent_.insert(value).second)
            open.insert(open.end(), value->user_begin(), value->user_end());
    }
}

std::vector<Flow::Element> Flow::elements_of(llvm::Type* type) const {
    std::vector<Element> elements;
    auto const append = [&](llvm::Type* part, std::uint64_t offset) {
        for (Element const element : elements_of(part))
            elements.push_back({element.offset + static_cast<std::uint32_t>(offset), element.bytes});
    };
    if (!type->isSized())
        return elements;
    if (auto* const record = llvm::dyn_cast<llvm::StructType>(type)) {
        for (unsigned member = 0; member < record->getNumElements(); ++member)
            append(record->getElementType(member),
                   layout_.getStructLayout(record)->getElementOffset(member).getKnownMinValue());
    } else if (type->isArrayTy() || llvm::isa<llvm::FixedVectorType>(type)) {
        llvm::Type* const part = type->getContainedType(0);
        std::uint64_t const count =
            type->isArrayTy() ? type->getArrayNumElements() : llvm::cast<llvm::FixedVectorType>(type)->getNumElements();
        for (std::uint64_t index = 0; index < std::min(count, most_elements); ++index)
            append(part, index * layout_.getTypeAllocSize(part));
    } else {
        elements.push_back({0, static_cast<std::uint8_t>(layout_.getTypeAllocSize(type).getKnownMinValue())});
    }
    return elements;
}

Flow::Slots Flow::slots_of(llvm::Value const* value) const {
    Slots slots = slots_.lookup(value);
    slots.resize(elements_of(value->getType()).size(), constant);
    return slots;
}

Id Flow::word(llvm::Value* value) {
    words_.push_back(value);
    return static_cast<Id>(words_.size() - 1);
}

Slot Flow::emit(Step step) {
    if (llvm::is_contained({Kind::load, Kind::compute, Kind::join, Kind::receive}, step.kind))
        step.result = slot_count_++;
    program_.blocks[block_].steps.push_back(step);
    return step.result;
}

std::vector<llvm::Value*> Flow::translate(llvm::BasicBlock& source) {
    block_ = ids_.lookup(&source);
    if (source.isEntryBlock())
        receive_arguments();
    receive_result(source);
    for (llvm::Instruction& instruction : source)
        if (Slots slots = translate(instruction); !slots.empty())
            slots_[&instruction] = std::move(slots);
    program_.blocks[block_].words = static_cast<unsigned>(words_.size());
    return std::exchange(words_, {});
}

Flow::Slots Flow::translate(llvm::Instruction& instruction) {
    if (auto const operations = arithmetic_of(instruction, loops_); !operations.empty())
        return compute(instruction, operations);
    if (auto* const write = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
        store(write->getValueOperand(), write->getPointerOperand());
        return {};
    }
    if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
        return exchange(instruction);
    if (llvm::isa<llvm::ReturnInst>(instruction)) {
        send(instruction);
        return {};
    }
    if (auto* const callee = llvm::dyn_cast<llvm::CallBase>(&instruction))
        return call(*callee);
    if (!dependent_.contains(&instruction))
        return {};
    if (auto* const read = llvm::dyn_cast<llvm::LoadInst>(&instruction))
        return load(read->getType(), read->getPointerOperand());
    if (auto const* const phi = llvm::dyn_cast<llvm::PHINode>(&instruction))
        return merge(*phi);
    Slots slots = rearrange(instruction);
    return slots.empty() ? combine(instruction) : slots;
}

Flow::Slots Flow::merge(llvm::PHINode const& phi) {
    Slots slots = slots_of(&phi);
    for (Slot& slot : slots)
        program_.blocks[block_].merged.push_back(slot = slot_count_++);
    return slots;
}

void Flow::connect(llvm::BasicBlock const& source) {
    Block& block = program_.blocks[ids_.lookup(&source)];
    if (block.merged.empty())
        return;
    for (llvm::BasicBlock const* const predecessor : llvm::predecessors(&source)) {
        Incoming incoming{ids_.lookup(predecessor), {}};
        for (llvm::PHINode const& phi : source.phis())
            if (dependent_.contains(&phi))
                llvm::append_range(incoming.values, slots_of(phi.getIncomingValueForBlock(predecessor)));
        block.incoming.push_back(std::move(incoming));
    }
}

Flow::Slots Flow::load(llvm::Type* type, llvm::Value* address) {
    if (!is_followed_in_memory(type))
        return slots_of(address);
    Step step{.kind = Kind::load, .is_member = is_member(address), .a = slots_of(address)[0], .index = word(address)};
    Slots slots;
    for (Element const element : elements_of(type)) {
        step.bytes = element.bytes;
        step.offset = element.offset;
        slots.push_back(emit(step));
    }
    return slots;
}

void Flow::store(llvm::Type* type, Slots const& slots, llvm::Value* address) {
    if (!is_followed_in_memory(type))
        return;
    Step step{.kind = Kind::store, .is_member = is_member(address), .index = word(address)};
    auto const elements = elements_of(type);
    for (auto const [element, slot] : llvm::zip(elements, slots)) {
        step.bytes = element.bytes;
        step.offset = element.offset;
        step.a = slot;
        emit(step);
    }
}

/// The address is the first operand of an atomic instruction, and the new value is its last.
Flow::Slots Flow::exchange(llvm::Instruction& atomic) {
    llvm::Value const* const operand = atomic.op_end()[-1];
    Slots old = load(operand->getType(), atomic.getOperand(0));
    Slots changed = slots_of(operand);
    for (auto [slot, before] : llvm::zip(changed, old))
        slot = emit({.kind = Kind::join, .a = before, .b = slot});
    store(operand->getType(), changed, atomic.getOperand(0));
    return old;
}

Flow::Slots Flow::compute(llvm::Instruction& instruction, std::vector<Instruction> const& operations) {
    auto* const callee = llvm::dyn_cast<llvm::CallBase>(&instruction);
    std::vector<Slots> operands;
    for (llvm::Value const* const operand : callee != nullptr ? callee->args() : instruction.operands())
        if (is_followed_in_memory(operand->getType()))
            operands.push_back(slots_of(operand));
    // A function of complex numbers is one operation, though it has several numbers in each operand and in its result.
    std::size_t const results = slots_of(&instruction).size();
    bool const is_by_lane = (callee == nullptr || callee->getIntrinsicID() != llvm::Intrinsic::not_intrinsic) &&
                            llvm::all_of(operands, [&](Slots const& slots) { return slots.size() == results; });
    std::size_t const lanes = is_by_lane ? results : 1;

    auto const first = static_cast<Id>(program_.instructions.size());
    for (Instruction operation : operations) {
        operation.place = places_.place(instruction.getDebugLoc());
        operation.function = places_.function(instruction.getDebugLoc(), function_);
        operation.lanes = static_cast<unsigned>(lanes);
        operation.block = block_;
        program_.instructions.push_back(std::move(operation));
    }
    Slots slots;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        Slots inputs;
        for (Slots const& operand : operands)
            llvm::append_range(inputs, is_by_lane ? llvm::ArrayRef(operand[lane]) : llvm::ArrayRef(operand));
        inputs.resize(std::max(inputs.size(), operations.size() + 1), constant);
        for (; inputs.size() > operations.size() + 1; inputs.pop_back())
            inputs.end()[-2] = emit({.kind = Kind::join, .a = inputs.end()[-2], .b = inputs.back()});
        Slot value = inputs[0];
        for (Id index = 0; index < operations.size(); ++index)
            value = emit({.kind = Kind::compute, .a = value, .b = inputs[index + 1], .index = first + index});
        slots.push_back(value);
    }
    if (callee != nullptr && writes_results(*callee))
        for (llvm::Value* const address : llvm::drop_begin(callee->args()))
            store(callee->getArgOperand(0)->getType(), slots, address);
    slots.resize(results, slots.back());
    return slots;
}

/// Gives no slots unless the instruction only copies, converts, packs or unpacks values.
Flow::Slots Flow::rearrange(llvm::Instruction const& instruction) {
    if (instruction.getNumOperands() == 0)
        return {};
    Slots slots = slots_of(instruction.getOperand(0));
    std::size_t const count = slots_of(&instruction).size();
    auto const slice = [&](std::size_t first) {
        slots.resize(std::max(slots.size(), first + count), constant);
        return Slots(llvm::ArrayRef(slots).slice(first, count));
    };
    auto const replace = [&](std::size_t position) {
        for (Slot const slot : slots_of(instruction.getOperand(1)))
            if (position < slots.size())
                slots[position++] = slot;
        return slots;
    };
    auto const position_of = [&](llvm::ArrayRef<unsigned> indices) {
        std::size_t position = 0;
        llvm::Type* type = instruction.getOperand(0)->getType();
        for (unsigned const index : indices) {
            for (unsigned before = 0; before < index; ++before)
                position += elements_of(llvm::ExtractValueInst::getIndexedType(type, before)).size();
            type = llvm::ExtractValueInst::getIndexedType(type, index);
        }
        return position;
    };

    if (keeps_its_value(instruction) && slots.size() == count)
        return slots;
    if (auto const* const extract = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction))
        return slice(position_of(extract->getIndices()));
    if (auto const* const insert = llvm::dyn_cast<llvm::InsertValueInst>(&instruction))
        return replace(position_of(insert->getIndices()));
    if (auto const* const shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
        llvm::append_range(slots, slots_of(shuffle->getOperand(1)));
        Slots shuffled;
        for (int const lane : shuffle->getShuffleMask())
            shuffled.push_back(static_cast<std::size_t>(lane) < slots.size() ? slots.begin()[lane] : constant);
        return shuffled;
    }
    if (auto const* const lane = llvm::dyn_cast<llvm::ConstantInt>(instruction.op_end()[-1])) {
        if (llvm::isa<llvm::ExtractElementInst>(instruction))
            return slice(lane->getLimitedValue(most_elements));
        if (llvm::isa<llvm::InsertElementInst>(instruction))
            return replace(lane->getLimitedValue(most_elements));
    }
    return {};
}

/// A lane of the result depends on that lane of each operand that has as many, and on all lanes of the other operands.
Flow::Slots Flow::combine(llvm::Instruction const& instruction) {
    Slots slots = slots_of(&instruction);
    bool const is_by_lane = instruction.getType()->isVectorTy();
    bool reads_reals = false;
    std::vector<Slots> inputs(is_by_lane ? slots.size() : 1);
    for (llvm::Value const* const operand : instruction.operands()) {
        Slots const given = slots_of(operand);
        reads_reals = reads_reals || operand->getType()->isFPOrFPVectorTy();
        for (std::size_t lane = 0; lane < inputs.size(); ++lane)
            for (Slot const slot :
                 is_by_lane&& given.size() == slots.size() ? llvm::ArrayRef(given[lane]) : llvm::ArrayRef(given))
                if (slot != constant && !llvm::is_contained(inputs[lane], slot))
                    inputs[lane].push_back(slot);
    }
    for (std::size_t lane = 0; lane < slots.size(); ++lane) {
        Slots& rest = inputs[is_by_lane ? lane : 0];
        // An integer can share the slot of its only input. Changing or testing a real number is a use of it.
        if (rest.empty() || (rest.size() == 1 && reads_reals))
            rest.push_back(constant);
        for (; rest.size() > 1; rest.pop_back())
            rest.end()[-2] = emit({.kind = Kind::join, .a = rest.end()[-2], .b = rest.back()});
        slots[lane] = rest[0];
    }
    return slots;
}

Flow::Slots Flow::call(llvm::CallBase& instruction) {
    if (auto* const copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction)) {
        emit({.kind = Kind::copy_memory, .index = word(copy->getRawDest())});
        word(copy->getRawSource());
        word(copy->getLength());
    } else if (auto* const fill = llvm::dyn_cast<llvm::MemSetInst>(&instruction)) {
        emit({.kind = Kind::clear_memory, .index = word(fill->getRawDest())});
        word(fill->getLength());
    } else if (instruction.getIntrinsicID() == llvm::Intrinsic::masked_load) {
        return load(instruction.getType(), instruction.getArgOperand(0));
    } else if (instruction.getIntrinsicID() == llvm::Intrinsic::masked_store) {
        store(instruction.getArgOperand(0), instruction.getArgOperand(1));
    } else if (may_be_traced(instruction)) {
        send(instruction);
    } else {
        if (transfers_control(instruction)) // What a library calls back gets nothing from here.
            emit({.kind = Kind::begin_transfer});
        return combine(instruction);
    }
    return {};
}

void Flow::send(llvm::Instruction& instruction) {
    emit({.kind = Kind::begin_transfer});
    auto* const callee = llvm::dyn_cast<llvm::CallBase>(&instruction);
    for (llvm::Use const& operand : callee != nullptr ? callee->args() : instruction.operands()) {
        if (callee != nullptr && callee->isByValArgument(operand.getOperandNo()))
            emit({.kind = Kind::send_address, .index = word(operand)});
        else if (is_followed_in_memory(operand->getType()))
            for (Slot const slot : slots_of(operand))
                emit({.kind = Kind::send, .a = slot});
    }
}

Flow::Slots Flow::receive(llvm::Type* type, Slot& next) {
    Slots slots(is_followed_in_memory(type) ? elements_of(type).size() : 0);
    for (Slot& slot : slots)
        slot = emit({.kind = Kind::receive, .a = next++});
    return slots;
}

void Flow::receive_arguments() {
    Slot next = 0;
    for (llvm::Argument& argument : function_.args()) {
        if (argument.hasByValAttr()) {
            auto const bytes = static_cast<std::uint32_t>(layout_.getTypeAllocSize(argument.getParamByValType()));
            emit({.kind = Kind::receive_memory, .a = next++, .index = word(&argument), .offset = bytes});
        } else {
            slots_[&argument] = receive(argument.getType(), next);
        }
    }
}

void Flow::receive_result(llvm::BasicBlock& source) {
    llvm::BasicBlock* const before = source.getSinglePredecessor();
    if (before == nullptr || source.isEHPad())
        return;
    auto const found = llvm::find_if(*before, transfers_control);
    if (found == before->end())
        return;
    auto& callee = llvm::cast<llvm::CallBase>(*found);
    if (may_be_traced(callee)) {
        Slot next = 0;
        slots_[&callee] = receive(callee.getType(), next);
    } else if (callee.getCalledFunction()->getName() == "calloc" && callee.arg_size() == 2) {
        emit({.kind = Kind::clear_memory, .index = word(&callee)});
        word(llvm::IRBuilder<>(&callee).CreateMul(callee.getArgOperand(0), callee.getArgOperand(1)));
    }
}

} // namespace suri_simd
