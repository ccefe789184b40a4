#pragma once

#include <string>

/// The default backend's name, and a sum that it computed.
std::string describe();
