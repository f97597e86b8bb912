// IEEE 754 arithmetic in integers, in any rounding mode: for devices without a fused multiply-add,
// and for the intrinsics that round in a chosen direction.
#pragma once
#include <bgc/math/parts.h>

namespace __bgc_math {

// Shifts right, keeping in the last bit whether any was lost.
inline u64 shift_sticky(u64 x, int count) {
    return count >= 64 ? u64(x != 0) : x >> count | u64(x >> count << count != x);
}

// With the top digit at bit 61.
template <class T> unpacked<double> unpack_high(T x) {
    unpacked<T> parts = unpack(x);
    constexpr int shift = 61 - format<T>::mantissa;
    return {u64(parts.digits) << shift, parts.exponent - shift};
}

template <class T> T signed_zero(bool negative) { return negate_if(negative, T(0)); }

template <class T> T soft_add(T a, T b, rounding mode) {
    bool swap = magnitude(a) < magnitude(b), differ = is_negative(a) != is_negative(b);
    T large = swap ? b : a, small = swap ? a : b;
    if (differ && magnitude(a) == magnitude(b)) return is_finite(a) ? signed_zero<T>(mode == DOWN) : not_a_number<T>();
    if (!is_finite(large) || is_zero(small)) return large;
    unpacked<double> x = unpack_high(large), y = unpack_high(small);
    u64 aligned = shift_sticky(y.digits, x.exponent - y.exponent);
    return rounded<T>(is_negative(large), differ ? x.digits - aligned : x.digits + aligned, x.exponent, mode);
}

template <class T> T soft_multiply(T a, T b, rounding mode) {
    bool negative = is_negative(a) != is_negative(b), zero = is_zero(a) || is_zero(b);
    if (!is_finite(a) || !is_finite(b))
        return is_nan(a) || is_nan(b) || zero ? not_a_number<T>() : negate_if(negative, infinity<T>());
    if (zero) return signed_zero<T>(negative);
    unpacked<double> x = unpack_high(a), y = unpack_high(b);
    u64 digits = multiply_high(x.digits, y.digits) | u64(x.digits * y.digits != 0);
    return rounded<T>(negative, digits, x.exponent + y.exponent + 64, mode);
}

template <class T> T soft_divide(T a, T b, rounding mode) {
    bool negative = is_negative(a) != is_negative(b), tiny = is_zero(a) || is_infinite(b);
    if (is_infinite(a) || is_zero(b) || is_nan(a) || is_nan(b))
        return tiny || is_nan(a) || is_nan(b) ? not_a_number<T>() : negate_if(negative, infinity<T>());
    if (tiny) return signed_zero<T>(negative);
    constexpr int steps = format<T>::mantissa + 4;
    unpacked<double> x = unpack_high(a), y = unpack_high(b);
    u64 quotient = 0, rest = x.digits;
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
        bool fits = rest >= y.digits;
        quotient = quotient << 1 | fits;
        rest = (fits ? rest - y.digits : rest) << 1;
    }
    return rounded<T>(negative, quotient | (rest != 0), x.exponent - y.exponent - steps + 1, mode);
}

template <class T> T soft_sqrt(T a, rounding mode) {
    if (is_negative(a) && !is_zero(a)) return not_a_number<T>();
    if (is_zero(a) || !is_finite(a)) return a;
    constexpr int steps = format<T>::mantissa + 4;
    unpacked<double> x = unpack_high(a);
    int odd = x.exponent & 1;
    u64 pending = x.digits << (2 - odd), root = 0, rest = 0;
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
        rest = rest << 2 | pending >> 62;
        pending <<= 2;
        bool fits = rest > root << 2;
        rest = fits ? rest - (root << 2 | 1) : rest;
        root = root << 1 | fits;
    }
    return rounded<T>(false, root | (rest != 0), ((x.exponent + odd) >> 1) + 31 - steps, mode);
}

// 128 digits, times 2^exponent.
struct long_float {
    u64 high, low;
    int exponent;
};

inline long_float aligned_to(long_float x, int exponent) {
    int count = exponent - x.exponent;
    if (count >= 64) return {0, shift_sticky(x.high, count - 64) | (x.low != 0), exponent};
    return {x.high >> count, x.high << 1 << (63 - count) | shift_sticky(x.low, count), exponent};
}

template <class T> T soft_fma(T a, T b, T c, rounding mode) {
    if (is_zero(a) || is_zero(b) || !is_finite(a) || !is_finite(b)) return soft_add(soft_multiply(a, b, mode), c, mode);
    if (!is_finite(c)) return c;
    unpacked<double> x = unpack_high(a), y = unpack_high(b), z = unpack_high(c);
    long_float p = {multiply_high(x.digits, y.digits), x.digits * y.digits, x.exponent + y.exponent};
    long_float q = is_zero(c) ? long_float{0, 0, p.exponent} : long_float{z.digits >> 2, 0, z.exponent - 62};
    int exponent = __bgc_max(p.exponent, q.exponent);
    p = aligned_to(p, exponent), q = aligned_to(q, exponent);
    bool negative = is_negative(a) != is_negative(b);
    u64 low = p.low + q.low, high = p.high + q.high + (low < p.low);
    if (negative != is_negative(c)) {
        low = p.low - q.low, high = p.high - q.high - (p.low < q.low);
        if (high >> 63) high = ~high + (low == 0), low = 0 - low, negative = !negative;
        if ((high | low) == 0) return signed_zero<T>(mode == DOWN);
    }
    int used = 64 - int(__bgc_clz(high));
    long_float sum = aligned_to({high, low, exponent}, exponent + used);
    return rounded<T>(negative, sum.low, sum.exponent, mode);
}

template <class To, class From> To soft_convert(From x, rounding mode) {
    if (!is_finite(x)) return negate_if(is_negative(x), is_nan(x) ? not_a_number<To>() : infinity<To>());
    if (is_zero(x)) return signed_zero<To>(is_negative(x));
    unpacked<From> parts = unpack(x);
    return rounded<To>(is_negative(x), parts.digits, parts.exponent, mode);
}

template <class T> T from_integer(long long n, rounding mode) { return rounded<T>(n < 0, n < 0 ? 0 - u64(n) : u64(n), 0, mode); }
template <class T> T from_unsigned(u64 n, rounding mode) { return rounded<T>(false, n, 0, mode); }

}  // namespace __bgc_math
