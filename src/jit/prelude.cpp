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
typedef Of<long long>::pack whole;
typedef decltype(real() < real()) truth;

// The C library's functions under other names, so that the compiler does not evaluate them in its own way.
#define LIBRARY(T, name, symbol, ...) extern T name##_of(__VA_ARGS__) noexcept __asm__(symbol) __attribute__((const));
#define LIBRARIES(T, one, two, suffix)                                                       \
    LIBRARY(T, exp, one "exp" suffix, T) LIBRARY(T, log, one "log" suffix, T)                \
    LIBRARY(T, sin, one "sin" suffix, T) LIBRARY(T, cos, one "cos" suffix, T)                \
    LIBRARY(T, pow, two "pow" suffix, T, T)
#define BY_LANES(name)                                                                       \
    FN real name##_of(real a) { for (int i = 0; i < lanes; ++i) a[i] = name##_of(a[i]); return a; }
LIBRARIES(double, "", "", "")
LIBRARIES(float, "", "", "f")
LIBRARY(double, tanh, "tanh", double)
LIBRARY(float, tanh, "tanhf", float)
BY_LANES(tanh)
#ifdef VECTOR_PREFIX
LIBRARIES(real, VECTOR_PREFIX "v_", VECTOR_PREFIX "vv_", VECTOR_SUFFIX)
#else
BY_LANES(exp) BY_LANES(log) BY_LANES(sin) BY_LANES(cos)
FN real pow_of(real a, real b) { for (int i = 0; i < lanes; ++i) a[i] = pow_of(a[i], b[i]); return a; }
#endif

FN double fused(double a, double b, double c) { return has_fma ? __builtin_fma(a, b, c) : a * b + c; }
FN float fused(float a, float b, float c) { return has_fma ? __builtin_fmaf(a, b, c) : a * b + c; }
FN double sqrt_of(double a) { return __builtin_sqrt(a); }
FN float sqrt_of(float a) { return __builtin_sqrtf(a); }
FN double abs_of(double a) { return __builtin_fabs(a); }
FN float abs_of(float a) { return __builtin_fabsf(a); }
FN long long to_whole(double a) { return a > -0x1p63 && a < 0x1p63 ? (long long)a : 0; }

FN real lift(number a) { return a - real(); }
FN whole lift_whole(long long a) { return a - whole(); }
FN whole each_x(long long x) { whole a = {}; for (int i = 0; i < lanes; ++i) a[i] = x + i; return a; }
FN real to_real(whole a) { return __builtin_convertvector(a, real); }
FN whole to_whole(real a) { whole b = {}; for (int i = 0; i < lanes; ++i) b[i] = to_whole(a[i]); return b; }
FN whole quotient(whole a, whole b) { for (int i = 0; i < lanes; ++i) a[i] = b[i] == 0 ? 0 : a[i] / b[i]; return a; }
FN whole rest(whole a, whole b) { for (int i = 0; i < lanes; ++i) a[i] = b[i] == 0 ? 0 : a[i] % b[i]; return a; }
template <class Mask> FN truth test(Mask a) { return __builtin_convertvector(a, truth); }
FN real times(real a, real b) { return a * b; }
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
template <class E> FN whole load_whole(E const* from) { return __builtin_convertvector(elements(from), whole); }

