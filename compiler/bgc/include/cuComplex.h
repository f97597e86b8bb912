// Complex numbers, as pairs of floats or doubles.
#pragma once

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

// C is the type, T that of its parts, and F the letter that ends its functions' names.
#define __BGC_COMPLEX(C, T, F)                                                                     \
    inline C make_##C(T real, T imaginary) { return {real, imaginary}; }                           \
    inline T cuCreal##F(C z) { return z.x; }                                                       \
    inline T cuCimag##F(C z) { return z.y; }                                                       \
    inline T cuCabs##F(C z) { return hypot##F(z.x, z.y); }                                         \
    inline C cuConj##F(C z) { return {z.x, -z.y}; }                                                \
    inline C cuCadd##F(C a, C b) { return {a.x + b.x, a.y + b.y}; }                                \
    inline C cuCsub##F(C a, C b) { return {a.x - b.x, a.y - b.y}; }                                \
    inline C cuCmul##F(C a, C b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }        \
    inline C cuCfma##F(C a, C b, C c) { return cuCadd##F(cuCmul##F(a, b), c); }                    \
    inline C cuCdiv##F(C a, C b) {                                                                 \
        T scale = 1 / (fabs##F(b.x) + fabs##F(b.y)); /* Keeps the squares below from overflowing. */ \
        C unit = {b.x * scale, -b.y * scale}, product = cuCmul##F({a.x * scale, a.y * scale}, unit); \
        T norm = unit.x * unit.x + unit.y * unit.y;                                                \
        return {product.x / norm, product.y / norm};                                               \
    }
__BGC_COMPLEX(cuFloatComplex, float, f)
__BGC_COMPLEX(cuDoubleComplex, double, )

inline cuComplex make_cuComplex(float real, float imaginary) { return {real, imaginary}; }
inline cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return {z.x, z.y}; }
inline cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) { return {float(z.x), float(z.y)}; }
