// The `l` forms of the math functions. A `long double` is a `double` here.
#pragma once

#define __BGC_OF_ONE(name) __host__ inline long double name##l(long double x) { return name((double)x); }
#define __BGC_OF_TWO(name) __host__ inline long double name##l(long double x, long double y) { return name((double)x, (double)y); }
__BGC_OF_ONE(fabs) __BGC_OF_ONE(sqrt) __BGC_OF_ONE(exp) __BGC_OF_ONE(log) __BGC_OF_ONE(log2) __BGC_OF_ONE(log10)
__BGC_OF_ONE(sin) __BGC_OF_ONE(cos) __BGC_OF_ONE(tan) __BGC_OF_ONE(acos) __BGC_OF_ONE(atan)
__BGC_OF_ONE(asin) __BGC_OF_ONE(sinh) __BGC_OF_ONE(cosh) __BGC_OF_ONE(tanh) __BGC_OF_ONE(cbrt)
__BGC_OF_ONE(exp2) __BGC_OF_ONE(expm1) __BGC_OF_ONE(log1p)
__BGC_OF_ONE(floor) __BGC_OF_ONE(ceil) __BGC_OF_ONE(round) __BGC_OF_ONE(trunc)
__BGC_OF_TWO(pow) __BGC_OF_TWO(fmod) __BGC_OF_TWO(atan2) __BGC_OF_TWO(hypot) __BGC_OF_TWO(fmin) __BGC_OF_TWO(fmax)
#undef __BGC_OF_TWO
#undef __BGC_OF_ONE
