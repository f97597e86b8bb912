// What half and bfloat16 share. Each is a struct around its bits, and computes in float, which is
// wide enough that rounding twice changes nothing.
#pragma once

namespace __bgc_math {

// The bits of x in a 16-bit format with M mantissa bits.
template <int M, class T> unsigned short narrow_any(T x, rounding mode) {
    u32 sign = is_negative(x) ? 0x8000u : 0u;
    if (is_nan(x)) return 0x7fff;
    if (is_zero(x) || is_infinite(x)) return sign | (is_zero(x) ? 0u : 0x7fffu >> M << M);
    unpacked<T> parts = unpack(x);
    return pack<M, 15 - M>(sign, parts.digits, parts.exponent, mode);
}

// Rounded to odd, so that it can be rounded again.
inline float odd_float(double x) {
    float near = x;
    return from_bits((bits(near) - (__bgc_fabs(double(near)) > __bgc_fabs(x))) | (near != x));
}

template <int M, rounding mode = NEAREST, class T> unsigned short narrow(T x) {
    if constexpr (mode != NEAREST || (sizeof(T) == 8 && M != 10)) return narrow_any<M>(x, mode);
    else if constexpr (sizeof(T) == 8) return __bgc_to_half(odd_float(x));
    else if constexpr (M == 10) return __bgc_to_half(x);
    else return is_nan(x) ? 0x7fffu : (bits(x) + 0x7fffu + (bits(x) >> 16 & 1)) >> 16;
}

// A float holds an integer exactly up to 2^24, and beyond that a half is infinite.
template <int M, rounding mode = NEAREST, class I> unsigned short narrow_integer(I n) {
    float near = n;
    if (mode == NEAREST && (M == 10 || __bgc_fabs(near) < 0x1p24f)) return narrow<M>(near);
    return pack<M, 15 - M>(n < 0, n < 0 ? 0 - u64(n) : u64(n), 0, mode);
}

template <int M> float widen(u32 word) {
    if constexpr (M == 7) return from_bits(word << 16);
    else return __bgc_from_half(word);
}

// Unlike a float, a 16-bit number saturates when it becomes an integer of 8 or 16 bits.
template <class I> struct small_integer {};
template <> struct small_integer<char> { static constexpr int least = -128, most = 127; };
template <> struct small_integer<signed char> { static constexpr int least = -128, most = 127; };
template <> struct small_integer<unsigned char> { static constexpr int least = 0, most = 255; };
template <> struct small_integer<short> { static constexpr int least = -32768, most = 32767; };
template <> struct small_integer<unsigned short> { static constexpr int least = 0, most = 65535; };
template <class I> I saturated(float x) { return __bgc_min(__bgc_max(int(x), small_integer<I>::least), small_integer<I>::most); }

// a * b + c, rounded to odd, so that it can be rounded again. The product is exact.
inline float odd_fma(float a, float b, float c) {
    float product = keep(a * b);
    wide<float> sum = magnitude(product) > magnitude(c) ? exact_sum(product, c) : exact_sum(c, product);
    if (!is_finite(sum.high) || is_zero(sum.low) || (bits(sum.high) & 1)) return sum.high;
    return from_bits(is_negative(sum.low) == is_negative(sum.high) ? bits(sum.high) + 1 : bits(sum.high) - 1);
}

// A float that rounds to M bits as a * b + c does. Only a sum that lands on a tie could misround.
template <int M> float narrow_fma(float a, float b, float c) {
    if constexpr (M != 7) return odd_fma(a, b, c);
    float sum = a * b + c;
    return (bits(sum) & 0xffffu) == 0x8000u ? odd_fma(a, b, c) : sum;
}

// The bits of a result. A GPU may have the first four as one operation each, and need not round the last.
template <int M> unsigned short narrow_fused(float a, float b, float c) { return narrow<M>(narrow_fma<M>(a, b, c)); }
template <int M> unsigned short narrow_add(float a, float b) { return narrow<M>(a + b); }
template <int M> unsigned short narrow_sub(float a, float b) { return narrow<M>(a - b); }
template <int M> unsigned short narrow_mul(float a, float b) { return narrow<M>(a * b); }
template <int M> unsigned short narrow_div(float a, float b) { return narrow<M>(a / b); }
template <int M> unsigned short narrow_exact(float x) { return narrow<M>(x); }

inline float relu(float x) { return is_negative(x) && !is_nan(x) ? 0.0f : x; }
inline bool unordered(float a, float b) { return is_nan(a) || is_nan(b); }
inline float greater(float a, float b) { return is_zero(a) && is_zero(b) ? from_bits(bits(a) & bits(b)) : __bgc_fmax(a, b); }
inline float lesser(float a, float b) { return is_zero(a) && is_zero(b) ? from_bits(bits(a) | bits(b)) : __bgc_fmin(a, b); }

}  // namespace __bgc_math

