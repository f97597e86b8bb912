// The functions whose results are exact: rounding, remainders and exponents.
#pragma once
#include <bgc/math.h>

namespace __bgc_math {

// A half itself would carry the float just below it up to 1.
template <class T> T round(T x) {
    return __bgc_trunc(keep(x) + __bgc_copysign(either<T>(0x1.fffffep-2f, 0x1.fffffffffffffp-2), x));
}

template <class T> T fdim(T x, T y) { return is_nan(x) || is_nan(y) ? not_a_number<T>() : x > y ? x - y : T(0); }

template <class T> T ldexp(T x, long n) {
    if (is_zero(x) || !is_finite(x)) return x;
    unpacked<T> parts = unpack(x);
    return rounded<T>(is_negative(x), parts.digits, parts.exponent + int(__bgc_min(__bgc_max(n, -4096l), 4096l)));
}

template <class T> int ilogb(T x) {
    if (is_zero(x) || !is_finite(x)) return is_infinite(x) ? 0x7fffffff : -0x7fffffff - 1;
    return unpack(x).exponent + format<T>::mantissa;
}

template <class T> T logb(T x) { return is_zero(x) ? negate_if(true, infinity<T>()) : is_finite(x) ? T(ilogb(x)) : __bgc_fabs(x); }

template <class T> T frexp(T x, int *exponent) {
    int n = is_zero(x) || !is_finite(x) ? 0 : ilogb(x) + 1;
    *exponent = n;
    return ldexp(x, -n);
}

template <class T> T modf(T x, T *whole) {
    *whole = __bgc_trunc(x);
    return __bgc_copysign(is_infinite(x) ? T(0) : x - __bgc_trunc(x), x);
}

template <class T> T nextafter(T x, T toward) {
    if (is_nan(x) || is_nan(toward)) return not_a_number<T>();
    if (bits(x) == bits(toward) || (is_zero(x) && is_zero(toward))) return toward;
    if (is_zero(x)) return from_bits((bits(toward) & format<T>::sign) | 1);
    bool grows = is_negative(x) == is_negative(toward) && magnitude(toward) > magnitude(x);
    return from_bits(grows ? bits(x) + 1 : bits(x) - 1);
}

template <class T> struct division {
    T remainder;
    u32 quotient;  // Its low bits.
};

// Long division, with the quotient rounded to nearest or toward zero.
template <class T> division<T> divide(T x, T y, bool to_nearest) {
    if (!is_finite(x) || is_nan(y) || is_zero(y)) return {not_a_number<T>(), 0};
    if (is_zero(x) || is_infinite(y)) return {x, 0};
    unpacked<T> a = unpack(x), b = unpack(y);
    if (a.exponent < b.exponent - 1) return {x, 0};
    // In halves of y's last place, so that half of y is whole.
    auto rest = a.digits, divisor = b.digits << 1;
    u32 quotient = 0;
    for (int steps = a.exponent - b.exponent; steps >= 0; steps--) {
        rest <<= 1;
        quotient = quotient << 1 | (rest >= divisor);
        rest = rest >= divisor ? rest - divisor : rest;
    }
    bool up = to_nearest && (rest > b.digits || (rest == b.digits && (quotient & 1)));
    return {rounded<T>(is_negative(x) != up, up ? divisor - rest : rest, b.exponent - 1), quotient + up};
}

template <class T> T fmod(T x, T y) { return divide(x, y, false).remainder; }
template <class T> T remainder(T x, T y) { return divide(x, y, true).remainder; }

template <class T> T remquo(T x, T y, int *quotient) {
    division<T> result = divide(x, y, true);
    *quotient = is_negative(x) != is_negative(y) ? -int(result.quotient & 7) : int(result.quotient & 7);
    return result.remainder;
}

}  // namespace __bgc_math

#define __BGC_EXACT(KIND, NAME) KIND(NAME, __bgc_math::NAME, __bgc_math::NAME)
__BGC_EXACT(__BGC_UNARY, round)
__BGC_EXACT(__BGC_UNARY, logb)
__BGC_EXACT(__BGC_BINARY, fmod)
__BGC_EXACT(__BGC_BINARY, remainder)
__BGC_EXACT(__BGC_BINARY, fdim)
__BGC_EXACT(__BGC_BINARY, nextafter)

// Those with other parameters, under C's name for T and as C++ overloads.
#define __BGC_OTHERS(T, F)                                                                                    \
    inline T ldexp##F(T x, int n) { return __bgc_math::ldexp(x, n); }                                         \
    inline T scalbn##F(T x, int n) { return __bgc_math::ldexp(x, n); }                                        \
    inline T scalbln##F(T x, long n) { return __bgc_math::ldexp(x, n); }                                      \
    inline T frexp##F(T x, int *exponent) { return __bgc_math::frexp(x, exponent); }                          \
    inline int ilogb##F(T x) { return __bgc_math::ilogb(x); }                                                 \
    inline T modf##F(T x, T *whole) { return __bgc_math::modf(x, whole); }                                    \
    inline T remquo##F(T x, T y, int *quotient) { return __bgc_math::remquo(x, y, quotient); }                \
    inline long lrint##F(T x) { return long(__bgc_rint(x)); }                                                 \
    inline long long llrint##F(T x) { return long(__bgc_rint(x)); }                                           \
    inline long lround##F(T x) { return long(__bgc_math::round(x)); }                                         \
    inline long long llround##F(T x) { return long(__bgc_math::round(x)); }
__BGC_OTHERS(float, f)
__BGC_OTHERS(float, )
__BGC_OTHERS(double, )

#define __BGC_IN_DOUBLE(NAME, SECOND) \
    template <class T> __bgc_math::real<T> NAME(T x, SECOND second) { return NAME(double(x), second); }
__BGC_IN_DOUBLE(ldexp, int)
__BGC_IN_DOUBLE(scalbn, int)
__BGC_IN_DOUBLE(scalbln, long)
__BGC_IN_DOUBLE(frexp, int *)
template <class A, class B> __bgc_math::real<A, B> remquo(A x, B y, int *quotient) { return remquo(double(x), double(y), quotient); }

#define __BGC_TO_INTEGER(RESULT, NAME) \
    template <class T, class = __bgc_math::real<T>> RESULT NAME(T x) { return NAME(double(x)); }
__BGC_TO_INTEGER(int, ilogb)
__BGC_TO_INTEGER(long, lrint)
__BGC_TO_INTEGER(long long, llrint)
__BGC_TO_INTEGER(long, lround)
__BGC_TO_INTEGER(long long, llround)

// glibc's root of a double as a float. An inexact double is made odd, so that it is rounded only once.
__host__ inline float fsqrt(double x) {
    double root = __bgc_sqrt(x), error = __bgc_fma(-root, root, x);
    if ((error < 0 || error > 0) && __bgc_math::bits(root) % 2 == 0) root = nextafter(root, error * HUGE_VAL);
    return root;
}
