// The earlier values of fields and scalars, which a gradient keeps for its way back. A field's values are not copied.
// Its buffer is set aside, and the field gets another when it is next written.
#pragma once

#include "expressions.hpp"

namespace suri::detail::autodiff {

/// The history is a stack of records.
class History {
public:
    explicit History(Shared<GridState> const& grid) : grid_(grid) {}

    /// Records these quantities and the step number. The list must outlive the record.
    void push(std::vector<Quantity> const& quantities);
    /// Brings back the last record.
    void restore();
    void pop();
    Index size() const { return std::ssize(records_); }

    bool holds(FieldState const& field, int buffer) const {
        return field.buffers[buffer] && holders_.contains(&*field.buffers[buffer]);
    }

    /// Makes it safe to write this buffer of the field, by replacing it if a record holds it.
    void detach(FieldState& field, int buffer, bool keeps_values);

    /// Frees the spare buffers of fields whose layout has changed.
    void drop_stale_spares();

private:
    struct Record {
        std::vector<Quantity> const* quantities;
        Index step;
    };

    struct Version {
        Shared<Allocation> buffer;
        bool is_filled;
        HaloWidths filled_depth;
    };

    struct Spares {
        Layout layout;
        std::vector<Shared<Allocation>> buffers;
    };

    double* scalar_at(Index place);
    void copy(void* to, void const* from, Index bytes) const;
    void retire(FieldState& field, Shared<Allocation> const& buffer);

    Shared<GridState> grid_;
    std::vector<Record> records_;
    std::vector<Version> versions_;
    /// They lie on the device, so that recording never waits for it.
    std::vector<Shared<Allocation>> scalar_blocks_;
    Index scalars_ = 0;
    std::unordered_map<Allocation const*, Index> holders_;
    std::map<FieldState*, Spares> spares_;
};

} // namespace suri::detail::autodiff
