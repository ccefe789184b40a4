// Compares what a stage has computed with what its Fortran computes from the same values.
#pragma once

#include <suri/port/call.hpp>

namespace suri::detail::port {

/// Holds a copy of all that a call may write.
class Snapshot {
public:
    explicit Snapshot(Call const& call);

    void restore() const;
    void move_to(Index address);
    /// Throws at the first element of the arrays that differs from the snapshot.
    void compare(double tolerance) const;

private:
    struct Part {
        Access access;
        std::vector<std::byte> bytes;
    };

    char const* stage_;
    std::vector<Part> parts_;
};

struct Verification {
    /// Throws unless the Fortran's arrays and reductions are the stage's.
    void compare(std::span<double const> fortran, double tolerance) const;

    Call call;
    Snapshot arrays;
    std::vector<double> results;
    std::vector<double> magnitudes; ///< For a sum, this is the sum of its terms' absolute values.
};

} // namespace suri::detail::port
