// What a backend calls, by name, for an operation that it lacks.
#pragma once
#include <bgc/scheduler.h>

// The CPU's special function unit.
inline float __bgc_soft_approx_exp2(float x) { return __bgc_math::exp2(x); }
inline float __bgc_soft_approx_log2(float x) { return __bgc_math::log2(x); }
inline float __bgc_soft_approx_sin(float x) { return __bgc_math::sin(x); }
inline float __bgc_soft_approx_cos(float x) { return __bgc_math::cos(x); }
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
inline float __bgc_f32_fma(float a, float b, float c) { return __bgc_math::soft_fma(a, b, c, __bgc_math::NEAREST); }

// Doubles, for a GPU without them. Each takes and gives their bits.
namespace __bgc_math {

inline u64 saturated(u64 word, u64 most, u64 least_magnitude, u64 for_nan) {
    double x = from_bits(word);
    if (is_nan(x)) return for_nan;
    return is_negative(x) ? 0 - __bgc_min(whole_part(x), least_magnitude) : __bgc_min(whole_part(x), most);
}

inline bool ordered(u64 a, u64 b) { return !is_nan(from_bits(a)) && !is_nan(from_bits(b)); }
inline long long order_of(u64 word) { return ordinal(from_bits(word)); }

}  // namespace __bgc_math

#define __BGC_BITS unsigned long long
#define __BGC_DOUBLE(word) __bgc_f64_from_bits(word)
#define __BGC_RESULT(NAME, ...) __bgc_f64_bits(__bgc_math::NAME(__VA_ARGS__, __bgc_math::NEAREST))
#define __BGC_INTEGRAL(NAME, MODE) \
    inline __BGC_BITS __bgc_f64_##NAME(__BGC_BITS a) { return __bgc_f64_bits(__bgc_math::soft_integral(__BGC_DOUBLE(a), __bgc_math::MODE)); }

inline __BGC_BITS __bgc_f64_add(__BGC_BITS a, __BGC_BITS b) { return __BGC_RESULT(soft_add, __BGC_DOUBLE(a), __BGC_DOUBLE(b)); }
inline __BGC_BITS __bgc_f64_multiply(__BGC_BITS a, __BGC_BITS b) { return __BGC_RESULT(soft_multiply, __BGC_DOUBLE(a), __BGC_DOUBLE(b)); }
inline __BGC_BITS __bgc_f64_divide(__BGC_BITS a, __BGC_BITS b) { return __BGC_RESULT(soft_divide, __BGC_DOUBLE(a), __BGC_DOUBLE(b)); }
inline __BGC_BITS __bgc_f64_sqrt(__BGC_BITS a) { return __BGC_RESULT(soft_sqrt, __BGC_DOUBLE(a)); }
inline __BGC_BITS __bgc_f64_fma(__BGC_BITS a, __BGC_BITS b, __BGC_BITS c) {
    return __BGC_RESULT(soft_fma, __BGC_DOUBLE(a), __BGC_DOUBLE(b), __BGC_DOUBLE(c));
}
__BGC_INTEGRAL(floor, DOWN)
__BGC_INTEGRAL(ceil, UP)
__BGC_INTEGRAL(trunc, TOWARD_ZERO)
__BGC_INTEGRAL(rint, NEAREST)

inline bool __bgc_f64_equal(__BGC_BITS a, __BGC_BITS b) { return __bgc_math::ordered(a, b) && __bgc_math::order_of(a) == __bgc_math::order_of(b); }
inline bool __bgc_f64_less(__BGC_BITS a, __BGC_BITS b) { return __bgc_math::ordered(a, b) && __bgc_math::order_of(a) < __bgc_math::order_of(b); }
inline bool __bgc_f64_at_most(__BGC_BITS a, __BGC_BITS b) { return __bgc_math::ordered(a, b) && __bgc_math::order_of(a) <= __bgc_math::order_of(b); }
inline __BGC_BITS __bgc_f64_fmin(__BGC_BITS a, __BGC_BITS b) { return __bgc_math::is_nan(__BGC_DOUBLE(a)) || __bgc_f64_less(b, a) || (a == 0 && b << 1 == 0) ? b : a; }
inline __BGC_BITS __bgc_f64_fmax(__BGC_BITS a, __BGC_BITS b) { return __bgc_math::is_nan(__BGC_DOUBLE(a)) || __bgc_f64_less(a, b) || (b == 0 && a << 1 == 0) ? b : a; }

inline __BGC_BITS __bgc_f64_from_f32(float x) { return __BGC_RESULT(soft_convert<double>, x); }
inline __BGC_BITS __bgc_f64_from_i64(long long n) { return __BGC_RESULT(from_integer<double>, n); }
inline __BGC_BITS __bgc_f64_from_u64(__BGC_BITS n) { return __BGC_RESULT(from_unsigned<double>, n); }
inline float __bgc_f64_to_f32(__BGC_BITS a) { return __bgc_math::soft_convert<float>(__BGC_DOUBLE(a), __bgc_math::NEAREST); }
inline int __bgc_f64_to_i32(__BGC_BITS a) { return int(__bgc_math::saturated(a, 0x7fffffff, 0x80000000, 0)); }
inline unsigned __bgc_f64_to_u32(__BGC_BITS a) { return unsigned(__bgc_math::saturated(a, 0xffffffff, 0, 0)); }
inline long long __bgc_f64_to_i64(__BGC_BITS a) { return __bgc_math::saturated(a, ~0ull >> 1, 1ull << 63, 1ull << 63); }
inline __BGC_BITS __bgc_f64_to_u64(__BGC_BITS a) { return __bgc_math::saturated(a, ~0ull, 0, 1ull << 63); }
