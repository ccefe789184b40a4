#include "describe.hpp"

#include "flow.hpp"
#include "loops.hpp"
#include "prepare.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace suri_simd {
namespace {

class Description {
public:
    Description(llvm::Function& function, Places const& places, Program& program)
        : function_(function), places_(places), program_(program), dominators_(function), loops_(dominators_),
          assumptions_(function), library_(llvm::Triple(function.getParent()->getTargetTriple())),
          library_info_(library_), evolution_(function, library_info_, assumptions_, dominators_, loops_) {
        for (llvm::Loop* const loop : std::vector(loops_.begin(), loops_.end()))
            llvm::simplifyLoop(loop, &dominators_, &loops_, nullptr, nullptr, nullptr, false);
        for (llvm::Loop* const loop : loops_)
            llvm::formLCSSARecursively(*loop, dominators_, &loops_, nullptr);
    }

    Sites describe() {
        add_loops();
        llvm::ReversePostOrderTraversal<llvm::Function*> const order(&function_);
        for (llvm::BasicBlock const* const block : order)
            add_block(*block);
        Flow flow(function_, loops_, ids_, places_, program_);
        std::vector<std::vector<llvm::Value*>> words;
        for (llvm::BasicBlock* const block : order) {
            auto const first = static_cast<Id>(program_.instructions.size());
            words.push_back(flow.translate(*block));
            for (Id instruction = first; instruction < program_.instructions.size(); ++instruction)
                add_to_region(*block, instruction);
        }
        for (llvm::BasicBlock const* const block : order)
            flow.connect(*block);
        program_.slots_of_function.push_back(flow.slot_count());
        for (auto const [block, its_words] : llvm::zip(order, words))
            add_probe(*block, std::move(its_words));
        return std::move(sites_);
    }

private:
    /// A compiler unrolls such a loop completely.
    bool is_short(llvm::Loop const* loop) {
        unsigned const trips = evolution_.getSmallConstantMaxTripCount(loop);
        return trips > 0 && trips <= 17;
    }

    bool can_have_twin(llvm::Loop const& loop) {
        auto const nest = loop.getLoopsInPreorder();
        return loop.isLoopSimplifyForm() && loop.isSafeToClone() &&
               llvm::all_of(llvm::drop_begin(nest), [&](llvm::Loop const* inner) { return is_short(inner); }) &&
               llvm::none_of(loop.blocks(), [](llvm::BasicBlock const* block) {
                   return block->hasAddressTaken() || llvm::any_of(*block, may_be_traced);
               });
    }

    void add_loops() {
        for (llvm::Loop const* const loop : loops_.getLoopsInPreorder()) {
            loop_ids_[loop] = static_cast<Id>(program_.loops.size());
            program_.loops.push_back(describe_loop(*loop, loops_, places_));
            if (loop->getParentLoop() != nullptr)
                program_.loops.back().parent = loop_ids_[loop->getParentLoop()];
            if (llvm::Loop const* const outer = twinned_.lookup(loop->getParentLoop())) {
                twinned_[loop] = outer;
            } else if (can_have_twin(*loop)) {
                twinned_[loop] = loop;
                twins_[loop] = sites_.twins.size();
                llvm::SmallVector<llvm::BasicBlock*> exits;
                loop->getUniqueExitBlocks(exits);
                sites_.twins.push_back({loop->getBlocks().vec(),
                                        {exits.begin(), exits.end()},
                                        loop->getLoopPreheader(),
                                        is_short(loop) ? nullptr : loop->getLoopLatch()});
            }
        }
    }

    void add_block(llvm::BasicBlock const& source) {
        ids_[&source] = static_cast<Id>(program_.blocks.size());
        Block& block = program_.blocks.emplace_back();
        block.function = static_cast<Id>(program_.slots_of_function.size());
        if (llvm::Loop const* const loop = loops_.getLoopFor(&source))
            block.loop = loop_ids_[loop];
        block.is_entry = source.isEntryBlock();
        block.is_header = loops_.isLoopHeader(&source);
        block.is_return = llvm::isa<llvm::ReturnInst, llvm::ResumeInst>(source.getTerminator());
    }

    void add_to_region(llvm::BasicBlock& source, Id instruction) {
        llvm::Loop const* const loop = loops_.getLoopFor(&source);
        llvm::Loop const* const twinned = twinned_.lookup(loop);
        auto const [entry, is_new] =
            regions_.try_emplace(twinned != nullptr ? twinned : loop, static_cast<Id>(program_.regions.size()));
        if (is_new)
            program_.regions.emplace_back();
        Region& region = program_.regions[entry->second];
        region.instructions.push_back(instruction);
        // A twin is chosen before its header, which therefore counts too.
        for (llvm::BasicBlock* const counted : {twinned != nullptr ? twinned->getHeader() : &source, &source}) {
            Id const id = ids_[counted];
            if (std::exchange(program_.blocks[id].region, entry->second) != none)
                continue;
            region.triggers.push_back(id);
            if (twinned != nullptr)
                sites_.twins[twins_[twinned]].counted.emplace_back(id, counted);
        }
        // A library's loop that is not inlined is reported at the user's code in it, such as a lambda.
        Instruction const& added = program_.instructions[instruction];
        if (loop != nullptr && program_.loops[loop_ids_[loop]].place.is_in_library && !added.place.is_in_library) {
            program_.loops[loop_ids_[loop]].place = added.place;
            program_.loops[loop_ids_[loop]].function = added.function;
        }
    }

    void add_probe(llvm::BasicBlock& source, std::vector<llvm::Value*> words) {
        Id const id = ids_[&source];
        Block const& block = program_.blocks[id];
        bool const leads_to_merge = llvm::any_of(llvm::successors(&source), [&](llvm::BasicBlock const* next) {
            return !program_.blocks[ids_[next]].merged.empty();
        });
        if (block.steps.empty() && block.merged.empty() && !leads_to_merge && !block.is_entry && !block.is_header &&
            !block.is_return)
            return;
        auto const call = llvm::find_if(source, transfers_control);
        sites_.probes.push_back({id, call != source.end() ? &*call : source.getTerminator(), std::move(words),
                                 block.region != none,
                                 block.region != none && !twinned_.contains(loops_.getLoopFor(&source))});
    }

    llvm::Function& function_;
    Places const& places_;
    Program& program_;
    llvm::DominatorTree dominators_;
    llvm::LoopInfo loops_;
    llvm::AssumptionCache assumptions_;
    llvm::TargetLibraryInfoImpl library_;
    llvm::TargetLibraryInfo library_info_;
    llvm::ScalarEvolution evolution_;
    Flow::BlockIds ids_;
    llvm::DenseMap<llvm::Loop const*, Id> loop_ids_;
    llvm::DenseMap<llvm::Loop const*, llvm::Loop const*> twinned_; ///< the loop that is copied with it
    llvm::DenseMap<llvm::Loop const*, Id> regions_;
    llvm::DenseMap<llvm::Loop const*, std::size_t> twins_;
    Sites sites_{&function_, {}, {}};
};

} // namespace

Sites describe(llvm::Function& function, Places const& places, Program& program) {
    split_blocks(function);
    return Description(function, places, program).describe();
}

} // namespace suri_simd
