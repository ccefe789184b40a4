// Derivatives of stages, steps and whole runs. Link suri::autodiff.
#pragma once

#include <suri/autodiff/gradient.hpp>
#include <suri/autodiff/linearised.hpp>
#include <suri/autodiff/rules.hpp>
#include <suri/dual.hpp>
#include <suri/stencil.hpp>
