// Stages whose code is generated at run time. Link suri::jit.
#pragma once

#include <suri/jit/inspect.hpp>
#include <suri/jit/stage.hpp>
#include <suri/stencil.hpp>
