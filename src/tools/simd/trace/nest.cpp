#include "nest.hpp"

namespace suri_simd {

void Nest::change_loop(Block const& block, std::size_t base) {
    auto const depth_of = [&](Id loop) { return loop == none ? 0 : program_.loops[loop].depth; };
    auto const is_running = [&](Id loop) {
        std::size_t const depth = base + depth_of(loop);
        return loop == none || (depth <= levels_.size() && levels_[depth - 1].loop == loop);
    };
    Id running = block.loop;
    while (!is_running(running))
        running = program_.loops[running].parent;
    leave_to(base + depth_of(running));
    if (running == block.loop && block.is_header)
        iterate();
    while (running != block.loop) {
        Id inner = block.loop;
        while (program_.loops[inner].parent != running)
            inner = program_.loops[inner].parent;
        enter(inner, inner != block.loop || !block.is_header);
        running = inner;
    }
}

void Nest::enter(Id loop, bool began_unseen) {
    if (!levels_.empty())
        graph_.reuse_of_loop[levels_.back().loop].has_inner_loops = true;
    graph_.reuse_of_loop[loop].began_unseen |= began_unseen;
    Iteration const first{static_cast<Id>(graph_.executions.size()), 0};
    graph_.executions.push_back({loop, iteration()});
    ++time_;
    levels_.push_back({loop, first, time_, time_, static_cast<Node>(graph_.dependences.size()), began_unseen, nullptr});
}

void Nest::iterate() {
    Level& level = levels_.back();
    Reuse& reuse = graph_.reuse_of_loop[level.loop];
    level.iteration_began = ++time_;
    reuse.longest = std::max(reuse.longest, ++level.iteration.index);
    if (level.iteration.index > (level.began_unseen ? 1U : 0U)) {
        level.reuse = &reuse;
        reuse.iterations += 1;
    }
}

void Nest::clear() {
    levels_.clear();
    time_ = 1;
    graph_.executions.clear();
    graph_.reuse_of_loop.assign(program_.loops.size(), {});
}

} // namespace suri_simd
