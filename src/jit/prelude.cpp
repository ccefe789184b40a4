// The fixed text that begins every generated source, with the types and functions that its statements use.
#include "source.hpp"

namespace suri::detail::jit {

char const* const cpu_prelude = R"text(
#define FN static inline __attribute__((always_inline))

template <class E>
struct Of {
    typedef E pack __attribute__((vector_size(lanes * sizeof(E))));
    typedef pack unaligned __attribute__((aligned(sizeof(E))));
};
typedef Of<number>::pack real;
typedef Of<long long>::pack integer;
typedef decltype(real() < real()) truth;

// The C library's functions have other names here, so that the compiler does not evaluate them in its own way.
#define OPERANDS1(T, at) T a at
#define OPERANDS2(T, at) T a at, T b at
#define VECTORS1 "v_"
#define VECTORS2 "vv_"
#define SYMBOL(T, name, n, symbol) extern T name##_of(OPERANDS##n(T, )) noexcept __asm__(symbol) __attribute__((const));
#define BUILT_IN(T, name, n, symbol) FN T name##_of(OPERANDS##n(T, )) { return symbol(OPERANDS##n(, )); }
#define BY_LANES(name, n) \
    FN real name##_of(OPERANDS##n(real, )) { for (int i = 0; i < lanes; ++i) a[i] = name##_of(OPERANDS##n(, [i])); return a; }
#define SCALARS(name, n) SYMBOL(double, name, n, #name) SYMBOL(float, name, n, #name "f")
#define ROUTINE(name, n) SCALARS(name, n) BY_LANES(name, n)
#define VECTOR_ROUTINE(name, n) SCALARS(name, n) SYMBOL(real, name, n, VECTOR_PREFIX VECTORS##n #name VECTOR_SUFFIX)
#define INSTRUCTION(name, n) \
    BUILT_IN(double, name, n, __builtin_##name) BUILT_IN(float, name, n, __builtin_##name##f) BY_LANES(name, n)

FN double fma_of(double a, double b, double c) { return __builtin_fma(a, b, c); }
FN float fma_of(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
FN real fma_of(real a, real b, real c) { for (int i = 0; i < lanes; ++i) c[i] = fma_of(a[i], b[i], c[i]); return c; }
FN double fused(double a, double b, double c) { return has_fma ? __builtin_fma(a, b, c) : a * b + c; }
FN float fused(float a, float b, float c) { return has_fma ? __builtin_fmaf(a, b, c) : a * b + c; }
FN double sqrt_of(double a) { return __builtin_sqrt(a); }
FN float sqrt_of(float a) { return __builtin_sqrtf(a); }
FN double abs_of(double a) { return __builtin_fabs(a); }
FN float abs_of(float a) { return __builtin_fabsf(a); }
FN long long to_integer(double a) { return a > -0x1p63 && a < 0x1p63 ? (long long)a : 0; }

FN real lift(number a) { return a - real(); }
FN integer lift_integer(long long a) { return a - integer(); }
FN integer each_x(long long x) { integer a = {}; for (int i = 0; i < lanes; ++i) a[i] = x + i; return a; }
FN real to_real(integer a) { return __builtin_convertvector(a, real); }
FN integer to_integer(real a) { integer b = {}; for (int i = 0; i < lanes; ++i) b[i] = to_integer(a[i]); return b; }
template <class T> FN T over(T a, T b) { return a / b; }
FN integer over(integer a, integer b) { for (int i = 0; i < lanes; ++i) a[i] = b[i] == 0 ? 0 : a[i] / b[i]; return a; }
FN integer modulo(integer a, integer b) { for (int i = 0; i < lanes; ++i) a[i] = b[i] == 0 ? 0 : a[i] % b[i]; return a; }
template <class Mask> FN truth test(Mask a) { return __builtin_convertvector(a, truth); }
template <class T> FN T times(T a, T b) { return a * b; }
FN integer abs_of(integer a) { return a < -a ? -a : a; }
FN real abs_of(real a) { return (real)((truth)a & ~(truth)lift(-0.0)); }

FN real fused(real a, real b, real c) {
    if (!has_fma)
        return a * b + c;
#if defined(GCC_FUSED) && !defined(__clang__)
    return GCC_FUSED;
#else
    for (int i = 0; i < lanes; ++i) c[i] = fused(a[i], b[i], c[i]);
    return c;
#endif
}

FN real sqrt_of(real a) {
#if defined(GCC_SQRT) && !defined(__clang__)
    return GCC_SQRT;
#else
    for (int i = 0; i < lanes; ++i) a[i] = sqrt_of(a[i]);
    return a;
#endif
}

template <class E> FN typename Of<E>::pack elements(E const* from) { return *(typename Of<E>::unaligned const*)from; }
template <class E> FN real load(E const* from) { return __builtin_convertvector(elements(from), real); }
FN real load(unsigned char const* from) {
    return __builtin_convertvector(__builtin_convertvector(elements(from), Of<int>::pack), real);
}
template <class E> FN real rounded(real a) {
    return __builtin_convertvector(__builtin_convertvector(a, typename Of<E>::pack), real);
}
template <class E> FN integer load_integer(E const* from) { return __builtin_convertvector(elements(from), integer); }

template <class E>
FN void store(E* to, real a) {
    if (E(0.5) == 0)
        *(typename Of<E>::unaligned*)to = __builtin_convertvector(to_integer(a), typename Of<E>::pack);
    else
        *(typename Of<E>::unaligned*)to = __builtin_convertvector(a, typename Of<E>::pack);
}

template <class E>
static __attribute__((noinline)) void copy_lanes(E* to, E const* from, long long first, long long last) {
    for (int i = 0; i < lanes; ++i)
        if (i >= first && i < last) to[i] = from[i];
}

FN number coordinate(double cells, double period, double spacing, double origin);
FN real coordinates(double cells, double period, double spacing, double origin) {
    real a = {};
    for (int i = 0; i < lanes; ++i) a[i] = coordinate(cells + i, period, spacing, origin);
    return a;
}
)text";

char const* const gpu_platform = R"text(
#if defined(__CUDACC__) || defined(__HIP__)
#define FN static inline __device__ __attribute__((always_inline))
#define KERNEL(name) extern "C" __global__ void __launch_bounds__(threads) name(Arguments const a)
#define SHARED extern __shared__ double tiles[]
#define LIBRARY(T, name, n, symbol) FN T name##_of(OPERANDS##n(T)) { return symbol(OPERANDS##n()); }
#define FUSED(name) name(a, b, c)
#else // a host build, which is called once for each thread
struct Thread {
    struct { unsigned x, y, z; } block, thread;
    double* shared;
    void (*sync)(void const*);
    void const* context;
};
#define FN static inline
#define KERNEL(name) extern "C" void name(Arguments const& a, Thread const& self)
#define SHARED double* const tiles = self.shared
#define LIBRARY(T, name, n, symbol) extern T name##_of(OPERANDS##n(T)) noexcept __asm__(#symbol);
#define FUSED(name) has_fma ? __builtin_##name(a, b, c) : a * b + c
#define blockIdx self.block
#define threadIdx self.thread
#define __syncthreads() self.sync(self.context)
#define __ldg(address) (*(address))
#define __constant__ static const
#endif
)text";

char const* const gpu_prelude = R"text(
FN double fused(double a, double b, double c) { return FUSED(fma); }
FN float fused(float a, float b, float c) { return FUSED(fmaf); }

// NVIDIA's compiler may contract, since its pow gives other bits otherwise. These products are never fused.
#if defined(__CUDACC__) && !defined(__HIP__)
FN double times(double a, double b) { return __dmul_rn(a, b); }
FN float times(float a, float b) { return __fmul_rn(a, b); }
#endif
template <class T> FN T times(T a, T b) { return a * b; }

#define OPERANDS1(T) T a
#define OPERANDS2(T) T a, T b
#define OPERANDS3(T) T a, T b, T c
#define ROUTINE(name, n) LIBRARY(double, name, n, name) LIBRARY(float, name, n, name##f)
#define VECTOR_ROUTINE ROUTINE
#define INSTRUCTION ROUTINE
ROUTINE(sqrt, 1) ROUTINE(fma, 3) LIBRARY(double, abs, 1, fabs) LIBRARY(float, abs, 1, fabsf)

typedef number real;
typedef long long integer;
typedef bool truth;

FN real lift(number a) { return a; }
FN integer lift_integer(integer a) { return a; }
FN real to_real(integer a) { return real(a); }
FN integer to_integer(double a) { return a > -0x1p63 && a < 0x1p63 ? integer(a) : 0; }
FN integer abs_of(integer a) { return a < -a ? -a : a; }
template <class T> FN T over(T a, T b) { return a / b; }
FN integer over(integer a, integer b) { return b == 0 ? 0 : a / b; }
FN integer modulo(integer a, integer b) { return b == 0 ? 0 : a % b; }
FN truth test(bool a) { return a; }
template <class E> FN real load(E const* from) { return real(*from); }
template <class E> FN real rounded(real a) { return real(E(a)); }
template <class E> FN void store(E* to, real a) { *to = E(0.5) == 0 ? E(to_integer(a)) : E(a); }
)text";

char const* const common_prelude = R"text(
template <class T> FN T sign_of(T a) { return T() < a ? T() + 1 : a < T() ? T() - 1 : a; }

struct Arguments {
    long long lo[3], hi[3], corner[3], blocks[2], first_block;
    real* scratch;
    long long step, update, writes_carry;
    double alpha, beta, dt;
    double const* dt_scalar;
)text";

} // namespace suri::detail::jit
