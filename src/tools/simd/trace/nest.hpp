// Follows which loops are running, across calls, and how each of them reuses memory.
#pragma once

#include "shadow.hpp"

namespace suri_simd {

class Nest {
public:
    Nest(Program const& program, Graph& graph) : program_(program), graph_(graph) {}

    std::size_t depth() const { return levels_.size(); }
    Iteration iteration() const { return levels_.empty() ? Iteration{} : levels_.back().iteration; }

    /// Moves to a block of a call that began at the depth `base`.
    void move_to(Block const& block, std::size_t base) {
        if (levels_.size() <= base || levels_.back().loop != block.loop)
            change_loop(block, base);
        else if (block.is_header)
            iterate();
    }

    void leave_to(std::size_t depth) { levels_.resize(std::min(depth, levels_.size())); }

    void note_access(Shadow::Cell& cell) {
        // Loops that are further out than these are recursive calls, or will be cut anyway.
        std::size_t const outermost = levels_.size() - std::min<std::size_t>(levels_.size(), 10);
        for (std::size_t depth = levels_.size(); depth-- > outermost;) {
            Level const& level = levels_[depth];
            if (cell.time >= level.began) {
                if (level.reuse != nullptr && cell.time < level.iteration_began) {
                    level.reuse->revisited += 1;
                    level.reuse->recomputed += cell.node >= level.first_node;
                }
                break;
            }
            if (level.reuse != nullptr)
                level.reuse->fresh += 1;
        }
        cell.time = time_;
    }

    void clear();

private:
    struct Level {
        Id loop;
        Iteration iteration;
        std::uint32_t began;
        std::uint32_t iteration_began;
        Node first_node;
        bool began_unseen;
        Reuse* reuse; ///< or null, until a whole iteration has been seen
    };

    void change_loop(Block const& block, std::size_t base);
    void enter(Id loop, bool began_unseen);
    void iterate();

    Program const& program_;
    Graph& graph_;
    std::vector<Level> levels_;
    std::uint32_t time_ = 1;
};

} // namespace suri_simd
