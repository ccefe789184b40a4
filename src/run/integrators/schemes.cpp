// Lists the supplied Runge-Kutta schemes, and checks users' tableaus.
#include "schemes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <suri/ranks/collective.hpp>

namespace suri::detail {
namespace {

double sum_of(std::vector<double> const& row) {
    return std::accumulate(row.begin(), row.end(), 0.0);
}

/// Returns the rows of `a`, with only their entries below the diagonal, and then `b`.
std::vector<std::vector<double>> checked_rows(stencil::Tableau const& tableau) {
    auto const stages = tableau.b.size();
    auto rows = tableau.a;
    if (rows.size() + 1 == stages)
        rows.emplace(rows.begin());
    if (stages == 0 || rows.size() != stages || (!tableau.c.empty() && tableau.c.size() != stages))
        fail({"runge_kutta: the tableau has ", std::ssize(tableau.a), " rows in a, ", std::ssize(tableau.b),
              " weights in b and ", std::ssize(tableau.c),
              " times in c; each stage needs one of each, but the first row and c may be left out"});
    for (std::size_t row = 0; row < stages; ++row) {
        for (std::size_t column = row; column < rows[row].size(); ++column)
            if (rows[row][column] != 0)
                fail({"runge_kutta: stage ", static_cast<Index>(row + 1), " of the tableau uses the rate of stage ",
                      static_cast<Index>(column + 1),
                      ", so the scheme is implicit; a must be zero on and above its diagonal"});
        rows[row].resize(row);
    }
    rows.push_back(tableau.b);
    if (!std::isfinite(sum_of(tableau.c)) ||
        !std::ranges::all_of(rows, [](auto const& row) { return std::isfinite(sum_of(row)); }))
        fail({"runge_kutta: the tableau holds a number that is not finite"});
    if (std::abs(sum_of(tableau.b) - 1) > 1e-7)
        fail({"runge_kutta: the weights b add up to ", exactly(sum_of(tableau.b)),
              ", and not to 1; write 1.0 / 6 rather than 1 / 6, and give all digits"});
    if (!tableau.c.empty() && tableau.c[0] != 0)
        fail({"runge_kutta: c begins with ", tableau.c[0], ", but the first stage of an explicit scheme is at time 0"});
    return rows;
}

} // namespace

Scheme scheme_of(stencil::Tableau const& tableau, char const* name) {
    auto const rows = checked_rows(tableau);
    Scheme scheme{name, {}};
    for (std::size_t next = 1; next < rows.size(); ++next) {
        double const time = next + 1 == rows.size() ? 1 : tableau.c.empty() ? sum_of(rows[next]) : tableau.c[next];
        // After the first substep, buffer 1 holds the state at the start of the step.
        scheme.rows.push_back(next == 1 ? SchemeRow{0, 1, 0, 1, time} : SchemeRow{1, 2, 1, 1, time});
        scheme.rows.back().weights = rows[next];
    }
    return scheme;
}

Scheme scheme_of(Method method, bool is_interrupted) {
    switch (method) {
    case Method::euler:
        break;
    case Method::ssp_rk2:
        return {"ssp_rk2", {{0, 1, 0, 1, 1}, {1, 1, 0.5, 0.5, 1}}};
    case Method::ssp_rk3:
        return {"ssp_rk3", {{0, 1, 0, 1, 1}, {1, 2, 0.75, 0.25, 0.5}, {1, 1, 1.0 / 3, 2.0 / 3, 1}}};
    case Method::rk3:
        if (is_interrupted)
            return scheme_of({{{1.0 / 3}, {-3.0 / 16, 15.0 / 16}}, {1.0 / 6, 0.3, 8.0 / 15}}, "rk3");
        // Williamson's scheme is w ← A w + dt rate(f), f ← f + β w, with A = 0, −5/9, −153/128 and β = 1/3, 15/16,
        // 8/15. No array holds w. It is the last change of f over the last β, so α is −A β over the last β.
        return {"rk3",
                {{0, 1, 0, 1.0 / 3, 1.0 / 3}, {1, 1, 25.0 / 16, 15.0 / 16, 0.75}, {1, 1, 17.0 / 25, 8.0 / 15, 1}}};
    case Method::rk4:
        if (is_interrupted)
            return scheme_of({{{0.5}, {0, 0.5}, {0, 0, 1}}, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}}, "rk4");
        return {"rk4",
                {{0, 1, 0, 0.5, 0.5, Update::rk4_first},
                 {1, 1, 0, 0.5, 0.5, Update::rk4_second},
                 {1, 1, 0, 1, 1, Update::rk4_third},
                 {0, 2, 0, 1.0 / 6, 1, Update::rk4_fourth}}};
    }
    return {"euler", {{0, 1, 0, 1, 1}}};
}

} // namespace suri::detail
