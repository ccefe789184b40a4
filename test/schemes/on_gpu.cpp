// These tests run on a real GPU. As one source, they share what they compile.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "random_scheme.cpp"
#include "same_bits.cpp"
// NOLINTEND(bugprone-suspicious-include)
