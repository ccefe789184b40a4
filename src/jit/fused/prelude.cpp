// The fixed text of a GPU's fused kernel.
#include "source.hpp"

namespace suri::detail::jit {

char const* const fused_prelude = R"text(
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && !defined(__HIP__)
template <class E>
FN void begin_load(E* to, E const* from) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                 :: "r"(unsigned(__cvta_generic_to_shared(to))), "l"(from), "n"(sizeof(E)) : "memory");
}
// Waits for the loads that began `ahead` rounds ago.
template <int ahead>
FN void await_loads() { asm volatile("cp.async.commit_group; cp.async.wait_group %0;" :: "n"(ahead) : "memory"); }
#else
template <class E> FN void begin_load(E* to, E const* from) { *to = *from; }
template <int ahead> FN void await_loads() {}
#endif

#if defined(__CUDACC__) || defined(__HIP__)
#define FMA fma
#else
#define FMA __builtin_fma
#endif

FN int wrapped(int i, int period) { return i < 0 ? i + period : i >= period ? i - period : i; }
FN int clamped(int i, int lo, int hi) { return i < lo ? lo : i >= hi ? hi - 1 : i; }
FN bool within(int i, int lo, int hi) { return i >= lo & i < hi; }

struct Weight {
    long long key, site;
    double factor;
};

// Calls `use` with each weight of a point.
template <class Use>
FN void for_weights(Weight const* weights, long long const* plane_starts, int plane, long long key, Use use) {
    Weight const* first = weights + plane_starts[plane];
    Weight const* const end = weights + plane_starts[plane + 1];
    for (int count = int(end - first); count > 0; count /= 2)
        if (first[count / 2].key < key) first += count / 2 + 1, --count;
    for (; first != end && first->key == key; ++first) use(*first);
}

struct Arguments {
    int lo[3], hi[3], reach_lo[3], reach_hi[3], inner_lo[3], inner_hi[3], origin[3], blocks[3], first_block[3], length;
    long long step;
    double const* scalars;
)text";

} // namespace suri::detail::jit
