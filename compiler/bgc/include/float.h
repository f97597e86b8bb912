#pragma once

#define FLT_RADIX 2
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_DECIMAL_DIG 9
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MAX_10_EXP 38
#define FLT_EPSILON __FLT_EPSILON__
#define FLT_TRUE_MIN 1.401298464324817e-45F
#define FLT_MIN __FLT_MIN__
#define FLT_MAX __FLT_MAX__

#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_DECIMAL_DIG 17
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_MIN_10_EXP (-307)
#define DBL_MAX_10_EXP 308
#define DBL_EPSILON __DBL_EPSILON__
#define DBL_TRUE_MIN 4.9406564584124654e-324
#define DBL_MIN __DBL_MIN__
#define DBL_MAX __DBL_MAX__
