// Exponentials, logarithms, powers and the hyperbolic functions, for float and double.
#pragma once
#include <bgc/math.h>

namespace __bgc_math {

template <class T> wide<T> ln2() { return constant<T>(M_LN2, 0x1.abc9e3b39803fp-56); }
// So short that its product with any exponent is exact.
template <class T> T ln2_head() { return either<T>(0x1.62e4p-1f, 0x1.62e42fefa4p-1); }
template <class T> T ln2_tail() { return either<T>(0x1.7f7d1cp-20f, -0x1.8432a1b0e2634p-43); }
template <class T> T exp_limit() { return either<T>(110, 760); }

// e^r - 1 - r, for |r| up to half of ln 2.
template <class T> T exp_tail(T r) {
    if constexpr (sizeof(T) == 4) return r * r * polynomial(r, 1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5);
    else
        return r * r * polynomial(r, 1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880,
                                  1.0 / 40320, 1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5);
}

// For the host's floats. About twelve digits nearly always give glibc's last bit.
inline double short_exp(double x) {
    double within = x < -200 ? -200 : x > 200 ? 200 : x, shifted = within * M_LOG2E + 0x1.8p52;
    double r = within - (shifted - 0x1.8p52) * M_LN2;
    double series = polynomial(r, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1, 1);
    return series * from_bits((bits(shifted) + 1023) << 52);
}

// Of a finite float above zero.
inline double short_log(double x) {
    long long exponent = (long long)(bits(x) - bits(M_SQRT1_2)) >> 52;
    double near_one = from_bits(bits(x) - (u64(exponent) << 52)), s = (near_one - 1) / (near_one + 1);
    double series = polynomial(s * s, 2.0 / 15, 2.0 / 13, 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2);
    return int(exponent) * M_LN2 + s * series;
}

// e^x beyond the limit, or for a NaN.
template <class T> T exp_extreme(T x) { return is_nan(x) ? x : is_negative(x) ? T(0) : infinity<T>(); }

template <class T> T exp_wide(wide<T> x) {
    if (magnitude(x.high) > bits(exp_limit<T>())) return exp_extreme(x.high);
    T k = __bgc_rint(x.high * T(M_LOG2E));
    wide<T> r = exact_sum(keep(x.high - k * ln2_head<T>()), keep(x.low - k * ln2_tail<T>()));
    wide<T> sum = exact_sum(T(1), r.high);
    return scale(sum.high + keep(sum.low + (r.low * sum.high + exp_tail(r.high))), int(k));
}

template <class T> T exp(T x) {
    if constexpr (!__bgc_on_device && sizeof(T) == 4) return short_exp(x);
    else if constexpr (!__bgc_on_device) return exp_wide<T>({x, 0});
    if (magnitude(x) > bits(exp_limit<T>())) return exp_extreme(x);
    T k = __bgc_rint(x * T(M_LOG2E)), r = keep(x - k * ln2_head<T>()) - k * ln2_tail<T>();
    return scale(1 + keep(r + exp_tail(r)), int(k));
}

template <class T> T exp2(T x) {
    if (magnitude(x) > bits(either<T>(160, 1100))) return exp_extreme(x);
    T k = __bgc_rint(x), r = keep(x - k) * ln2<T>().high;
    return scale(1 + keep(r + exp_tail(r)), int(k));
}

template <class T> T expm1(T x) {
    if (is_zero(x)) return x;
    if (magnitude(x) > bits(T(40))) return exp(x) - 1;
    T k = __bgc_rint(x * T(M_LOG2E)), r = keep(x - k * ln2_head<T>()) - k * ln2_tail<T>();
    T power = power_of_two<T>(int(k));
    return keep(r + exp_tail(r)) * power + keep(power - 1);
}

// x is (1 + fraction) * 2^exponent, with 1 + fraction within a factor of sqrt(2) of 1.
template <class T> struct near_one {
    T fraction, exponent;
};

template <class T> near_one<T> split_near_one(T x) {
    unpacked<T> parts = unpack(x);
    T mantissa = from_bits(parts.digits + bits(T(0.5)));
    bool halve = mantissa > T(M_SQRT2);
    return {keep((halve ? mantissa / 2 : mantissa) - 1), T(parts.exponent + format<T>::mantissa + halve)};
}

// (2 atanh(s) - 2s - 2s^3/3) / s^5, for z = s^2 up to 0.03.
template <class T> T atanh_tail(T z) {
    if constexpr (sizeof(T) == 4) return polynomial(z, 2.0 / 13, 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5);
    else
        return polynomial(z, 2.0 / 25, 2.0 / 23, 2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11, 2.0 / 9,
                          2.0 / 7, 2.0 / 5);
}

template <class T> T log_extreme(T x) { return is_zero(x) ? negate_if(true, infinity<T>()) : is_negative(x) ? not_a_number<T>() : x; }

template <class T> T log(T x) {
    if (!has_finite_log(x)) return log_extreme(x);
    if constexpr (!__bgc_on_device && sizeof(T) == 4) return short_log(x);
    near_one<T> parts = split_near_one(x);
    T f = parts.fraction, s = f / (2 + f), z = s * s, half_square = f * f / 2;
    T rest = s * (half_square + z * (T(2.0 / 3) + z * atanh_tail(z))) + parts.exponent * ln2_tail<T>();
    return parts.exponent * ln2_head<T>() + keep(f - keep(half_square - keep(rest)));
}

// With about twelve bits to spare, which a large power needs.
template <class T> wide<T> log_wide(T x) {
    near_one<T> parts = split_near_one(x);
    T f = parts.fraction;
    wide<T> divisor = exact_sum(T(2), f), s = {keep(f / divisor.high), 0}, back = exact_product(s.high, divisor.high);
    s.low = (keep(keep(f - back.high) - back.low) - s.high * divisor.low) / divisor.high;
    wide<T> square = times(s, s), cube = times(square, s);
    wide<T> series = times(cube, exact_sum(T(2.0 / 3), keep(square.high * atanh_tail(square.high))));
    series.low += cube.high * constant<T>(2.0 / 3, 0x1.5555555555555p-55).low;
    wide<T> whole = exact_sum(keep(parts.exponent * ln2_head<T>()), keep(parts.exponent * ln2_tail<T>()));
    return plus(whole, plus<T>({2 * s.high, 2 * s.low}, series));
}

template <class T> T log_times(T x, double high, double low) {
    if (!has_finite_log(x)) return log_extreme(x);
    wide<T> result = times(log_wide(x), constant<T>(high, low));
    return result.high + result.low;
}

template <class T> T log2(T x) { return log_times(x, M_LOG2E, 0x1.777d0ffda0d24p-56); }
template <class T> T log10(T x) { return log_times(x, M_LOG10E, 0x1.95355baaafad3p-57); }

template <class T> T log1p(T x) {
    if (magnitude(x) < bits(either<T>(0x1p-25f, 0x1p-54))) return x;
    T sum = keep(1 + x);
    return has_finite_log(sum) ? log(sum) + keep(x - keep(sum - 1)) / sum : log_extreme(sum);
}

// Whether it is the power 3, 1.5 or -1.5 of a moderate number.
template <class T> bool is_of_distance(T x, T y) {
    auto size = bits(y) == bits(T(3)) ? magnitude(x) : bits(x);
    bool is_moderate = size > bits(either<T>(0x1p-24f, 0x1p-240)) && size < bits(either<T>(0x1p24f, 0x1p240));
    return is_moderate && (magnitude(y) == bits(T(1.5)) || bits(y) == bits(T(3)));
}

// As accurate as by its logarithm.
template <class T> T pow_of_distance(T x, T y) {
    wide<T> last = {x, 0};
    if (bits(y) != bits(T(3))) {
        T estimate = keep(rsqrt(x));
        wide<T> one = times<T>(exact_product(estimate, estimate), {x, 0});
        last = {estimate, estimate * keep(keep(1 - one.high) - one.low) / 2};
    }
    wide<T> power = times(is_negative(y) ? times(last, last) : exact_product(x, x), last);
    return power.high + power.low;
}

template <class T> T pow(T x, T y) {
    if (bits(y) == bits(T(2))) return x * x;
    if constexpr (__bgc_on_device || sizeof(T) == 8) {
        if (is_of_distance(x, y)) return pow_of_distance(x, y);
    }
    if (is_zero(y) || bits(x) == bits(T(1))) return 1;
    if (is_nan(x) || is_nan(y)) return not_a_number<T>();
    bool huge = magnitude(y) >= bits(T(0x1p64)), whole = huge || bits(__bgc_trunc(y)) == bits(y);
    bool negative = is_negative(x) && whole && !huge && __bgc_trunc(y / 2) != y / 2;
    if (is_negative(x) && !whole && has_finite_log(__bgc_fabs(x))) return not_a_number<T>();
    if (magnitude(x) == bits(T(1))) return negate_if(negative, T(1));
    if (huge || is_zero(x) || is_infinite(x))
        return negate_if(negative, (magnitude(x) > bits(T(1))) == is_negative(y) ? T(0) : infinity<T>());
    if constexpr (!__bgc_on_device && sizeof(T) == 4) return negate_if(negative, T(short_exp(y * short_log(__bgc_fabs(x)))));
    else return negate_if(negative, exp_wide(times<T>(log_wide(__bgc_fabs(x)), {y, 0})));
}

template <class T> T exp10(T x) { return pow(T(10), x); }

template <class T> T cbrt(T x) {
    if (is_zero(x) || !is_finite(x)) return x;
    wide<T> third = times(log_wide(__bgc_fabs(x)), constant<T>(1.0 / 3, 0x1.5555555555555p-56));
    return __bgc_copysign(exp_wide(third), x);
}

template <class T> T rcbrt(T x) { return 1 / cbrt(x); }

// The length of a vector, or its reciprocal, without overflow on the way.
template <class T> T length(T a, T b, T c, T d, bool reciprocal) {
    if (is_infinite(a) || is_infinite(b) || is_infinite(c) || is_infinite(d)) return reciprocal ? T(0) : infinity<T>();
    auto largest = __bgc_max(__bgc_max(magnitude(a), magnitude(b)), __bgc_max(magnitude(c), magnitude(d)));
    if (largest > format<T>::infinity) return not_a_number<T>();
    if (largest == 0) return reciprocal ? infinity<T>() : T(0);
    int n = __bgc_min(__bgc_max(int(largest >> format<T>::mantissa), 1), 2 * format<T>::bias - 1) - format<T>::bias;
    T down = power_of_two<T>(-n);
    a = keep(a * down), b = keep(b * down), c = keep(c * down), d = keep(d * down);
    T root = __bgc_sqrt(a * a + b * b + c * c + d * d);
    return reciprocal ? keep(1 / root) * down : root * power_of_two<T>(n);
}

template <class T> T hypot(T x, T y) { return length<T>(x, y, 0, 0, false); }

template <class T> T norm(int count, const T *p) {
    T total = 0;
    for (int i = 0; i < count; i++) total = hypot(total, p[i]);
    return total;
}

// e^x / 2, where e^x alone might overflow.
template <class T> T half_exp(T x) {
    T root = exp(x / 2);
    return keep(root / 2) * root;
}

template <class T> T sinh(T x) {
    T a = __bgc_fabs(x);
    if (magnitude(x) > bits(T(40))) return __bgc_copysign(half_exp(a), x);
    T t = expm1(a);
    return __bgc_copysign((t + t / (t + 1)) / 2, x);
}

template <class T> T cosh(T x) {
    if (magnitude(x) > bits(T(40))) return half_exp(__bgc_fabs(x));
    T e = exp(__bgc_fabs(x));
    return (e + 1 / e) / 2;
}

template <class T> T tanh(T x) {
    if (magnitude(x) >= bits(T(20))) return is_nan(x) ? x : __bgc_copysign(T(1), x);
    T t = expm1(2 * __bgc_fabs(x));
    return __bgc_copysign(t / (t + 2), x);
}

template <class T> T asinh(T x) {
    T a = __bgc_fabs(x);
    if (magnitude(x) > bits(T(0x1p28))) return __bgc_copysign(log(a) + ln2<T>().high, x);
    return __bgc_copysign(log1p(a + a * a / (1 + __bgc_sqrt(1 + a * a))), x);
}

template <class T> T acosh(T x) {
    if (is_negative(x) || bits(x) < bits(T(1))) return not_a_number<T>();
    if (bits(x) > bits(T(0x1p28))) return log(x) + ln2<T>().high;
    T t = keep(x - 1);
    return log1p(t + __bgc_sqrt(t * (t + 2)));
}

template <class T> T atanh(T x) {
    T a = __bgc_fabs(x);
    if (bits(a) >= bits(T(1))) return bits(a) == bits(T(1)) ? __bgc_copysign(infinity<T>(), x) : not_a_number<T>();
    return __bgc_copysign(log1p(2 * a / (1 - a)) / 2, x);
}

}  // namespace __bgc_math

