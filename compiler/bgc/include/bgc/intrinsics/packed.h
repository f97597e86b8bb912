// Intrinsics on the bytes or half-words of a word.
#pragma once

namespace __bgc_packed {

enum operation { ADD, SUBTRACT, ADD_SATURATED, SUBTRACT_SATURATED, DISTANCE, DISTANCE_SATURATED, AVERAGE, HALF_SUM, MIN, MAX, EQ, NE, LT, LE, GT, GE };

template <int bits, bool is_signed> int lane(unsigned word, int index) {
    unsigned raised = word << (32 - bits * (index + 1));
    return is_signed ? int(raised) >> (32 - bits) : int(raised >> (32 - bits));
}

// A comparison gives all ones.
template <int bits, bool is_signed, operation op> int apply(int a, int b) {
    constexpr int most = (1 << (bits - is_signed)) - 1, least = is_signed ? -most - 1 : 0;
    switch (op) {
        case ADD: return a + b;
        case SUBTRACT: return a - b;
        case ADD_SATURATED: return __bgc_max(__bgc_min(a + b, most), least);
        case SUBTRACT_SATURATED: return __bgc_max(__bgc_min(a - b, most), least);
        case DISTANCE: return __bgc_max(a - b, b - a);
        case DISTANCE_SATURATED: return __bgc_min(__bgc_max(a - b, b - a), most);
        case AVERAGE: return (a + b + (a + b >= 0)) >> 1;
        case HALF_SUM: return (a + b) >> 1;
        case MIN: return __bgc_min(a, b);
        case MAX: return __bgc_max(a, b);
        default: return -(op == EQ ? a == b : op == NE ? a != b : op == LT ? a < b : op == LE ? a <= b : op == GT ? a > b : a >= b);
    }
}

template <int lanes, bool is_signed, operation op> unsigned each(unsigned a, unsigned b) {
    constexpr int bits = 32 / lanes;
    unsigned result = 0;
#pragma unroll
    for (int i = 0; i < lanes; i++)
        result |= (apply<bits, is_signed, op>(lane<bits, is_signed>(a, i), lane<bits, is_signed>(b, i)) & ((1u << bits) - 1)) << bits * i;
    return result;
}

// The sum of the products of a's lanes with as many of b's bytes, from `first`.
template <int lanes, bool is_signed> unsigned dot(unsigned a, unsigned b, int first = 0) {
    unsigned sum = 0;
#pragma unroll
    for (int i = 0; i < lanes; i++) sum += lane<32 / lanes, is_signed>(a, i) * lane<8, is_signed>(b, first + i);
    return sum;
}

template <class V> unsigned bytes(V v) { return (v.x & 0xffu) | (v.y & 0xffu) << 8 | (v.z & 0xffu) << 16 | unsigned(v.w) << 24; }
template <class V> unsigned halves(V v) { return (v.x & 0xffffu) | unsigned(v.y) << 16; }

}  // namespace __bgc_packed

#define __BGC_LANES(NAME, SIGNED, OP)                                                                                             \
    __device__ inline unsigned __v##NAME##2(unsigned a, unsigned b) { return __bgc_packed::each<2, SIGNED, __bgc_packed::OP>(a, b); } \
    __device__ inline unsigned __v##NAME##4(unsigned a, unsigned b) { return __bgc_packed::each<4, SIGNED, __bgc_packed::OP>(a, b); }
#define __BGC_BOTH_SIGNS(NAME, OP) __BGC_LANES(NAME##s, true, OP) __BGC_LANES(NAME##u, false, OP)
#define __BGC_COMPARE(NAME, SIGNED, OP)                                                                              \
    __BGC_LANES(cmp##NAME, SIGNED, OP)                                                                               \
    __device__ inline unsigned __vset##NAME##2(unsigned a, unsigned b) { return __vcmp##NAME##2(a, b) & 0x00010001u; } \
    __device__ inline unsigned __vset##NAME##4(unsigned a, unsigned b) { return __vcmp##NAME##4(a, b) & 0x01010101u; }
#define __BGC_ORDER(NAME, OP) __BGC_COMPARE(NAME##s, true, OP) __BGC_COMPARE(NAME##u, false, OP)
#define __BGC_DERIVED(N)                                                                                                   \
    __device__ inline unsigned __vneg##N(unsigned a) { return __vsub##N(0, a); }                                           \
    __device__ inline unsigned __vnegss##N(unsigned a) { return __vsubss##N(0, a); }                                       \
    __device__ inline unsigned __vabs##N(unsigned a) { return __vabsdiffs##N(a, 0); }                                      \
    __device__ inline unsigned __vabsss##N(unsigned a) { return __bgc_packed::each<N, true, __bgc_packed::DISTANCE_SATURATED>(a, 0); } \
    __device__ inline unsigned __vsads##N(unsigned a, unsigned b) { return __bgc_packed::dot<N, false>(__vabsdiffs##N(a, b), 0x01010101u); } \
    __device__ inline unsigned __vsadu##N(unsigned a, unsigned b) { return __bgc_packed::dot<N, false>(__vabsdiffu##N(a, b), 0x01010101u); }

__BGC_LANES(add, false, ADD)
__BGC_LANES(sub, false, SUBTRACT)
__BGC_LANES(addss, true, ADD_SATURATED)
__BGC_LANES(addus, false, ADD_SATURATED)
__BGC_LANES(subss, true, SUBTRACT_SATURATED)
__BGC_LANES(subus, false, SUBTRACT_SATURATED)
__BGC_LANES(haddu, false, HALF_SUM)
__BGC_BOTH_SIGNS(absdiff, DISTANCE)
__BGC_BOTH_SIGNS(avg, AVERAGE)
__BGC_BOTH_SIGNS(min, MIN)
__BGC_BOTH_SIGNS(max, MAX)
__BGC_COMPARE(eq, false, EQ)
__BGC_COMPARE(ne, false, NE)
__BGC_ORDER(lt, LT)
__BGC_ORDER(le, LE)
__BGC_ORDER(gt, GT)
__BGC_ORDER(ge, GE)
__BGC_DERIVED(2)
__BGC_DERIVED(4)

// Not in CUDA itself: the four bytes' absolute differences, summed, plus c.
__device__ inline unsigned __usad4(unsigned a, unsigned b, unsigned c) { return __vsadu4(a, b) + c; }

#define __BGC_DOT(T, SIGNED, BYTES, HALVES)                                                                        \
    __device__ inline T __dp4a(T a, T b, T c) { return __bgc_packed::dot<4, SIGNED>(a, b) + c; }                   \
    __device__ inline T __dp2a_lo(T a, T b, T c) { return __bgc_packed::dot<2, SIGNED>(a, b, 0) + c; }             \
    __device__ inline T __dp2a_hi(T a, T b, T c) { return __bgc_packed::dot<2, SIGNED>(a, b, 2) + c; }             \
    __device__ inline T __dp4a(BYTES a, BYTES b, T c) { return __dp4a(T(__bgc_packed::bytes(a)), T(__bgc_packed::bytes(b)), c); } \
    __device__ inline T __dp2a_lo(HALVES a, BYTES b, T c) { return __dp2a_lo(T(__bgc_packed::halves(a)), T(__bgc_packed::bytes(b)), c); } \
    __device__ inline T __dp2a_hi(HALVES a, BYTES b, T c) { return __dp2a_hi(T(__bgc_packed::halves(a)), T(__bgc_packed::bytes(b)), c); }
__BGC_DOT(int, true, char4, short2)
__BGC_DOT(unsigned, false, uchar4, ushort2)
