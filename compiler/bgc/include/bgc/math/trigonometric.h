// Trigonometric functions, for float and double, accurate for arguments of any size.
#pragma once
#include <bgc/math.h>

namespace __bgc_math {

template <class T> wide<T> pi() { return constant<T>(M_PI, 0x1.1a62633145c07p-53); }

// The binary digits of 2/pi, after 64 zeros.
constexpr u64 two_over_pi[20] = {
    0,                  0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

inline u64 two_over_pi_from(u32 digit) {
    u32 word = __bgc_min(digit / 64, 18u), shift = digit % 64;
    return two_over_pi[word] << shift | two_over_pi[word + 1] >> 1 >> (63 - shift);
}

// An angle as quarter turns, and a rest of at most an eighth of a turn.
template <class T> struct reduced {
    T rest;
    int quarters;
};

// Payne and Hanek's method: only the digits of 2/pi near the argument's exponent matter.
inline reduced<double> reduce_large(double x) {
    unpacked<double> parts = unpack(x);
    u64 m = parts.digits, middle = two_over_pi_from(parts.exponent + 126), product = m * middle;
    u64 low = product + multiply_high(m, two_over_pi_from(parts.exponent + 190));
    u64 high = m * two_over_pi_from(parts.exponent + 62) + multiply_high(m, middle) + (low < product);
    int quarters = int((high + (1ull << 61)) >> 62);
    high = high << 2 | low >> 62, low <<= 2;
    bool negative = high >> 63;
    if (negative) high = ~high, low = ~low;
    int shift = int(__bgc_clz(high | 1));
    u64 digits = multiply_high(high << shift | low >> 1 >> (63 - shift), 0xc90fdaa22168c235ull);
    return {rounded<double>(negative != is_negative(x), digits, -63 - shift), is_negative(x) ? -quarters : quarters};
}

// The same for a float above 8,192, in fewer digits. None is within 2^-30 of a whole number of quarter turns.
inline reduced<float> reduce_large(float x) {
    constexpr u64 a = two_over_pi[1], b = two_over_pi[2], c = two_over_pi[3], d = two_over_pi[4];
    u32 digit = (magnitude(x) >> 23) - 88, shift = digit % 64;
    u64 m = (bits(x) & 0x7fffffu) | 0x800000u;
    u64 first = digit < 64 ? 0 : digit < 128 ? a : b, second = digit < 64 ? a : digit < 128 ? b : c;
    u64 third = digit < 64 ? b : digit < 128 ? c : d;
    u64 turns = m * (first << shift | second >> 1 >> (63 - shift));
    turns += m * ((second << shift | third >> 1 >> (63 - shift)) >> 32) >> 32;
    int quarters = int((u32(turns >> 32) + (1u << 29)) >> 30);
    bool negative = turns >> 61 & 1;
    u64 rest = negative ? ~(turns << 2) : turns << 2;
    int zeros = int(__bgc_clz(u32(rest >> 32) | 1));
    float size = float(u32((rest << zeros >> 32) * 0xc90fdaa2u >> 32)) * power_of_two<float>(-31 - zeros);
    return {negate_if(negative != is_negative(x), size), is_negative(x) ? -quarters : quarters};
}

template <class T> reduced<T> reduce(T x) {
    if (magnitude(x) > bits(either<T>(8192, 1048576))) return is_finite(x) ? reduce_large(x) : reduced<T>{not_a_number<T>(), 0};
    T k = __bgc_rint(x * T(M_2_PI));
    T rest = keep(x - k * either<T>(0x1.92p+0f, 0x1.921fb544p+0));
    rest = keep(rest - k * either<T>(0x1.fb4p-12f, 0x1.0b4611a6p-34));
    rest = keep(rest - k * either<T>(0x1.444p-24f, 0x1.3198a2ep-69));
    return {is_zero(k) ? x : rest - k * either<T>(0x1.68c234p-39f, 0x1.b839a252049c1p-104), int(k)};
}

// x times pi.
template <class T> reduced<T> reduce_half_turns(T x) {
    if (!is_finite(x)) return {not_a_number<T>(), 0};
    T within = keep(x - 2 * __bgc_trunc(x / 2)), k = __bgc_rint(2 * within);
    return {keep(within - k / 2) * pi<T>().high, int(k)};
}

template <class T> T sin_small(T r) {
    T z = r * r, series;
    if constexpr (sizeof(T) == 4) series = polynomial(z, 1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6);
    else
        series = polynomial(z, 1.0 / 355687428096000, -1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800,
                            1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6);
    return is_zero(r) ? r : r + keep(r * z * series);
}

template <class T> T cos_small(T r) {
    T z = r * r, series;
    if constexpr (sizeof(T) == 4) series = polynomial(z, -1.0 / 3628800, 1.0 / 40320, -1.0 / 720, 1.0 / 24);
    else
        series = polynomial(z, 1.0 / 20922789888000, -1.0 / 87178291200, 1.0 / 479001600, -1.0 / 3628800, 1.0 / 40320,
                            -1.0 / 720, 1.0 / 24);
    wide<T> head = exact_sum(T(1), keep(-z / 2));
    return head.high + keep(head.low + z * z * series);
}

template <class T> T sin_turned(reduced<T> angle, int more) {
    int quarters = angle.quarters + more;
    return negate_if(quarters & 2, quarters & 1 ? cos_small(angle.rest) : sin_small(angle.rest));
}

template <class T> T sin(T x) { return sin_turned(reduce(x), 0); }
template <class T> T cos(T x) { return sin_turned(reduce(x), 1); }

// glibc's sinf and cosf miss the nearest float one time in fifty, and lessons make their data with
// them, so the host uses polynomials with glibc's coefficients.
inline float host_sine(reduced<double> angle, int more) {
    double r = angle.rest, s = r * r;
    double even = 1 + s * (-0x1.ffffffd0c621cp-2 + s * (0x1.55553e1068f19p-5 + s * (-0x1.6c087e89a359dp-10 + s * 0x1.99343027bf8c3p-16)));
    double odd = r * (1 + s * (-0x1.555545995a603p-3 + s * (0x1.1107605230bc4p-7 + s * -0x1.994eb3774cf24p-13)));
    int quarters = angle.quarters + more;
    return negate_if(quarters & 2, float(quarters & 1 ? even : odd));
}

// Of `x` plus so many quarter turns.
template <int quarters> float float_sine(float x) {
    if constexpr (__bgc_on_device) return sin_turned(reduce(x), quarters);
    else {
        if (!(__bgc_fabs(x) < 0x1p28f)) return is_finite(x) ? host_sine(reduce_large((double)x), quarters) : x - x;
        double k = __bgc_rint(x * M_2_PI) + 0.0;  // Never -0, so that the rest keeps the sign of a zero.
        float last = __bgc_fabs(x) < 120 ? 0 : 0x1.1a6264p-54f;  // Below 120, glibc takes pi to be a double.
        return host_sine({x - k * 0x1.921fb5p+0 - k * 0x1.110b46p-26 - k * last, int(k)}, quarters);
    }
}

template <class T> T sinpi(T x) {
    T result = sin_turned(reduce_half_turns(x), 0);
    return is_zero(result) ? __bgc_copysign(result, x) : result;
}

template <class T> T cospi(T x) {
    T result = sin_turned(reduce_half_turns(x), 1);
    return is_zero(result) ? T(0) : result;
}

template <class T> T tan(T x) {
    reduced<T> angle = reduce(x);
    T sine = sin_small(angle.rest), cosine = cos_small(angle.rest);
    return angle.quarters & 1 ? -cosine / sine : sine / cosine;
}

// For |t| up to tan(pi/8).
template <class T> T atan_small(T t) {
    T z = t * t, series;
    if constexpr (sizeof(T) == 4)
        series = polynomial(z, -6.45159726e-2, 1.07436316e-1, -1.42639464e-1, 1.99995402e-1, -3.33333318e-1);
    else
        series = polynomial(z, -1.91745435720213321e-2, 3.92297445366122307e-2, -5.0853834888428314e-2,
                            5.85813625190614628e-2, -6.66450998981804447e-2, 7.69218308734202595e-2,
                            -9.09090457366905996e-2, 1.11111110151467146e-1, -1.42857142846651796e-1,
                            1.99999999999955141e-1, -3.33333333333333302e-1);
    return t + keep(t * z * series);
}

template <class T> T atan2(T y, T x) {
    if (is_nan(x) || is_nan(y)) return not_a_number<T>();
    bool steep = magnitude(y) > magnitude(x);
    T small = __bgc_fabs(steep ? x : y), large = __bgc_fabs(steep ? y : x);
    T ratio = is_infinite(small) ? T(1) : is_zero(small) || is_infinite(large) ? T(0) : small / large;
    bool past = ratio > T(0.41421356237309503);
    T rest = atan_small(past ? keep(ratio - 1) / (ratio + 1) : ratio), eighths = past;
    if (steep) eighths = 2 - eighths, rest = -rest;
    if (is_negative(x)) eighths = 4 - eighths, rest = -rest;
    wide<T> whole = times<T>(pi<T>(), {eighths / 4, 0});
    return __bgc_copysign(whole.high + keep(whole.low + rest), y);
}

template <class T> T atan(T x) { return atan2(x, T(1)); }

template <class T> T other_side(T x) {
    return magnitude(x) > bits(T(1)) ? not_a_number<T>() : __bgc_sqrt(keep(1 - x) * keep(1 + x));
}

template <class T> T asin(T x) { return atan2(x, other_side(x)); }
template <class T> T acos(T x) { return atan2(other_side(x), x); }

}  // namespace __bgc_math

__BGC_UNARY(sin, __bgc_math::float_sine<0>, __bgc_math::sin)
__BGC_UNARY(cos, __bgc_math::float_sine<1>, __bgc_math::cos)
__BGC_ROUNDED(__BGC_UNARY, tan)
__BGC_ROUNDED(__BGC_UNARY, sinpi)
__BGC_ROUNDED(__BGC_UNARY, cospi)
__BGC_ROUNDED(__BGC_UNARY, asin)
__BGC_ROUNDED(__BGC_UNARY, acos)
__BGC_ROUNDED(__BGC_UNARY, atan)
__BGC_ROUNDED(__BGC_BINARY, atan2)

#define __BGC_SINCOS(T, F)                                                                                    \
    inline void sincos##F(T x, T *sine, T *cosine) { *sine = sin(x), *cosine = cos(x); }                      \
    inline void sincospi##F(T x, T *sine, T *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
__BGC_SINCOS(float, f)
__BGC_SINCOS(float, )
__BGC_SINCOS(double, )
