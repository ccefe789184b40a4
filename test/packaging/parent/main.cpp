#include "solver.hpp"

#include <cstdio>

int main() {
    std::puts(describe().c_str());
}
