// The constants and the less common names of <math.h>.
#include <math.h>
#include <stdio.h>

#include <initializer_list>

int main() {
    for (float each : {M_Ef, M_LOG2Ef, M_LOG10Ef, M_LN2f, M_LN10f, M_PIf, M_PI_2f, M_PI_4f, M_1_PIf, M_2_PIf,
                       M_2_SQRTPIf, M_SQRT2f, M_SQRT1_2f, MAXFLOAT, __FLT_MAX__, __FLT_MIN__, __FLT_EPSILON__})
        printf("%a\n", each);
    printf("%a %a %a %.15Lf\n", __DBL_MAX__, __DBL_MIN__, __DBL_EPSILON__, M_PIl);

    for (float x : {-INFINITY, -0.0f, 1.0f, 2.5f, INFINITY, NAN}) {
        printf("%d%d%d", isgreater(x, 1), isgreaterequal(x, 1.0), isless(x, 1.0f));
        printf("%d%d%d ", islessequal(x, 1), islessgreater(x, 1), isunordered(1, x));
        printf("%d%d%d%d%d ", finite(x), finitef(x), __finite(x), !!__isnan(x), !!isnanf(x));
        printf("%d %d %d%d\n", __isinf(x), isinff(x), !!__signbit(x), !!__signbitf(x));
    }

    long double x = 0.3, y = -2;
    for (long double each : {asinl(x), sinhl(x), coshl(x), tanhl(x), cbrtl(x), exp2l(x), expm1l(x), log1pl(x), truncl(y - x),
                             atan2l(x, y), hypotl(x, y), fminl(x, y), fmaxl(x, y)})
        printf("%.12Lf\n", each);
}
