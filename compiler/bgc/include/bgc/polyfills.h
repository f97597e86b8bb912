// What a backend calls, by name, for an operation that it lacks.
#pragma once
#include <bgc/formats.h>
#include <bgc/math/exponential.h>
#include <bgc/math/soft.h>
#include <bgc/scheduler.h>

// The CPU's special function unit.
inline float __bgc_soft_approx_exp2(float x) { return __bgc_math::exp2(x); }
inline float __bgc_soft_approx_log2(float x) { return __bgc_math::log2(x); }
inline float __bgc_soft_approx_sin(float x) { return __bgc_math::sin(x); }
inline float __bgc_soft_approx_cos(float x) { return __bgc_math::cos(x); }
inline float __bgc_soft_approx_reciprocal(float x) { return 1 / x; }
inline float __bgc_soft_approx_rsqrt(float x) { return float(1 / __bgc_sqrt(double(x))); }

// The product is exact in double, and the sum is rounded to odd, so that rounding twice is harmless.
inline float __bgc_soft_fma_f32(float a, float b, float c) {
    double product = double(a) * b, sum = product + c, part = sum - product;
    double error = (product - (sum - part)) + (c - part);
    unsigned long long bits = __bgc_f64_bits(sum);
    if (__bgc_math::is_finite(sum) && error != 0 && !(bits & 1)) bits += (error > 0) == (sum > 0) ? 1 : -1;
    return float(__bgc_f64_from_bits(bits));
}
inline double __bgc_soft_fma_f64(double a, double b, double c) { return __bgc_math::soft_fma(a, b, c, __bgc_math::NEAREST); }

inline unsigned __bgc_soft_to_half(float x) {
    unsigned word = __bgc_math::magnitude(x), sign = __bgc_f32_bits(x) >> 16 & 0x8000u;
    if (word > 0x7f800000u) return 0x7fffu;
    // Adding a half rounds a tiny float as a subnormal half.
    if (word < 0x38800000u) return sign | (__bgc_f32_bits(__bgc_fabs(x) + 0.5f) - 0x3f000000u);
    return sign | __bgc_min((word - 0x37fff001u + (word >> 13 & 1u)) >> 13, 0x7c00u);
}

inline float __bgc_soft_from_half(unsigned half) {
    unsigned word = half & 0x7fffu, moved = (word << 13) + (word >= 0x7c00u ? 0x70000000u : 0x38000000u);
    return __bgc_f32_from_bits((half & 0x8000u) << 16 | (word < 0x400u ? __bgc_f32_bits(float(word) * 0x1p-24f) : moved));
}
