// The two 8-bit floating-point formats. They store and convert; CUDA gives them no arithmetic.
#pragma once
#include <cuda_bf16.h>

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

inline __nv_fp8_storage_t __nv_cvt_float_to_fp8(float x, __nv_saturation_t saturate, __nv_fp8_interpretation_t format) {
    unsigned word = __bgc_f32_bits(x), sign = word >> 24 & 0x80, rest = word & 0x7fffffff;
    if (rest > 0x7f800000) return 0x7f;
    // E4M3 has no infinity: the code after its largest number is its NaN.
    int dropped = format == __NV_E4M3 ? 20 : 21, lowest = format == __NV_E4M3 ? 121 : 113;
    unsigned largest = format == __NV_E4M3 ? 0x7e : 0x7b;
    int exponent = (int)(rest >> 23) - lowest, shift = __bgc_min(dropped - __bgc_min(exponent, 0), 25);
    unsigned digits = (rest & 0x7fffff) + (__bgc_max(exponent, 0) + 1 << 23);
    unsigned code = (digits + (1u << shift - 1) - 1 + (digits >> shift & 1)) >> shift;
    return sign | __bgc_min(code, largest + (saturate == __NV_NOSAT));
}

inline __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __nv_saturation_t saturate, __nv_fp8_interpretation_t format) {
    return __nv_cvt_float_to_fp8(__bgc_math::odd_float(x), saturate, format);
}

inline __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
    unsigned sign = (x & 0x80u) << 8, rest = x & 0x7fu;
    if (rest > (format == __NV_E4M3 ? 0x7eu : 0x7cu)) return {0x7fff};
    if (format == __NV_E5M2) return {(unsigned short)(x << 8)};
    return {(unsigned short)(sign | (rest < 8 ? __half(rest * 0x1p-9f).__x : (rest << 7) + 0x2000))};
}

inline __nv_fp8_storage_t __nv_cvt_halfraw_to_fp8(__half_raw x, __nv_saturation_t saturate, __nv_fp8_interpretation_t format) {
    return __nv_cvt_float_to_fp8(__half(x), saturate, format);
}
inline __nv_fp8_storage_t __nv_cvt_bfloat16raw_to_fp8(__nv_bfloat16_raw x, __nv_saturation_t saturate, __nv_fp8_interpretation_t format) {
    return __nv_cvt_float_to_fp8(__nv_bfloat16(x), saturate, format);
}
inline __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x, __nv_fp8_interpretation_t format) {
    return {__nv_cvt_fp8_to_halfraw(x, format).x, __nv_cvt_fp8_to_halfraw(x >> 8, format).x};
}

#define __BGC_FP8_PAIR(NAME, PAIR, ONE, LOW, HIGH)                                                              \
    inline __nv_fp8x2_storage_t NAME(PAIR v, __nv_saturation_t saturate, __nv_fp8_interpretation_t format) {    \
        return ONE(LOW, saturate, format) | ONE(HIGH, saturate, format) << 8;                                   \
    }
__BGC_FP8_PAIR(__nv_cvt_float2_to_fp8x2, float2, __nv_cvt_float_to_fp8, v.x, v.y)
__BGC_FP8_PAIR(__nv_cvt_double2_to_fp8x2, double2, __nv_cvt_double_to_fp8, v.x, v.y)
__BGC_FP8_PAIR(__nv_cvt_halfraw2_to_fp8x2, __half2_raw, __nv_cvt_halfraw_to_fp8, {v.x}, {v.y})
__BGC_FP8_PAIR(__nv_cvt_bfloat16raw2_to_fp8x2, __nv_bfloat162_raw, __nv_cvt_bfloat16raw_to_fp8, {v.x}, {v.y})

#define __BGC_FP8_TYPES(ONE, TWO, FOUR, FORMAT)                                                                 \
    struct ONE {                                                                                                \
        __nv_fp8_storage_t __x;                                                                                 \
        ONE() = default;                                                                                        \
        explicit ONE(double x) : __x(__nv_cvt_double_to_fp8(x, __NV_SATFINITE, FORMAT)) {}                      \
        template <class T> explicit ONE(T x) : __x(__nv_cvt_float_to_fp8(float(x), __NV_SATFINITE, FORMAT)) {}  \
        explicit operator __half() const { return __nv_cvt_fp8_to_halfraw(__x, FORMAT); }                       \
        explicit operator float() const { return __half(__nv_cvt_fp8_to_halfraw(__x, FORMAT)); }                \
        explicit operator __nv_bfloat16() const { return float(*this); }                                        \
        explicit operator double() const { return float(*this); }                                               \
        explicit operator int() const { return int(float(*this)); }                                             \
        explicit operator unsigned() const { return unsigned(float(*this)); }                                   \
        explicit operator bool() const { return __x & 0x7f; }                                                   \
    };                                                                                                          \
    struct TWO {                                                                                                \
        __nv_fp8x2_storage_t __x;                                                                               \
        TWO() = default;                                                                                        \
        template <class Pair> explicit TWO(Pair v) : __x(ONE(v.x).__x | ONE(v.y).__x << 8) {}                   \
        explicit operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, FORMAT); }                   \
        explicit operator float2() const { return __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, FORMAT)); }    \
    };                                                                                                          \
    struct FOUR {                                                                                               \
        __nv_fp8x4_storage_t __x;                                                                               \
        FOUR() = default;                                                                                       \
        template <class Pair> explicit FOUR(Pair low, Pair high) : __x(TWO(low).__x | (unsigned)TWO(high).__x << 16) {} \
        explicit FOUR(float4 v) : FOUR(float2{v.x, v.y}, float2{v.z, v.w}) {}                                   \
        explicit FOUR(double4 v) : FOUR(double2{v.x, v.y}, double2{v.z, v.w}) {}                                \
        explicit operator float4() const {                                                                      \
            __half2 low = __nv_cvt_fp8x2_to_halfraw2(__x, FORMAT), high = __nv_cvt_fp8x2_to_halfraw2(__x >> 16, FORMAT); \
            return {low.x, low.y, high.x, high.y};                                                              \
        }                                                                                                       \
    };
__BGC_FP8_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
__BGC_FP8_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)
