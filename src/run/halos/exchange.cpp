// Packs, sends, receives and unpacks halos.
#include "../diagnostics/timed_span.hpp"

#include <suri/memory/copy.hpp>
#include <suri/run/halos/apply_moves.hpp>
#include <suri/run/halos/exchange.hpp>

#include <set>

namespace suri::detail {
namespace {

Transfer flat_copy(std::byte* to, std::byte const* from, Index bytes) {
    return plan_copy(View(to, Vec<1>(bytes)), View(from, Vec<1>(bytes)), 1);
}

} // namespace

void provide_message_buffers(GridState& grid, Index bytes) {
    if (bytes <= grid.message_bytes)
        return;
    grid.queue->wait();
    auto heap = grid.queue->heap();
    Shared<Allocation> const on_device(std::in_place, heap, bytes, Pieces{"halo messages"}, AllocOptions{"halos"});
    if (heap.memory != HostMemory::name && !grid.ranks->reaches(heap.memory)) {
        heap.place = Place::pinned;
        grid.staged_messages =
            Shared<Allocation>(std::in_place, heap, bytes, Pieces{"halo messages"}, AllocOptions{"halos"});
    }
    grid.messages = on_device;
    grid.message_bytes = bytes;
}

Exchange::Exchange(Kernels const& kernels, GridState const& grid, std::vector<Routes const*> const& routes,
                   Direction direction)
    : kernels_(kernels), grid_(grid), direction_(direction),
      on_device_(grid.messages ? static_cast<std::byte*>(grid.messages->data()) : nullptr),
      on_host_(grid.staged_messages ? static_cast<std::byte*>(grid.staged_messages->data()) : nullptr) {
    std::vector<Move> pack;
    Index const sent = lay_out_side(routes, true, 0, pack);
    lay_out_side(routes, false, sent, unpack_);
    {
        TimedSpan const span(grid, "pack", "pack");
        apply_moves(kernels, grid, pack);
    }
    if (!grid.is_gpu()) {
        post();
        return;
    }
    // The copy has a queue of its own, so that the stage's kernel need not wait for it.
    packed_ = grid.queue->model().record(false);
    if (on_host_ != nullptr && sent > 0) {
        auto& transfers = grid.queue->transfers();
        transfers.wait_for(packed_);
        transfers.copy(flat_copy(on_host_, on_device_, sent));
        packed_ = transfers.record(false);
    }
    poll();
}

Index Exchange::lay_out_side(std::vector<Routes const*> const& routes, bool outgoing, Index start,
                             std::vector<Move>& moves) {
    auto const side = outgoing == (direction_ == Direction::forwards) ? &Routes::sends : &Routes::receives;
    auto const arrival = direction_ == Direction::forwards ? Move::Kind::copy : Move::Kind::add;
    std::set<int> peers;
    for (auto const* of_field : routes)
        for (auto const& segment : of_field->*side)
            peers.insert(segment.peer);

    Index end = start;
    for (int const peer : peers) {
        for (auto const* of_field : routes) {
            auto const& field = *of_field->field;
            for (auto const& segment : of_field->*side) {
                if (segment.peer != peer)
                    continue;
                View<std::byte, 3> const packed(on_device_ + end, segment.box.extents());
                moves.push_back(outgoing ? Move::of(Move::Kind::copy, field.type, packed, field.bytes(segment.box))
                                         : Move::of(arrival, field.type, field.bytes(segment.box), packed));
                end += padded_bytes(field, segment);
            }
        }
        (outgoing ? outgoing_ : incoming_).push_back({peer, start, end - start});
        start = end;
    }
    return end;
}

// On a GPU, the last exchange has been unpacked by now, so its buffer is free.
void Exchange::post() {
    packed_ = {};
    if (on_host_ == nullptr)
        grid_.queue->model().select_device();
    std::byte* const buffer = on_host_ != nullptr ? on_host_ : on_device_;
    for (auto const& [peer, start, bytes] : incoming_)
        grid_.ranks->receive(buffer + start, bytes, peer);
    for (auto const& [peer, start, bytes] : outgoing_)
        grid_.ranks->send(buffer + start, bytes, peer);
}

bool Exchange::poll() {
    if (packed_ && packed_->done()) {
        packed_->wait(); // This throws if the packing has failed.
        post();
    }
    done_ = done_ || (!packed_ && grid_.ranks->poll());
    return done_;
}

void Exchange::finish() {
    {
        TimedSpan const span("wait", "wait");
        if (packed_) {
            packed_->wait();
            post();
        }
        grid_.ranks->wait();
    }
    if (on_host_ != nullptr && !incoming_.empty()) {
        Index const start = incoming_.front().start;
        auto& transfers = grid_.queue->transfers();
        transfers.copy(
            flat_copy(on_device_ + start, on_host_ + start, incoming_.back().start + incoming_.back().bytes - start));
        grid_.queue->model().wait_for(transfers.record(false));
    }
    TimedSpan const span(grid_, "pack", "unpack");
    if (direction_ == Direction::forwards)
        return apply_moves(kernels_, grid_, unpack_);
    for (auto const& move : unpack_) // Several moves may add to one point, so they run one after another.
        apply_moves(kernels_, grid_, {move});
}

} // namespace suri::detail
