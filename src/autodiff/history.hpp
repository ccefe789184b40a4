// Earlier values of fields and scalars. A field's are not copied: its buffer is set aside, and it gets another when it
// is next written.
#pragma once

#include "expressions.hpp"

namespace suri::detail::autodiff {

/// A stack of records.
class History {
public:
    explicit History(Shared<GridState> const& grid) : grid_(grid) {}

    /// Records the step number too. The list must outlive the record.
    void push(std::vector<Quantity> const& quantities);
    /// Brings back the last record.
    void restore();
    void pop();
    Index size() const { return std::ssize(records_); }

    bool holds(FieldState const& field, int buffer) const {
        return field.buffers[buffer] && holders_.contains(&*field.buffers[buffer]);
    }

    /// Makes it safe to write that buffer.
    void detach(FieldState& field, int buffer, bool keeps_values);

    /// Frees the spare buffers of fields whose layout has changed.
    void drop_misfits();

private:
    struct Record {
        std::vector<Quantity> const* quantities;
        Index step;
    };

    struct Version {
        Shared<Allocation> buffer;
        bool is_filled;
        Vec<3> filled_depth;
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
    std::vector<Shared<Allocation>> scalar_blocks_; ///< on the device, so that no record waits for it
    Index scalars_ = 0;
    std::unordered_map<Allocation const*, Index> holders_;
    std::map<FieldState*, Spares> spares_;
};

} // namespace suri::detail::autodiff
