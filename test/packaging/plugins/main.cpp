#include <cstdio>

extern "C" long first(void** attachments, int* visits);
extern "C" long second(void** attachments, int* visits);

int main() {
    void* attachments = nullptr;
    int visits = 0;
    long const before = first(&attachments, &visits);
    long const after = second(&attachments, &visits);
    std::printf("%ld %ld, %d visits\n", before, after, visits);
}
