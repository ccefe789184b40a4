#include "replay.hpp"

#include <algorithm>
#include <utility>

namespace suri_simd {

Replay::Replay(Program const& program) : program_(program), nest_(program, graph_) {
    std::size_t longest = 0;
    for (Block const& block : program.blocks)
        longest = std::max(longest, block.steps.size());
    // A load can join four cells and its index.
    graph_.dependences.reserve(most_nodes + 5 * longest);
    graph_.instances.reserve(most_nodes + 5 * longest);
    clear();
}

void Replay::clear() {
    graph_.dependences.assign(1, {});
    graph_.instances.assign(1, {});
    shadow_.clear();
    nest_.clear();
    frames_.clear();
    values_.clear();
    sent_.clear();
    small_steps_ = 0;
}

void Replay::run(Id id, std::uint64_t const* words) {
    Block const& block = program_.blocks[id];
    Frame& frame = frame_of(block);
    Value* const values = &values_[frame.first_value];
    nest_.move_to(block, frame.depth);
    merge(block, std::exchange(frame.last_block, id), values);
    for (Step const& step : block.steps)
        take(step, words, values);
    small_steps_ += 1 + block.words;
    has_returned_ = block.is_return;
    if (has_returned_)
        pop_frame();
}

/// Calls may have ended unseen, through an exception, and the first calls of a sample have begun unseen.
inline Replay::Frame& Replay::frame_of(Block const& block) {
    if (block.is_entry && has_returned_) // A library calls back once more.
        sent_.clear();
    while (!block.is_entry && !frames_.empty() && frames_.back().function != block.function)
        pop_frame();
    if (block.is_entry || frames_.empty()) {
        frames_.push_back({block.function, none, values_.size(), nest_.depth()});
        values_.resize(values_.size() + program_.slots_of_function[block.function]);
    }
    return frames_.back();
}

void Replay::pop_frame() {
    nest_.leave_to(frames_.back().depth);
    values_.resize(frames_.back().first_value);
    frames_.pop_back();
}

inline void Replay::merge(Block const& block, Id predecessor, Value* values) {
    for (Incoming const& incoming : block.incoming) {
        if (incoming.predecessor != predecessor)
            continue;
        // All are read before any is written, since two variables may swap.
        merging_.clear();
        for (Slot const slot : incoming.values)
            merging_.push_back(values[slot]);
        for (std::size_t which = 0; which < merging_.size(); ++which)
            values[block.merged[which]] = merging_[which];
        return;
    }
}

[[gnu::always_inline]] inline void Replay::take(Step const& step, std::uint64_t const* words, Value* values) {
    auto const address = [&] { return Address(words[step.index] + step.offset, step.bytes, step.is_member); };
    switch (step.kind) {
    case Step::Kind::load:
        values[step.result] = load(address(), values[step.a].node);
        break;
    case Step::Kind::store:
        store(address(), values[step.a]);
        break;
    case Step::Kind::copy_memory:
        copy(words[step.index], words[step.index + 1], words[step.index + 2]);
        break;
    case Step::Kind::clear_memory:
        copy(words[step.index], std::nullopt, words[step.index + 1]);
        break;
    case Step::Kind::compute: {
        Value const a = values[step.a];
        Value const b = values[step.b];
        for (Node const operand : {a.node, b.node})
            if (Dependence& used = graph_.dependences[operand]; used.uses < 2)
                ++used.uses;
        values[step.result] = {
            {}, add({a.node, b.node, step.index & Dependence::most_instructions, 0, 0}, a.address, b.address)};
        break;
    }
    case Step::Kind::join: {
        Value const a = values[step.a];
        values[step.result] = {step.b == constant ? a.address : Address(), join(a.node, values[step.b].node)};
        graph_.dependences[values[step.result].node].uses = 2;
        break;
    }
    case Step::Kind::begin_transfer:
        sent_.clear();
        break;
    case Step::Kind::send:
        sent_.push_back(values[step.a]);
        break;
    case Step::Kind::send_address:
        sent_.push_back({address(), 0});
        break;
    case Step::Kind::receive:
        values[step.result] = step.a < sent_.size() ? sent_[step.a] : Value{};
        break;
    case Step::Kind::receive_memory:
        copy(words[step.index], step.a < sent_.size() ? sent_[step.a].address.location() : 0, step.offset);
        break;
    }
}

inline Node Replay::add(Dependence dependence, Address a, Address b) {
    graph_.dependences.push_back(dependence);
    graph_.instances.push_back({a, b, {}, nest_.iteration()});
    return static_cast<Node>(graph_.dependences.size() - 1);
}

inline Node Replay::join(Node a, Node b) {
    if (a == 0 || b == 0 || a == b)
        return std::max(a, b);
    Dependence& first = graph_.dependences[a];
    Dependence& second = graph_.dependences[b];
    first.uses = second.uses = 2;
    Dependence joined = first.instruction > second.instruction ? first : second;
    joined.a = a;
    joined.b = b;
    joined.is_join = 1;
    return add(joined, {}, {});
}

inline Replay::Value Replay::load(Address address, Node index) {
    auto const bytes = static_cast<std::uint64_t>(address.bytes());
    std::uint64_t const first = Shadow::cell_of(address.location(), bytes);
    Shadow::Cell& cell = shadow_[first];
    nest_.note_access(cell);
    Node node = cell.node;
    for (std::uint64_t next = 1; next < bytes / Shadow::cell_bytes; ++next)
        node = join(node, shadow_[first + next].node);
    return {address, join(node, index)};
}

inline void Replay::store(Address address, Value value) {
    auto const bytes = static_cast<std::uint64_t>(address.bytes());
    std::uint64_t const first = Shadow::cell_of(address.location(), bytes);
    Shadow::Cell& cell = shadow_[first];
    nest_.note_access(cell);
    cell.node = value.node;
    for (std::uint64_t next = 1; next < bytes / Shadow::cell_bytes; ++next)
        shadow_[first + next].node = value.node;
    if (Address& result = graph_.instances[value.node].result; value.node != 0 && !value.address && !result)
        result = address;
}

void Replay::copy(std::uint64_t target, std::optional<std::uint64_t> source, std::uint64_t bytes) {
    if (!shadow_.can_take(source ? 2 * bytes : bytes))
        return;
    std::uint64_t const cells = bytes / Shadow::cell_bytes;
    for (std::uint64_t done = 0; done < cells; ++done) {
        std::uint64_t const offset = source && target > *source ? cells - 1 - done : done; // The ranges may overlap.
        Node node = 0;
        if (source) {
            Shadow::Cell& from = shadow_[*source / Shadow::cell_bytes + offset];
            nest_.note_access(from);
            node = from.node;
        }
        Shadow::Cell& to = shadow_[target / Shadow::cell_bytes + offset];
        nest_.note_access(to);
        to.node = node;
    }
    small_steps_ += cells;
}

} // namespace suri_simd
