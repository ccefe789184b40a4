// Halo exchanges between ranks.
#pragma once

#include <suri/run/kernels.hpp>
#include <suri/schedule/exchanges.hpp>
#include <suri/schedule/time_block.hpp>

#include <optional>

namespace suri::detail {

/// Makes the grid's buffers for messages at least this large.
void provide_message_buffers(GridState& grid, Index bytes);

/// Sends one message to each peer and receives one from it, with all that the two need of some fields. The constructor
/// packs the messages.
class Exchange {
public:
    /// In a backward exchange, halos go to their owners, which add them to their points.
    enum class Direction : bool { forwards, backwards };

    Exchange(Kernels const& kernels, GridState const& grid, std::vector<Routes const*> const& routes,
             Direction direction = Direction::forwards);

    /// Moves the messages along, without waiting, and returns whether all are done.
    bool poll();

    /// Waits for the messages, and unpacks them.
    void finish();

private:
    struct Message {
        int peer;
        Index start;
        Index bytes;
    };

    /// Lays out the outgoing or the incoming segments from `start`, peer by peer, and returns where they end.
    Index lay_out_side(std::vector<Routes const*> const& routes, bool outgoing, Index start, std::vector<Move>& moves);
    void post();

    Kernels const& kernels_;
    GridState const& grid_;
    Direction direction_;
    std::byte* on_device_ = nullptr;
    std::byte* on_host_ = nullptr; ///< This is null unless the messages go through pinned memory.
    std::vector<Message> outgoing_;
    std::vector<Message> incoming_;
    std::vector<Move> unpack_;
    Shared<backend::EventModel> packed_; ///< This is null once the messages are posted.
    bool done_ = false;
};

/// Exchanges the stale halos of all of a plan's fields before a time block. There may be no messages.
class DeepExchange {
public:
    DeepExchange(Kernels const& kernels, Plan const& plan, std::vector<HaloWidths> const& needs);

    bool travelling() const { return messages_.has_value(); }

    void poll() {
        if (messages_)
            messages_->poll();
    }

    void finish() {
        if (messages_)
            messages_->finish();
    }

    std::vector<Routes> routes;

private:
    std::optional<Exchange> messages_;
};

} // namespace suri::detail
