// The C and CUDA math libraries: their simple functions, and what gives each its overloads.
// The rest are in math/, and are read on demand.
#pragma once
#include <bgc/math/parts.h>

#define INFINITY (1.0f / 0.0f)
#define NAN (__bgc_math::quiet_nan)
#define HUGE_VALF INFINITY
#define HUGE_VAL (1.0 / 0.0)
#define MAXFLOAT __FLT_MAX__
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
#define M_Ef 2.7182817f
#define M_LOG2Ef 1.442695f
#define M_LOG10Ef 0.4342945f
#define M_LN2f 0.6931472f
#define M_LN10f 2.3025851f
#define M_PIf 3.1415927f
#define M_PI_2f 1.5707964f
#define M_PI_4f 0.7853982f
#define M_1_PIf 0.31830987f
#define M_2_PIf 0.63661975f
#define M_2_SQRTPIf 1.1283792f
#define M_SQRT2f 1.4142135f
#define M_SQRT1_2f 0.70710677f
#define M_PIl 3.141592653589793L

enum { FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL, FP_NORMAL };
typedef float float_t;
typedef double double_t;

namespace __bgc_math {

constexpr float quiet_nan = not_a_number<float>();

// The host works a float function out in double, and so nearly always has glibc's last bit.
template <bool on_device> struct working { typedef double type; };
template <> struct working<true> { typedef float type; };

// Any other mix of numbers is computed in double. The result is a long double if one of them is.
template <bool is_class> struct numbers { template <class A, class B> using type = decltype(A() + B() + 0.0); };
template <> struct numbers<true> {};
template <class A, class B = A> using real = typename numbers<__bgc_is_class<A> || __bgc_is_class<B>>::template type<A, B>;

template <class T> T rsqrt(T x) {
    if (!has_finite_log(x)) return is_zero(x) ? __bgc_copysign(infinity<T>(), x) : bits(x) == format<T>::infinity ? T(0) : not_a_number<T>();
    if constexpr (sizeof(T) == 4) return __bgc_approx_rsqrt(x);
    else return 1 / __bgc_sqrt(x);
}

inline float saturate(float x) { return __bgc_fmin(__bgc_fmax(x, 0.0f), 1.0f); }

template <class T> int fpclassify(T x) {
    return is_nan(x) ? FP_NAN : is_infinite(x) ? FP_INFINITE : is_zero(x) ? FP_ZERO : is_normal(x) ? FP_NORMAL : FP_SUBNORMAL;
}

}  // namespace __bgc_math

#define __BGC_UNARY(NAME, FLOAT, DOUBLE)                                                     \
    inline float NAME##f(float x) { return FLOAT(x); }                                       \
    inline float NAME(float x) { return FLOAT(x); }                                          \
    inline double NAME(double x) { return DOUBLE(x); }                                       \
    template <class T> __bgc_math::real<T> NAME(T x) { return DOUBLE(double(x)); }
#define __BGC_BINARY(NAME, FLOAT, DOUBLE)                                                    \
    inline float NAME##f(float x, float y) { return FLOAT(x, y); }                           \
    inline float NAME(float x, float y) { return FLOAT(x, y); }                              \
    inline double NAME(double x, double y) { return DOUBLE(x, y); }                          \
    template <class A, class B> __bgc_math::real<A, B> NAME(A x, B y) { return DOUBLE(double(x), double(y)); }
#define __BGC_WORKING(NAME) __bgc_math::NAME<__bgc_math::working<__bgc_on_device>::type>
#define __BGC_ROUNDED(KIND, NAME) KIND(NAME, __BGC_WORKING(NAME), __bgc_math::NAME)
#define __BGC_BUILTIN(KIND, NAME) KIND(NAME, __bgc_##NAME, __bgc_##NAME)

