#pragma once

#include <suri/suri.hpp>

namespace test {

struct Start : suri::Constant<int, Start> {};

/// `Start`, as a kernel of another source file reads it.
int start_in_other_file(suri::Queue<suri::AccDefault> const& queue);

} // namespace test
