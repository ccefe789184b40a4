#include <cstdio>

extern "C" long first();
extern "C" long second();

int main() {
    long const before = first();
    std::printf("%ld %ld\n", before, second());
}
