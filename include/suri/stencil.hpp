// The stencil library, and the portability layer beneath it.
#pragma once

#include <suri/grid/field.hpp>
#include <suri/run/assign.hpp>
#include <suri/run/gather.hpp>
#include <suri/run/reduce.hpp>
#include <suri/run/run.hpp>
#include <suri/stencil/operators.hpp>
#include <suri/suri.hpp>
