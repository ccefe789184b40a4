// These tests run on a real GPU. As one source, they share what they compile.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "random_problem.cpp"
#include "random_problems.cpp"
#include "transfer.cpp"
// NOLINTEND(bugprone-suspicious-include)