template <class E>
FN void store(E* to, real a) {
    if (E(0.5) == 0)
        *(typename Of<E>::unaligned*)to = __builtin_convertvector(to_whole(a), typename Of<E>::pack);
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

char const* const gpu_prelude = R"text(
#if defined(__CUDACC__) || defined(__HIP__)
#define FN static inline __device__
#define KERNEL(name) extern "C" __global__ void __launch_bounds__(threads) name(Arguments const a)
#define SHARED(bytes) __shared__ double tiles[bytes / 8]
#define LIBRARY(T, name, symbol) FN T name##_of(T a) { return symbol(a); }
FN double pow_of(double a, double b) { return pow(a, b); }
FN float pow_of(float a, float b) { return powf(a, b); }
FN double fused(double a, double b, double c) { return fma(a, b, c); }
FN float fused(float a, float b, float c) { return fmaf(a, b, c); }
#else // a host build, which is called once for each thread
struct Thread {
    struct { unsigned x, y, z; } block, thread;
    double* shared;
    void (*sync)(void const*);
    void const* context;
};
#define FN static inline
#define KERNEL(name) extern "C" void name(Arguments const& a, Thread const& self)
#define SHARED(bytes) double* const tiles = self.shared
#define LIBRARY(T, name, symbol) extern T name##_of(T) noexcept __asm__(#symbol);
#define blockIdx self.block
#define threadIdx self.thread
#define __syncthreads() self.sync(self.context)
#define __ldg(address) (*(address))
#define __constant__ static const
extern double pow_of(double, double) noexcept __asm__("pow");
extern float pow_of(float, float) noexcept __asm__("powf");
FN double fused(double a, double b, double c) { return has_fma ? __builtin_fma(a, b, c) : a * b + c; }
FN float fused(float a, float b, float c) { return has_fma ? __builtin_fmaf(a, b, c) : a * b + c; }
#endif

// NVIDIA's compiler may contract, since its pow gives other bits otherwise. These products are never fused.
#if defined(__CUDACC__) && !defined(__HIP__)
FN double times(double a, double b) { return __dmul_rn(a, b); }
FN float times(float a, float b) { return __fmul_rn(a, b); }
#else
template <class T> FN T times(T a, T b) { return a * b; }
#endif

#define LIBRARIES(name, symbol) LIBRARY(double, name, symbol) LIBRARY(float, name, symbol##f)
LIBRARIES(exp, exp) LIBRARIES(log, log) LIBRARIES(sin, sin) LIBRARIES(cos, cos) LIBRARIES(tanh, tanh)
LIBRARIES(sqrt, sqrt) LIBRARIES(abs, fabs)

typedef number real;
typedef long long whole;
typedef bool truth;

FN real lift(number a) { return a; }
FN whole lift_whole(whole a) { return a; }
FN real to_real(whole a) { return real(a); }
FN whole to_whole(double a) { return a > -0x1p63 && a < 0x1p63 ? whole(a) : 0; }
FN whole quotient(whole a, whole b) { return b == 0 ? 0 : a / b; }
FN whole rest(whole a, whole b) { return b == 0 ? 0 : a % b; }
FN truth test(bool a) { return a; }
template <class E> FN real load(E const* from) { return real(*from); }
template <class E> FN real rounded(real a) { return real(E(a)); }
template <class E> FN void store(E* to, real a) { *to = E(0.5) == 0 ? E(to_whole(a)) : E(a); }
)text";

char const* const common_prelude = R"text(
// `period` is zero unless the point may lie beyond the end of a periodic axis.
FN number coordinate(double cells, double period, double spacing, double origin) {
    return number(fused(cells < 0 ? cells + period : cells >= period ? cells - period : cells, spacing, origin));
}

// One substep of an integrator. Those of the classical Runge-Kutta scheme, numbered from 1, also use a third buffer.
template <class A, class E>
FN real advanced(A const& a, real now, real earlier, real rate, number stride, E const* third, E* kept) {
    real const back = earlier - now;
    if (a.rk4 == 0)
        return fused(rate, lift(stride), fused(back, lift(number(a.pull)), now));
    real const step = times(rate, lift(stride));
    if (a.rk4 == 1) {
        store(kept, step);
        return now + step;
    }
    real const old = load(third);
    if (a.rk4 == 4)
        return now + (old + step);
    if (a.rk4 == 2) {
        real const later = rounded<E>(earlier + step);
        store(kept, fused(fused(old, lift(0.5), step - (later - now)), lift(number(1.0 / 6)), times(back, lift(1.25))));
        return later;
    }
    real const start = rounded<E>(earlier + old), later = rounded<E>(start + step);
    store(kept, fused(step + back, lift(number(1.0 / 3)), fused(old - (start - earlier), lift(4), now - later)));
    return later;
}

struct Arguments {
    long long lo[3], hi[3], corner[3], blocks[2], first_block;
    real* scratch;
    long long step, rk4;
    double pull, weight, dt;
    double const* dt_scalar;
)text";

} // namespace suri::detail::jit