__BGC_ROUNDED(__BGC_UNARY, cbrt)
__BGC_ROUNDED(__BGC_UNARY, rcbrt)
__BGC_UNARY(exp, __bgc_math::exp<float>, __bgc_math::exp)
__BGC_ROUNDED(__BGC_UNARY, exp2)
__BGC_ROUNDED(__BGC_UNARY, exp10)
__BGC_ROUNDED(__BGC_UNARY, expm1)
__BGC_UNARY(log, __bgc_math::log<float>, __bgc_math::log)
__BGC_ROUNDED(__BGC_UNARY, log2)
__BGC_ROUNDED(__BGC_UNARY, log10)
__BGC_ROUNDED(__BGC_UNARY, log1p)
__BGC_ROUNDED(__BGC_UNARY, sinh)
__BGC_ROUNDED(__BGC_UNARY, cosh)
__BGC_ROUNDED(__BGC_UNARY, tanh)
__BGC_ROUNDED(__BGC_UNARY, asinh)
__BGC_ROUNDED(__BGC_UNARY, acosh)
__BGC_ROUNDED(__BGC_UNARY, atanh)
__BGC_BINARY(pow, __bgc_math::pow<float>, __bgc_math::pow)
__BGC_ROUNDED(__BGC_BINARY, hypot)

#define __BGC_NORMS(T, F)                                                                                     \
    inline T rhypot##F(T a, T b) { return __bgc_math::length<T>(a, b, 0, 0, true); }                          \
    inline T norm3d##F(T a, T b, T c) { return __bgc_math::length<T>(a, b, c, 0, false); }                    \
    inline T rnorm3d##F(T a, T b, T c) { return __bgc_math::length<T>(a, b, c, 0, true); }                    \
    inline T norm4d##F(T a, T b, T c, T d) { return __bgc_math::length(a, b, c, d, false); }                  \
    inline T rnorm4d##F(T a, T b, T c, T d) { return __bgc_math::length(a, b, c, d, true); }                  \
    inline T rnorm##F(int count, const T *p) { return 1 / __bgc_math::norm(count, p); }                       \
    inline T norm##F(int count, const T *p) { return __bgc_math::norm(count, p); }
__BGC_NORMS(float, f)
__BGC_NORMS(double, )
inline float hypot(float a, float b, float c) { return norm3df(a, b, c); }
inline double hypot(double a, double b, double c) { return norm3d(a, b, c); }
template <class A, class B, class C> __bgc_math::real<A, B> hypot(A a, B b, C c) { return norm3d(a, b, c); }
