// The portability layer with arguments that promise not to overlap.
#pragma once

#include <suri/memory/no_alias.hpp>
#include <suri/suri.hpp>
