// Short forms of exponentials, logarithms, powers and the hyperbolic functions.
#pragma once
#include <bgc/math/unit/algebraic.h>

namespace __bgc_math::unit {

constexpr wide<float> log2_e = {0x1.715476p+0f, 0x1.4ae0cp-26f}, log2_10 = {0x1.a934fp+1f, 0x1.2f346ep-24f};

// base^(high + low) * 2^more, given the base's logarithm.
inline float power(float log2_high, float log2_low, float high, float low = 0, int more = 0) {
    // A clamp to [0, 1] costs a GPU nothing, so the 254 exponents are mapped onto that.
    float share = __bgc_fma(high, log2_high * (1.0f / 253), (126 + more) * (1.0f / 253));
    float shifted = keep(__bgc_fma(__bgc_fmin(__bgc_fmax(share, 0.0f), 1.0f), 253.0f, rounder<float> + 1));
    float whole = shifted - (rounder<float> + 127 + more);
    float rest = __bgc_fma(high, log2_low, __bgc_fma(high, log2_high, -whole));
    return __bgc_approx_exp2(low == 0 ? rest : __bgc_fma(low, log2_high, rest)) * from_bits(bits(shifted) << 23);
}

inline float exp(float high, float low = 0) { return power(log2_e.high, log2_e.low, high, low); }
inline float half_exp(float x) { return power(log2_e.high, log2_e.low, x, 0, -1); }

// e^x is (1 + fraction) * 2^exponent.
struct exponential {
    double fraction;
    u32 exponent;
};

inline exponential split_exp(double high, double low = 0) {
    double shifted = keep(__bgc_fma(high, M_LOG2E, rounder<double>)), k = shifted - rounder<double>;
    double r = __bgc_fma(k, -ln2<double>().high, high);
    r = low == 0 ? __bgc_fma(k, -ln2<double>().low, r) : r + __bgc_fma(k, -ln2<double>().low, low);
    double series = polynomial(r, 2.5007678114873246e-08, 2.7630208896359967e-07, 2.755755723677584e-06, 2.48014931334428e-05,
                               0.00019841269547342917, 0.0013888888943733146, 0.008333333333469887, 0.041666666666528705,
                               0.16666666666666466, 0.5000000000000011);
    return {__bgc_fma(r * r, series, r), u32(bits(shifted))};
}

inline double scale_of(exponential parts) { return from_high_word((parts.exponent + 1023) << 20); }
inline bool is_moderate(double exponent) { return __bgc_fabs(exponent) < 708; }

inline double exp(double high, double low = 0) {
    exponential parts = split_exp(high, low);
    double result = __bgc_fma(parts.fraction, scale_of(parts), scale_of(parts));
    if (!is_moderate(high)) result = exp_wide<double>({high, low});
    return result;
}

// For a moderate x.
inline double expm1(double x) {
    exponential parts = split_exp(x);
    return __bgc_fma(parts.fraction, scale_of(parts), keep(scale_of(parts) - 1));
}

// ln(1 + f) - f, for the fraction of a `near_one`.
inline float log_rest(float f) {
    return f * polynomial(f, -0.129488334, 0.140047625, -0.121671855, 0.140011594, -0.16682303, 0.20010747, -0.249997169,
                          0.333332092, -0.5) * f;
}

inline double log_rest(double f) {
    double s = f * reciprocal(2 + f), z = s * s, half_square = f / 2 * f;
    double series = polynomial(z, 0.14795683029495185, 0.1531408048707254, 0.18183562999204864, 0.22222198602603196,
                               0.2857142874204829, 0.39999999999416574, 0.6666666666666734);
    return __bgc_fma(s, __bgc_fma(z, series, half_square), -half_square);
}

// Of the power of two that takes a positive, normal number near 1.
inline int exponent_of(float x) { return int(bits(x) - bits(2.0f / 3)) >> 23; }
inline int exponent_of(double x) { return int(high_word(x) - 0x3fe6a09eu) >> 20; }
inline float lowered(float x, int exponent) { return from_bits(bits(x) - (u32(exponent) << 23)); }
inline double lowered(double x, int exponent) { return from_bits(bits(x) - (u64(u32(exponent) << 20) << 32)); }

inline near_one<float> split(float x) {
    bool subnormal = bits(x) < 0x00800000u;
    float normal = subnormal ? float(bits(x)) : x;
    int exponent = exponent_of(normal);
    return {lowered(normal, exponent) - 1, float(exponent - (subnormal ? 149 : 0))};
}

inline near_one<double> split(double x) { return {keep(lowered(x, exponent_of(x)) - 1), double(exponent_of(x))}; }

inline bool splits(float x) { return has_finite_log(x); }
inline bool splits(double x) { return high_word(x) - 0x00100000u < 0x7fe00000u; }

template <class T> T logarithm(near_one<T> parts) {
    T rest = log_rest(parts.fraction);
    if constexpr (sizeof(T) == 8) rest = __bgc_fma(parts.exponent, ln2<T>().low, rest);
    return __bgc_fma(parts.exponent, ln2<T>().high, parts.fraction + rest);
}

// To the base whose logarithms of e and of 2 are given, each in two parts.
template <class T> T logarithm(near_one<T> parts, wide<T> of_e, wide<T> of_two) {
    T f = parts.fraction, rest = __bgc_fma(log_rest(f), of_e.high, f * of_e.low);
    if (of_two.low != 0) rest = __bgc_fma(parts.exponent, of_two.low, rest);
    return __bgc_fma(parts.exponent, of_two.high, __bgc_fma(f, of_e.high, rest));
}

// `result` is right if x splits. A double that does not is left to `portable`.
template <auto portable, class T> T or_edge(T x, T result) {
    if constexpr (sizeof(T) == 4) return splits(x) ? result : __bgc_approx_log2(x);
    else return splits(x) ? result : portable(x);
}

template <class T> T log(T x) { return or_edge<__bgc_math::log<T>>(x, logarithm(split(x))); }

template <class T> T log2(T x) {
    wide<T> of_e = constant<T>(M_LOG2E, 0x1.777d0ffda0d24p-56);
    return or_edge<__bgc_math::log2<T>>(x, logarithm<T>(split(x), of_e, {1, 0}));
}

template <class T> T log10(T x) {
    wide<T> of_e = constant<T>(M_LOG10E, 0x1.95355baaafad3p-57);
    wide<T> of_two = constant<T>(0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59);
    return or_edge<__bgc_math::log10<T>>(x, logarithm(split(x), of_e, of_two));
}

// The fraction comes from x itself, whose last digits the sum has lost.
template <class T> T log1p(T x) {
    T sum = keep(1 + x);
    int exponent = exponent_of(sum);
    T fraction = lowered(x, exponent) + keep(lowered(T(4), exponent) / 4 - 1);
    T result = __bgc_copysign(logarithm<T>({keep(fraction), T(exponent)}), x);
    return or_edge<__bgc_math::log<T>>(sum, result);
}

// The base-2 logarithm of a positive, normal number, with five bits to spare.
inline wide<float> log2_wide(float x) {
    int exponent = int(bits(x) - bits(M_SQRT1_2f)) >> 23;
    float f = keep(lowered(x, exponent) - 1), inverse = reciprocal(2 + f), s = f * inverse, z = s * s;
    float s_low = __bgc_fma(-s, f, __bgc_fma(s, -2.0f, f)) * inverse;
    float high = keep(__bgc_fma(s, 2 * log2_e.high, float(exponent)));
    float low = __bgc_fma(s_low, __bgc_fma(z, 2 * log2_e.high, 2 * log2_e.high), __bgc_fma(s, 2 * log2_e.high, exponent - high));
    low = __bgc_fma(s, __bgc_fma(z, polynomial(z, 0.336489528, 0.411927283, 0.577078819, 0.961796701), 2 * log2_e.low), low);
    return exact_sum(high, low);
}

inline float pow_of_distance(float x, float y) {
    float inverse = inverse_root(x), root = keep(x * inverse), base = y == 3 ? x : inverse;
    if (y == 1.5f) return __bgc_fma(x, root, root / 2 * __bgc_fma(-root, root, x));
    wide<float> square = exact_product(base, base);
    float error = __bgc_fma(-x, square.low, __bgc_fma(-x, square.high, 1.0f));
    return __bgc_fma(square.high, base, base * (y == 3 ? square.low : __bgc_fma(1.5f * square.high, error, square.low)));
}

}  // namespace __bgc_math::unit

