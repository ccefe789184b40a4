// The coefficients of Runge-Kutta schemes, in the form in which a plan applies them.
#pragma once

#include <suri/run/integrators.hpp>

namespace suri::detail {

/// Holds the coefficients of a `Substep`, the buffer that it writes, and the share of the step that has passed after
/// it.
struct SchemeRow {
    int previous;
    int target;
    double alpha;
    double beta;
    double fraction;
    Update update = Update::shu_osher;
    /// Unless this is empty, the substep takes this sum of the rates of all substeps so far in place of its own rate.
    std::vector<double> weights{};
};

struct Scheme {
    char const* name;
    std::vector<SchemeRow> rows;
};

/// If other stages change the fields between the substeps, the result takes no shortcut that would mistake their
/// changes for its own.
Scheme scheme_of(Method method, bool is_interrupted);

/// Throws unless the tableau is explicit and consistent.
Scheme scheme_of(stencil::Tableau const& tableau, char const* name = "runge_kutta");

} // namespace suri::detail
