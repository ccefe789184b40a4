#include "loops.hpp"

#include "prepare.hpp"

#include <llvm/IR/Instructions.h>

namespace suri_simd {
namespace {

/// Whether the value comes, within the loop, from a call or from memory at an address that changes.
bool depends_on_data(llvm::Value const* value, llvm::Loop const& loop) {
    std::vector<std::pair<llvm::Value const*, bool>> open{{value, false}};
    llvm::DenseSet<std::pair<llvm::Value const*, unsigned>> seen;
    while (!open.empty()) {
        auto const [next, is_address] = open.back();
        open.pop_back();
        auto const* const instruction = llvm::dyn_cast<llvm::Instruction>(next);
        if (instruction == nullptr || !loop.contains(instruction) || !seen.insert({next, is_address}).second)
            continue;
        if (transfers_control(*instruction) ||
            (llvm::isa<llvm::PHINode>(instruction) && (is_address || instruction->getType()->isFloatingPointTy())))
            return true;
        for (llvm::Value const* const operand : instruction->operands())
            open.emplace_back(operand, is_address || llvm::isa<llvm::LoadInst>(instruction));
    }
    return false;
}

/// Finds the last line of the loop's body, in the call that holds the loop.
unsigned last_line_of(llvm::Loop const& loop, llvm::DILocation const& start) {
    unsigned last = start.getLine();
    for (llvm::BasicBlock const* const block : loop.blocks())
        for (llvm::Instruction const& instruction : *block)
            for (llvm::DILocation const* call = instruction.getDebugLoc(); call != nullptr; call = call->getInlinedAt())
                if (call->getInlinedAt() == start.getInlinedAt() && call->getFile() == start.getFile())
                    last = std::max(last, call->getLine());
    return last;
}

/// A complex product tests its result for NaN, on a branch that is marked as hardly ever taken.
bool is_rare_case(llvm::Instruction const& branch) {
    auto const* const test = llvm::dyn_cast<llvm::FCmpInst>(branch.getOperand(0));
    return test != nullptr && test->getPredicate() == llvm::FCmpInst::FCMP_UNO &&
           branch.hasMetadata(llvm::LLVMContext::MD_prof);
}

} // namespace

Loop describe_loop(llvm::Loop const& loop, llvm::LoopInfo const& loops, Places const& places) {
    llvm::DILocation const* start = loop.getStartLoc();
    if (loop.getLoopID() == nullptr && loop.getHeader()->getTerminator()->getDebugLoc())
        start = loop.getHeader()->getTerminator()->getDebugLoc();
    Loop result;
    result.place = places.place(start);
    result.function = places.function(start, *loop.getHeader()->getParent());
    result.written = places.exactly(start);
    result.last_line = start != nullptr ? last_line_of(loop, *start) : 0;
    result.has_inner_loops =
        llvm::any_of(loop, [&](llvm::Loop const* inner) { return places.is_users(inner->getStartLoc()); });
    result.is_forced = llvm::getBooleanLoopAttribute(&loop, "llvm.loop.vectorize.enable");
    result.depth = loop.getLoopDepth();

    int exits = 0;
    for (llvm::BasicBlock const* const block : loop.blocks()) {
        if (loops.getLoopFor(block) != &loop)
            continue;
        for (llvm::Instruction const& instruction : *block) {
            if (transfers_control(instruction) && result.callee.empty()) {
                auto const* const callee = llvm::cast<llvm::CallBase>(instruction).getCalledFunction();
                result.callee = callee != nullptr ? name_of(*callee) : "a function through a pointer";
            }
        }
        llvm::Instruction const& branch = *block->getTerminator();
        if (!llvm::isa<llvm::BranchInst, llvm::SwitchInst>(branch) || branch.getNumSuccessors() < 2 ||
            is_rare_case(branch))
            continue;
        bool const is_on_data = depends_on_data(branch.getOperand(0), loop);
        if (loop.isLoopExiting(block)) {
            result.leaves_early = result.leaves_early || (++exits > 1 && is_on_data);
            continue;
        }
        auto& test = is_on_data ? result.data_test : result.index_test;
        if (Place const place = places.exactly(branch.getDebugLoc());
            place.line != 0 && !place.is_in_library && (!test || place < *test))
            test = place;
    }
    return result;
}

} // namespace suri_simd