// H is the type, H2 its pair, N its name within function names, and M its mantissa bits.
#define __BGC_NARROW_TYPES(H, H2, M)                                                              \
    struct H##_raw { unsigned short x; };                                                         \
    struct __align__(4) H2##_raw { unsigned short x, y; };                                        \
    struct H {                                                                                    \
        unsigned short __x;                                                                       \
        H() = default;                                                                            \
        constexpr H(H##_raw raw) : __x(raw.x) {}                                                  \
        template <class = void> H(const volatile H &other) : __x(other.__x) {}                    \
        template <class = void> H &operator=(const volatile H &other) { return __x = other.__x, *this; }\
        H(float x) : __x(__bgc_math::narrow<M>(x)) {}                                             \
        H(double x) : __x(__bgc_math::narrow<M>(x)) {}                                            \
        template <class I, class = decltype(I() % 2)>                                             \
        H(I n) : __x(__bgc_math::narrow_integer<M>(+n)) {}                                        \
        operator float() const { return __bgc_math::widen<M>(__x); }                              \
        template <class I, int = __bgc_math::small_integer<I>::most>                              \
        operator I() const { return __bgc_math::saturated<I>(__bgc_math::widen<M>(__x)); }        \
        operator H##_raw() const { return {__x}; }                                                \
        template <class Stream, class = decltype(((Stream *)0)->precision())>                     \
        friend __host__ Stream &operator<<(Stream &out, H h) { return out << float(h), out; }     \
    };                                                                                            \
    struct __align__(4) H2 {                                                                      \
        H x, y;                                                                                   \
        H2() = default;                                                                           \
        constexpr H2(H x, H y) : x(x), y(y) {}                                                    \
        H2(H2##_raw raw) : x(H##_raw{raw.x}), y(H##_raw{raw.y}) {}                                \
        operator H2##_raw() const { return {x.__x, y.__x}; }                                      \
    };

#define __BGC_NARROW_ROUNDING(H, N, M, R, MODE, WHOLE)                                                                   \
    inline H __float2##N##_##R(float x) { return H##_raw{__bgc_math::narrow<M, __bgc_math::MODE>(x)}; }                  \
    inline H __ll2##N##_##R(long long n) { return H##_raw{__bgc_math::narrow_integer<M, __bgc_math::MODE>(n)}; }         \
    inline H __ull2##N##_##R(unsigned long long n) { return H##_raw{__bgc_math::narrow_integer<M, __bgc_math::MODE>(n)}; } \
    inline H __int2##N##_##R(int n) { return H##_raw{__bgc_math::narrow_integer<M, __bgc_math::MODE>(n)}; }              \
    inline H __uint2##N##_##R(unsigned n) { return H##_raw{__bgc_math::narrow_integer<M, __bgc_math::MODE>(n)}; }        \
    inline H __short2##N##_##R(short n) { return __int2##N##_##R(n); }                                                   \
    inline H __ushort2##N##_##R(unsigned short n) { return __uint2##N##_##R(n); }                                        \
    inline int __##N##2int_##R(H x) { return int(WHOLE(float(x))); }                                                     \
    inline unsigned __##N##2uint_##R(H x) { return unsigned(WHOLE(float(x))); }                                          \
    inline long long __##N##2ll_##R(H x) { return (long long)WHOLE(float(x)); }                                          \
    inline unsigned long long __##N##2ull_##R(H x) { return (unsigned long long)WHOLE(float(x)); }                       \
    inline short __##N##2short_##R(H x) { return __bgc_math::saturated<short>(WHOLE(float(x))); }                        \
    inline unsigned short __##N##2ushort_##R(H x) { return __bgc_math::saturated<unsigned short>(WHOLE(float(x))); }

#define __BGC_NARROW_CONVERSIONS(H, H2, N, M)                                                     \
    __BGC_NARROW_ROUNDING(H, N, M, rn, NEAREST, __bgc_rint)                                       \
    __BGC_NARROW_ROUNDING(H, N, M, rz, TOWARD_ZERO, __bgc_trunc)                                  \
    __BGC_NARROW_ROUNDING(H, N, M, ru, UP, __bgc_ceil)                                            \
    __BGC_NARROW_ROUNDING(H, N, M, rd, DOWN, __bgc_floor)                                         \
    inline H __float2##N(float x) { return x; }                                                   \
    inline H __double2##N(double x) { return x; }                                                 \
    inline float __##N##2float(H x) { return x; }                                                 \
    inline short __##N##_as_short(H x) { return x.__x; }                                          \
    inline unsigned short __##N##_as_ushort(H x) { return x.__x; }                                \
    inline H __short_as_##N(short n) { return H##_raw{(unsigned short)n}; }                       \
    inline H __ushort_as_##N(unsigned short n) { return H##_raw{n}; }                             \
    inline H2 make_##N##2(H x, H y) { return {x, y}; }                                            \
    inline H2 __halves2##N##2(H x, H y) { return {x, y}; }                                        \
    inline H2 __##N##2##N##2(H x) { return {x, x}; }                                              \
    inline H2 __float2##N##2_rn(float x) { return {x, x}; }                                       \
    inline H2 __floats2##N##2_rn(float x, float y) { return {x, y}; }                             \
    inline H2 __float22##N##2_rn(float2 v) { return {v.x, v.y}; }                                 \
    inline float2 __##N##22float2(H2 v) { return {v.x, v.y}; }                                    \
    inline float __low2float(H2 v) { return v.x; }                                                \
    inline float __high2float(H2 v) { return v.y; }                                               \
    inline H __low2##N(H2 v) { return v.x; }                                                      \
    inline H __high2##N(H2 v) { return v.y; }                                                     \
    inline H2 __low2##N##2(H2 v) { return {v.x, v.x}; }                                           \
    inline H2 __high2##N##2(H2 v) { return {v.y, v.y}; }                                          \
    inline H2 __lows2##N##2(H2 a, H2 b) { return {a.x, b.x}; }                                    \
    inline H2 __highs2##N##2(H2 a, H2 b) { return {a.y, b.y}; }                                   \
    inline H2 __lowhigh2highlow(H2 v) { return {v.y, v.x}; }

#define __BGC_NARROW_BINARY(H, H2, NAME, PAIR, VALUE)                                             \
    inline H NAME(H x, H y) { float a = x, b = y; return VALUE; }                                 \
    inline H2 PAIR(H2 a, H2 b) { return {NAME(a.x, b.x), NAME(a.y, b.y)}; }
#define __BGC_NARROW_FUSED(H, H2, SUFFIX, VALUE)                                                  \
    inline H __hfma##SUFFIX(H a, H b, H c) { return VALUE; }                                      \
    inline H2 __hfma2##SUFFIX(H2 a, H2 b, H2 c) { return {__hfma##SUFFIX(a.x, b.x, c.x), __hfma##SUFFIX(a.y, b.y, c.y)}; }
#define __BGC_NARROW_OPERATOR(H, H2, M, NAME, OP)                                                 \
    __BGC_NARROW_BINARY(H, H2, __h##NAME, __h##NAME##2, H##_raw{__bgc_math::narrow_##NAME<M>(a, b)}) \
    __BGC_NARROW_BINARY(H, H2, __h##NAME##_rn, __h##NAME##2_rn, __h##NAME(x, y))                  \
    __BGC_NARROW_BINARY(H, H2, __h##NAME##_sat, __h##NAME##2_sat, __bgc_math::saturate(a OP b))   \
    inline H operator OP(H a, H b) { return __h##NAME(a, b); }                                    \
    inline H2 operator OP(H2 a, H2 b) { return __h##NAME##2(a, b); }                              \
    inline H &operator OP##=(H &a, H b) { return a = a OP b; }                                    \
    inline H2 &operator OP##=(H2 &a, H2 b) { return a = a OP b; }
#define __BGC_NARROW_TEST(H, H2, NAME, VALUE)                                                     \
    inline bool __h##NAME(H x, H y) { float a = x, b = y; return VALUE; }                         \
    inline bool __hb##NAME##2(H2 a, H2 b) { return __h##NAME(a.x, b.x) && __h##NAME(a.y, b.y); }  \
    inline H2 __h##NAME##2(H2 a, H2 b) { return {float(__h##NAME(a.x, b.x)), float(__h##NAME(a.y, b.y))}; } \
    inline unsigned __h##NAME##2_mask(H2 a, H2 b) { return __h##NAME(a.x, b.x) * 0xffffu | __h##NAME(a.y, b.y) * 0xffff0000u; }
#define __BGC_NARROW_COMPARISON(H, H2, NAME, OP, OPERATOR_USES)                                   \
    __BGC_NARROW_TEST(H, H2, NAME, !__bgc_math::unordered(a, b) && a OP b)                        \
    __BGC_NARROW_TEST(H, H2, NAME##u, __bgc_math::unordered(a, b) || a OP b)                      \
    inline bool operator OP(H a, H b) { return __h##OPERATOR_USES(a, b); }                        \
    inline bool operator OP(H2 a, H2 b) { return __hb##OPERATOR_USES##2(a, b); }
#define __BGC_NARROW_FUNCTION(H, H2, NAME)                                                        \
    __device__ inline H h##NAME(H x) { return NAME##f(x); }                                       \
    __device__ inline H2 h2##NAME(H2 v) { return {h##NAME(v.x), h##NAME(v.y)}; }
#define __BGC_NARROW_SHUFFLE(H, H2, NAME, LANE)                                                   \
    __device__ inline H NAME(unsigned mask, H x, LANE lane, int width = 32) {                     \
        return H##_raw{(unsigned short)NAME(mask, unsigned(x.__x), lane, width)};                 \
    }                                                                                             \
    __device__ inline H2 NAME(unsigned mask, H2 v, LANE lane, int width = 32) {                   \
        unsigned word = NAME(mask, v.x.__x | unsigned(v.y.__x) << 16, lane, width);               \
        return H2##_raw{(unsigned short)word, (unsigned short)(word >> 16)};                      \
    }

#define __BGC_NARROW_ARITHMETIC(H, H2, M)                                                         \
    __BGC_NARROW_OPERATOR(H, H2, M, add, +) __BGC_NARROW_OPERATOR(H, H2, M, sub, -)               \
    __BGC_NARROW_OPERATOR(H, H2, M, mul, *) __BGC_NARROW_OPERATOR(H, H2, M, div, /)               \
    __BGC_NARROW_FUSED(H, H2, , H##_raw{__bgc_math::narrow_fused<M>(a, b, c)})                    \
    __BGC_NARROW_FUSED(H, H2, _sat, __bgc_math::saturate(__bgc_math::narrow_fma<M>(a, b, c)))     \
    __BGC_NARROW_FUSED(H, H2, _relu, __bgc_math::relu(__bgc_math::narrow_fma<M>(a, b, c)))        \
    __BGC_NARROW_BINARY(H, H2, __hmax, __hmax2, H##_raw{__bgc_math::narrow_exact<M>(__bgc_math::greater(a, b))}) \
    __BGC_NARROW_BINARY(H, H2, __hmin, __hmin2, H##_raw{__bgc_math::narrow_exact<M>(__bgc_math::lesser(a, b))})  \
    __BGC_NARROW_BINARY(H, H2, __hmax_nan, __hmax2_nan, __bgc_math::unordered(a, b) ? NAN : __bgc_math::greater(a, b)) \
    __BGC_NARROW_BINARY(H, H2, __hmin_nan, __hmin2_nan, __bgc_math::unordered(a, b) ? NAN : __bgc_math::lesser(a, b))  \
    __BGC_NARROW_COMPARISON(H, H2, eq, ==, eq) __BGC_NARROW_COMPARISON(H, H2, ne, !=, neu)        \
    __BGC_NARROW_COMPARISON(H, H2, lt, <, lt) __BGC_NARROW_COMPARISON(H, H2, le, <=, le)          \
    __BGC_NARROW_COMPARISON(H, H2, gt, >, gt) __BGC_NARROW_COMPARISON(H, H2, ge, >=, ge)          \
    inline H2 __h2div(H2 a, H2 b) { return a / b; }                                               \
    inline H __hneg(H x) { return __bgc_math::negate_if(true, float(x)); }                        \
    inline H __habs(H x) { return __bgc_fabs(float(x)); }                                         \
    inline H2 __hneg2(H2 v) { return {__hneg(v.x), __hneg(v.y)}; }                                \
    inline H2 __habs2(H2 v) { return {__habs(v.x), __habs(v.y)}; }                                \
    inline bool __hisnan(H x) { return isnan(float(x)); }                                         \
    inline H2 __hisnan2(H2 v) { return {float(__hisnan(v.x)), float(__hisnan(v.y))}; }            \
    inline int __hisinf(H x) { return !isinf(float(x)) ? 0 : x.__x >> 15 ? -1 : 1; }              \
    inline H operator+(H x) { return x; }                                                         \
    inline H operator-(H x) { return __hneg(x); }                                                 \
    inline H2 operator+(H2 v) { return v; }                                                       \
    inline H2 operator-(H2 v) { return __hneg2(v); }                                              \
    inline H &operator++(H &x) { return x += H(1.0f); }                                           \
    inline H &operator--(H &x) { return x -= H(1.0f); }                                           \
    inline H operator++(H &x, int) { H old = x; return ++x, old; }                                \
    inline H operator--(H &x, int) { H old = x; return --x, old; }                                \
    __BGC_NARROW_FUNCTION(H, H2, sqrt) __BGC_NARROW_FUNCTION(H, H2, rsqrt)                        \
    __BGC_NARROW_FUNCTION(H, H2, exp) __BGC_NARROW_FUNCTION(H, H2, exp2)                          \
    __BGC_NARROW_FUNCTION(H, H2, exp10) __BGC_NARROW_FUNCTION(H, H2, log)                         \
    __BGC_NARROW_FUNCTION(H, H2, log2) __BGC_NARROW_FUNCTION(H, H2, log10)                        \
    __BGC_NARROW_FUNCTION(H, H2, sin) __BGC_NARROW_FUNCTION(H, H2, cos)                           \
    __BGC_NARROW_FUNCTION(H, H2, tanh) __BGC_NARROW_FUNCTION(H, H2, floor)                        \
    __BGC_NARROW_FUNCTION(H, H2, ceil) __BGC_NARROW_FUNCTION(H, H2, trunc)                        \
    __BGC_NARROW_FUNCTION(H, H2, rint)                                                            \
    __device__ inline H htanh_approx(H x) { return htanh(x); }                                    \
    __device__ inline H2 h2tanh_approx(H2 v) { return h2tanh(v); }                                \
    __device__ inline H2 __hcmadd(H2 a, H2 b, H2 c) {                                             \
        return {__hfma(-a.y, b.y, __hfma(a.x, b.x, c.x)), __hfma(a.x, b.y, __hfma(a.y, b.x, c.y))};\
    }                                                                                             \
    __device__ inline H hrcp(H x) { return 1.0f / float(x); }                                     \
    __device__ inline H2 h2rcp(H2 v) { return {hrcp(v.x), hrcp(v.y)}; }                           \
    __BGC_NARROW_SHUFFLE(H, H2, __shfl_sync, int)                                                 \
    __BGC_NARROW_SHUFFLE(H, H2, __shfl_xor_sync, int)                                             \
    __BGC_NARROW_SHUFFLE(H, H2, __shfl_up_sync, unsigned)                                         \
    __BGC_NARROW_SHUFFLE(H, H2, __shfl_down_sync, unsigned)                                       \
    __device__ inline H atomicAdd(H *address, H value) {                                          \
        auto add = [=](unsigned short old) { return (H(H##_raw{old}) + value).__x; };             \
        return H##_raw{__bgc_atomic_update(&address->__x, add)};                                  \
    }                                                                                             \
    __device__ inline H2 atomicAdd(H2 *address, H2 value) { return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)}; }
