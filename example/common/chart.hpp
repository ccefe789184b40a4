// A picture of one curve.
#pragma once

#include <suri/core/vec.hpp>

#include <string>
#include <vector>

namespace example {

struct Chart {
    double right;              ///< The horizontal axis runs from 0 to this.
    double top;                ///< The vertical axis runs from 0 to this.
    suri::Vec<2, double> mark; ///< A cross is drawn here.
    std::string caption;
};

/// Draws the curve through `samples`, which begin at 0 and lie `spacing` apart. Each column is filled up to the curve
/// in the colour of its height, so the colour bar is the vertical axis. Dotted lines divide both axes into quarters.
/// Only the root rank draws.
void write_chart(std::string const& path, std::vector<double> const& samples, double spacing, Chart const& chart);

} // namespace example
