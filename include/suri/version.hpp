// The version macros alone. Every other header defines them too.
#pragma once

#include <suri/core/version.h>