__BGC_UNIT_UNARY(exp)
__BGC_UNIT_UNARY(log)
__BGC_UNIT_UNARY(log2)
__BGC_UNIT_UNARY(log10)
__BGC_UNIT_UNARY(log1p)

inline float __bgc_unit_exp2(float x) { return __bgc_approx_exp2(x); }
inline float __bgc_unit_fast_log2(float x) { return __bgc_approx_log2(x); }
inline double __bgc_unit_exp_wide_f64(__bgc_math::wide<double> x) { return __bgc_math::unit::exp(x.high, x.low); }

inline float __bgc_unit_exp10(float x) {
    using namespace __bgc_math::unit;
    return power(log2_10.high, log2_10.low, x);
}

inline double __bgc_unit_expm1_f64(double x) {
    using namespace __bgc_math;
    return unit::is_moderate(x) ? __bgc_copysign(unit::expm1(x), x) : exp_wide<double>({x, 0}) - 1;
}

// The exponential is a polynomial, so that whole powers come out exact.
inline float __bgc_unit_pow(float x, float y) {
    using namespace __bgc_math;
    wide<float> logarithm = unit::log2_wide(__bgc_fabs(x));  // First, so that it can leave a loop.
    if (bits(y) == bits(2.0f)) return x * x;
    if (is_of_distance(x, y)) return unit::pow_of_distance(x, y);
    float product = logarithm.high * y, shifted = keep(product + unit::rounder<float>), parity = y + unit::rounder<float>;
    float r = __bgc_fma(logarithm.low, y, __bgc_fma(logarithm.high, y, unit::rounder<float> - shifted));
    float series = polynomial(r, 0.000153264642, 0.00133908063, 0.00961850584, 0.0555035993, 0.240226477, 0.693147182);
    float result = from_bits(bits(__bgc_fma(r, series, 1.0f)) + (bits(shifted) << 23) ^ (bits(parity) << 31 & bits(x)));
    bool is_real = x > 0 || (__bgc_trunc(y) == y && __bgc_fabs(y) < 0x1p22f);
    if (!(is_normal(x) && is_real && __bgc_fabs(product) < 125)) result = __bgc_math::pow(x, y);
    return result;
}