__BGC_BUILTIN(__BGC_UNARY, sqrt)
__BGC_BUILTIN(__BGC_UNARY, fabs)
__BGC_BUILTIN(__BGC_UNARY, floor)
__BGC_BUILTIN(__BGC_UNARY, ceil)
__BGC_BUILTIN(__BGC_UNARY, trunc)
__BGC_BUILTIN(__BGC_UNARY, rint)
__BGC_BUILTIN(__BGC_BINARY, fmin)
__BGC_BUILTIN(__BGC_BINARY, fmax)
__BGC_BUILTIN(__BGC_BINARY, copysign)
__BGC_UNARY(nearbyint, __bgc_rint, __bgc_rint)
__BGC_ROUNDED(__BGC_UNARY, rsqrt)

inline float fmaf(float x, float y, float z) { return __bgc_fma(x, y, z); }
inline double fma(double x, double y, double z) { return __bgc_fma(x, y, z); }
inline float fma(float x, float y, float z) { return __bgc_fma(x, y, z); }
template <class A, class B, class C> __bgc_math::real<A, B> fma(A x, B y, C z) { return __bgc_fma(double(x), double(y), double(z)); }
inline float nanf(const char *) { return NAN; }
inline double nan(const char *) { return NAN; }
inline float fdividef(float x, float y) { return x / y; }

#define __BGC_TEST(RESULT, NAME, TEST)                                                       \
    inline RESULT NAME(float x) { return __bgc_math::TEST(x); }                              \
    inline RESULT NAME(double x) { return __bgc_math::TEST(x); }                             \
    template <class T, class = __bgc_math::real<T>> RESULT NAME(T x) { return __bgc_math::TEST(double(x)); }
__BGC_TEST(bool, isnan, is_nan)
__BGC_TEST(bool, isinf, is_infinite)
__BGC_TEST(bool, isfinite, is_finite)
__BGC_TEST(bool, isnormal, is_normal)
__BGC_TEST(bool, signbit, is_negative)
__BGC_TEST(int, fpclassify, fpclassify)

inline int abs(int x) { return __bgc_max(x, -x); }
inline long abs(long x) { return __bgc_max(x, -x); }
inline long long abs(long long x) { return __bgc_max(x, -x); }
inline long labs(long x) { return abs(x); }
inline long long llabs(long long x) { return abs(x); }
inline float abs(float x) { return __bgc_fabs(x); }
inline double abs(double x) { return __bgc_fabs(x); }
inline long double abs(long double x) { return __bgc_fabs((double)x); }

// Mixed signs compare as unsigned, and float with double as double.
#define __BGC_MIN_MAX(A, B, R, MIN, MAX)                   \
    inline R min(A a, B b) { return MIN((R)a, (R)b); }     \
    inline R max(A a, B b) { return MAX((R)a, (R)b); }
#define __BGC_MIXED(S, U, MIN, MAX) \
    __BGC_MIN_MAX(S, S, S, MIN, MAX) __BGC_MIN_MAX(U, U, U, MIN, MAX) __BGC_MIN_MAX(S, U, U, MIN, MAX) __BGC_MIN_MAX(U, S, U, MIN, MAX)
__BGC_MIXED(int, unsigned, __bgc_min, __bgc_max)
__BGC_MIXED(long, unsigned long, __bgc_min, __bgc_max)
__BGC_MIXED(long long, unsigned long long, __bgc_min, __bgc_max)
__BGC_MIXED(float, double, __bgc_fmin, __bgc_fmax)
inline unsigned umin(unsigned a, unsigned b) { return __bgc_min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return __bgc_max(a, b); }
inline long long llmin(long long a, long long b) { return __bgc_min(a, b); }
inline long long llmax(long long a, long long b) { return __bgc_max(a, b); }
inline unsigned long long ullmin(unsigned long long a, unsigned long long b) { return __bgc_min(a, b); }
inline unsigned long long ullmax(unsigned long long a, unsigned long long b) { return __bgc_max(a, b); }
