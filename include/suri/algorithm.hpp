// The portability layer with its algorithms.
#pragma once

#include <suri/algorithm/collectives.hpp>
#include <suri/algorithm/permute.hpp>
#include <suri/algorithm/reduce.hpp>
#include <suri/algorithm/scan.hpp>
#include <suri/algorithm/search.hpp>
#include <suri/algorithm/segmented.hpp>
#include <suri/algorithm/select.hpp>
#include <suri/algorithm/sort.hpp>
#include <suri/algorithm/transform.hpp>
#include <suri/suri.hpp>

#ifdef SURI_HAS_CUDA
#include <suri/backends/cuda/select.hpp>
#include <suri/backends/cuda/sort.hpp>
#endif
#ifdef SURI_HAS_HIP
#include <suri/backends/hip/select.hpp>
#include <suri/backends/hip/sort.hpp>
#endif