inline __bgc_math::wide<double> __bgc_unit_log_wide_f64(double x) {
    using namespace __bgc_math;
    if (!unit::splits(x)) return log_wide<double>(x);
    near_one<double> parts = unit::split(x);
    double f = parts.fraction, inverse = unit::reciprocal(2 + f), s = keep(f * inverse);
    double s_low = __bgc_fma(-s, f, __bgc_fma(s, -2.0, f)) * inverse;
    wide<double> square = unit::exact_product(s, s), cube = unit::exact_product(square.high, s);
    wide<double> factor = exact_sum(2.0 / 3, keep(square.high * atanh_tail(square.high)));
    wide<double> series = unit::exact_product(cube.high, factor.high), sum = exact_sum(2 * s, series.high);
    double low = __bgc_fma(__bgc_fma(square.low, s, cube.low), factor.high, series.low);
    low = __bgc_fma(cube.high, factor.low + 0x1.5555555555555p-55, low);
    low = __bgc_fma(2 * s_low, __bgc_fma(square.high, 1 + square.high, 1.0), low) + sum.low;
    wide<double> total = exact_sum(keep(parts.exponent * ln2_head<double>()), sum.high);
    return exact_sum(total.high, __bgc_fma(parts.exponent, ln2_tail<double>(), total.low + low));
}

inline float __bgc_unit_sinh(float x) {
    using namespace __bgc_math;
    float z = x * x, size = __bgc_fabs(x), half = unit::half_exp(size);
    float near_zero = __bgc_fma(size * z, polynomial(z, 0.000203766336, 0.00833022315, 0.166667178), size);
    return __bgc_copysign(size < 1 ? near_zero : __bgc_fma(unit::reciprocal(half), -0.25f, half), x);
}

inline float __bgc_unit_cosh(float x) {
    float half = __bgc_math::unit::half_exp(__bgc_fabs(x));
    return __bgc_fma(__bgc_approx_reciprocal(half), 0.25f, half);
}

inline float __bgc_unit_tanh(float x) {
    using namespace __bgc_math;
    float z = x * x, size = __bgc_fabs(x);
    float series = polynomial(z, -0.00571703678, 0.0206505787, -0.0537434965, 0.133314908, -0.333332837);
    float near_zero = __bgc_fma(size * z, series, size);
    float far_out = __bgc_fma(__bgc_approx_reciprocal(__bgc_approx_exp2(size * 2.88539004f) + 1), -2.0f, 1.0f);
    return __bgc_copysign(size < 0.625f ? near_zero : far_out, x);
}

inline float __bgc_unit_asinh(float x) {
    using namespace __bgc_math;
    float a = __bgc_fabs(x), sum = __bgc_fma(a, a, 1.0f);
    float more = __bgc_fma(a * unit::reciprocal(__bgc_fma(sum, unit::inverse_root(sum), 1.0f)), a, a);
    bool is_huge = a > 0x1p28f;
    return __bgc_copysign(unit::log1p(is_huge ? a : more) + (is_huge ? ln2<float>().high : 0.0f), x);
}
