// CUDA's vector types, with its alignments.
#pragma once

#define __BGC_VECTORS(NAME, T, ALIGN2, ALIGN4)                                              \
    struct NAME##1 { T x; };                                                                \
    struct __align__(ALIGN2) NAME##2 { T x, y; };                                           \
    struct NAME##3 { T x, y, z; };                                                          \
    struct __align__(ALIGN4) NAME##4 { T x, y, z, w; };                                     \
    constexpr NAME##1 make_##NAME##1(T x) { return {x}; }                                   \
    constexpr NAME##2 make_##NAME##2(T x, T y) { return {x, y}; }                           \
    constexpr NAME##3 make_##NAME##3(T x, T y, T z) { return {x, y, z}; }                   \
    constexpr NAME##4 make_##NAME##4(T x, T y, T z, T w) { return {x, y, z, w}; }

__BGC_VECTORS(char, signed char, 2, 4)
__BGC_VECTORS(uchar, unsigned char, 2, 4)
__BGC_VECTORS(short, short, 4, 8)
__BGC_VECTORS(ushort, unsigned short, 4, 8)
__BGC_VECTORS(int, int, 8, 16)
__BGC_VECTORS(uint, unsigned int, 8, 16)
__BGC_VECTORS(long, long, 16, 16)
__BGC_VECTORS(ulong, unsigned long, 16, 16)
__BGC_VECTORS(longlong, long long, 16, 16)
__BGC_VECTORS(ulonglong, unsigned long long, 16, 16)
__BGC_VECTORS(float, float, 8, 16)
__BGC_VECTORS(double, double, 16, 16)
#undef __BGC_VECTORS

// CUDA 13 prefers these to double4.
struct __align__(16) double4_16a { double x, y, z, w; };
struct __align__(32) double4_32a { double x, y, z, w; };
constexpr double4_16a make_double4_16a(double x, double y, double z, double w) { return {x, y, z, w}; }
constexpr double4_32a make_double4_32a(double x, double y, double z, double w) { return {x, y, z, w}; }

struct dim3 {
    unsigned int x, y, z;
    constexpr dim3(unsigned int x = 1, unsigned int y = 1, unsigned int z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};
