// The quiet comparisons, and the older names of the tests for NaN and infinity.
#pragma once
#include <bgc/math.h>

template <class A, class B, class = __bgc_math::real<A, B>> bool isunordered(A x, B y) { return isnan(x) || isnan(y); }

#define __BGC_QUIET(NAME, COMPARISON) \
    template <class A, class B, class = __bgc_math::real<A, B>> bool NAME(A x, B y) { return !isunordered(x, y) && COMPARISON; }
__BGC_QUIET(isgreater, x > y)
__BGC_QUIET(isgreaterequal, x >= y)
__BGC_QUIET(isless, x < y)
__BGC_QUIET(islessequal, x <= y)
__BGC_QUIET(islessgreater, x != y)

// glibc's tests for infinity give its sign.
#define __BGC_OLDER(T, F)                                                                             \
    inline int __isnan##F(T x) { return isnan(x); }                                                   \
    inline int __isinf##F(T x) { return !isinf(x) ? 0 : __bgc_on_device || x > 0 ? 1 : -1; }          \
    inline int __signbit##F(T x) { return signbit(x); }                                               \
    inline int __finite##F(T x) { return isfinite(x); }                                               \
    __host__ inline int finite##F(T x) { return isfinite(x); }
__BGC_OLDER(float, f)
__BGC_OLDER(double, )
inline int isnanf(float x) { return __isnanf(x); }
inline int isinff(float x) { return __isinff(x); }
