// The error, gamma and Bessel functions, for float and double.
#pragma once
#include <bgc/math/exponential.h>
#include <bgc/math/trigonometric.h>

namespace __bgc_math {

// erf(x) / x - 1, where z is x^2, up to 1. This and the next polynomial are Chebyshev fits.
template <class T> T erf_series(T z) {
    if constexpr (sizeof(T) == 4)
        return polynomial(z, 7.87587506e-5, -8.01686429e-4, 5.18908742e-3, -2.6854212e-2, 1.12835947e-1,
                          -3.76126267e-1, 1.28379166e-1);
    else
        return polynomial(z, 5.9571761477489114e-11, -1.13728488567916737e-9, 1.46597752740474358e-8,
                          -1.6350312701054695e-7, 1.6461000484121368e-6, -1.49255952668311816e-5,
                          1.20553311116427109e-4, -8.54832698083378991e-4, 5.22397762481801447e-3,
                          -2.68661706450767932e-2, 1.12837916709548787e-1, -3.76126389031837481e-1,
                          1.28379167095512574e-1);
}

template <class T> T erf_small(T x) { return x + keep(x * erf_series(x * x)); }

// (1 + 2x) e^(x^2) erfc(x) - 1, where t is (x - 4) / (x + 4).
template <class T> T erfcx_series(T t) {
    return polynomial(
        t, -2.76412023373457802e-10, 9.2976252637096597e-10, 3.23239734450820326e-9,
        -1.23387314037984437e-8, -2.07258024881819618e-8, 1.06318175938181482e-7, 7.77194324108691282e-8,
        -8.21064793329733634e-7, 2.91734255730897332e-7, 5.70657829924074054e-6, -1.12211356659659071e-5,
        -2.43977311430232924e-5, 1.50621426086519447e-4, -1.99257152472651783e-4, -7.57773243594257611e-4,
        5.0319700691022558e-3, -1.61977340629347706e-2, 3.71675155263380036e-2, -6.63303658118605825e-2,
        9.37328349991126395e-2, -1.01039066036318116e-1, 6.80970542546683824e-2, 1.53796521026199743e-2,
        -1.39621116840562284e-1, 2.32995118625552509e-1);
}

// e^(x^2) erfc(x), for x not negative.
template <class T> T erfcx_positive(T x) {
    if (magnitude(x) > bits(T(1e9))) return T(M_2_SQRTPI / 2) / x;
    return (1 + erfcx_series(keep(x - 4) / (x + 4))) / (1 + 2 * x);
}

// erfc(x * sqrt(factor)), where the factor is a power of two and `root` is its square root.
template <class T> T erfc_scaled(T x, T factor, T root) {
    if (magnitude(x) > bits(T(40))) return is_nan(x) ? x : is_negative(x) ? T(2) : T(0);
    if (magnitude(x) < bits(T(0.25))) return 1 - erf_small(x * root);
    T tail = erfcx_positive(__bgc_fabs(x) * root) * exp_wide(exact_product(-factor * x, x));
    return is_negative(x) ? 2 - tail : tail;
}

template <class T> T erfc(T x) { return erfc_scaled(x, T(1), T(1)); }
template <class T> T normcdf(T x) { return erfc_scaled(negate_if(true, x), T(0.5), T(M_SQRT1_2)) / 2; }

template <class T> T erf(T x) {
    if (magnitude(x) <= bits(T(1))) return erf_small(x);
    if (magnitude(x) > bits(T(6))) return is_nan(x) ? x : __bgc_copysign(T(1), x);
    return __bgc_copysign(1 - erfcx_positive(__bgc_fabs(x)) * exp(-x * x), x);
}

template <class T> T erfcx(T x) {
    T tail = erfcx_positive(__bgc_fabs(x));
    if (!is_negative(x) || is_nan(x)) return tail;
    return magnitude(x) > bits(T(27)) ? infinity<T>() : 2 * exp_wide(exact_product(x, x)) - tail;
}

// The x with erf(x) = y and erfc(x) = complement, for y from 0 to below 1, by Newton's method.
template <class T> T erf_root(T y, T complement) {
    constexpr T half_root_pi = T(0.886226925452758);
    bool in_tail = y > T(0.5);
    T target = in_tail ? log(complement) : y, x = in_tail ? __bgc_sqrt(-target) : y;
#pragma unroll 1
    for (int step = 0; step < 6; step++) {
        if (in_tail) {
            T scaled = erfcx_positive(x);
            x += (keep(-x * x - target) + log(scaled)) * scaled * half_root_pi;
        } else {
            x += keep(target - erf_small(x)) * exp(x * x) * half_root_pi;
        }
    }
    return x;
}

template <class T> T erfinv(T y) {
    if (magnitude(y) >= bits(T(1))) return magnitude(y) == bits(T(1)) ? __bgc_copysign(infinity<T>(), y) : not_a_number<T>();
    return __bgc_copysign(erf_root(__bgc_fabs(y), keep(1 - __bgc_fabs(y))), y);
}

template <class T> T erfcinv(T c) {
    if (is_negative(c) && !is_zero(c)) return not_a_number<T>();
    return has_finite_log(c) && c < T(0.5) ? erf_root(1 - c, c) : erfinv(keep(1 - c));
}

template <class T> T normcdfinv(T p) { return p == T(0.5) ? T(0) : T(-M_SQRT2) * erfcinv(2 * p); }

// The correction to Stirling's formula for log gamma, from 10 up.
template <class T> T stirling(T x) {
    T r = 1 / x;
    return r * polynomial(r * r, -3617.0 / 122400, 1.0 / 156, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260,
                          -1.0 / 360, 1.0 / 12);
}

// log gamma(2 + t), for |t| up to a half. It is a Chebyshev fit, and keeps its digits beside the zero.
template <class T> T lgamma_near_two(T t) {
    if constexpr (sizeof(T) == 4)
        return t * polynomial(t, -2.50562021e-4, 5.7025125e-4, -1.18748481e-3, 2.87886868e-3, -7.38592088e-3,
                              2.05816254e-2, -6.73522941e-2, 3.22467018e-1, 4.22784335e-1);
    else
        return t * polynomial(t, -1.3219945666117874e-7, 2.78740805211359e-7, -4.3252393445604814e-7,
                              9.200527894968101e-7, -2.0439048107029907e-6, 4.38470440459836e-6, -9.438715099211532e-6,
                              2.0505590755833454e-5, -4.49263133791557e-5, 9.945767355819498e-5, -2.2315475400520507e-4,
                              5.096695154115458e-4, -1.1927539118428156e-3, 2.890510331034267e-3, -7.3855510286719986e-3,
                              2.058080842778038e-2, -6.73523010531981e-2, 3.2246703342411326e-1, 4.2278433509846713e-1);
}

// gamma(x) is exp(logarithm) * product, or for an x below 1.5, exp(logarithm) / product.
template <class T> struct gamma_parts {
    T logarithm, product;
    bool divides;
};

// It takes a step for each whole number between x and 2.
template <class T> gamma_parts<T> split_gamma(T x) {
    int whole = int(__bgc_rint(x));
    T t = keep(x - whole), product = 1;
    for (int k = __bgc_min(whole, 2); k < __bgc_max(whole, 2); k++) product *= keep(k + t);
    return {lgamma_near_two(t), product, whole < 2};
}

template <class T> bool is_gamma_pole(T x) { return is_zero(x) || (is_negative(x) && __bgc_trunc(x) == x); }

template <class T> T tgamma(T x) {
    if (is_nan(x) || is_gamma_pole(x)) return is_zero(x) ? __bgc_copysign(infinity<T>(), x) : not_a_number<T>();
    if (x > 200) return infinity<T>();
    T a = __bgc_fabs(x);
    bool is_exact_factorial = a <= either<T>(14, 23) && __bgc_trunc(x) == x;
    if (a < 10 || is_exact_factorial) {
        gamma_parts<T> parts = split_gamma(x);
        T near_two = exp(parts.logarithm);
        return parts.divides ? near_two / parts.product : near_two * parts.product;
    }
    wide<T> power = times(log_wide(a), exact_sum(a, T(-0.5)));
    wide<T> logarithm = plus(plus<T>(power, {-a, 0}), exact_sum(T(0.9189385332046728), keep(stirling(a))));
    if (!is_negative(x)) return exp_wide(logarithm);
    // Beside a pole, 1 / gamma(a) underflows before the result does.
    T root = exp_wide<T>({-logarithm.high / 2, -logarithm.low / 2});
    return keep(root * keep(T(M_PI) / (a * sinpi(x)))) * root;
}

template <class T> T lgamma(T x) {
    if (!is_finite(x) || is_gamma_pole(x)) return is_nan(x) ? x : infinity<T>();
    T a = __bgc_fabs(x);
    if (a < 10) {
        gamma_parts<T> parts = split_gamma(x);
        return parts.logarithm + negate_if(parts.divides, log(__bgc_fabs(parts.product)));
    }
    T positive = (a - T(0.5)) * keep(log(a) - 1) + keep(T(0.4189385332046728) + stirling(a));
    return is_negative(x) ? log(T(M_PI) / __bgc_fabs(x * sinpi(x))) - positive : positive;
}

// A term of Hankel's expansions of order n, over the term before it.
template <class T> T hankel_ratio(int n, int k, T x) { return T(4 * n * n - (2 * k - 1) * (2 * k - 1)) / (8 * k) / x; }

// Hankel's expansion of J_n(x), or of Y_n(x) if `second`, for n of 0 or 1 and x from 20 up.
template <class T> T bessel_large(int n, T x, bool second) {
    T term = 1, even = 1, odd = 0;
#pragma unroll 1
    for (int k = 1; k < 30; k++) {
        term *= hankel_ratio(n, k, x);
        (k & 1 ? odd : even) += k & 2 ? -term : term;
    }
    reduced<T> angle = reduce(x);
    T sine = sin_turned(angle, -n - second), cosine = sin_turned(angle, 1 - n - second);
    return (even * (cosine + sine) - odd * (sine - cosine)) * T(M_2_SQRTPI / 2) / __bgc_sqrt(x);
}

constexpr double euler = 0.5772156649015329;

// J_n(x), and Y_0(x) and Y_1(x) from Neumann's series over the same downward recurrence.
template <class T> struct bessel_values {
    T j, y0, y1;
};

template <class T> bessel_values<T> bessel_downward(int n, T x) {
    T above = 0, value = T(1e-20), total = 0, wanted = 0, first = 0, second = 0;
    int top = __bgc_max(n, int(x));
    for (int k = top + 24 + 4 * int(__bgc_sqrt(float(top))); k > 0; k--) {
        if (k == n) wanted = value;
        T sign = k & 2 ? T(-1) : T(1);
        if (k % 2 == 0) total += 2 * value, first += sign * value / (k / 2);
        else if (k > 1) second += sign * value * k / (T(k / 2) * (k / 2 + 1));
        T below = 2 * k / x * value - above, shrink = __bgc_fabs(below) > 1 ? 1 / __bgc_fabs(below) : T(1);
        above = value * shrink, value = below * shrink;
        total *= shrink, wanted *= shrink, first *= shrink, second *= shrink;
    }
    total += value;
    T logarithm = log(x / 2) + T(euler), factor = T(M_2_PI) / total;
    return {(n ? wanted : value) / total, factor * (logarithm * value - 2 * first),
            factor * ((logarithm - 1) * above - value / x - second)};
}

template <class T> T bessel_upward(int n, T x, T zeroth, T first) {
    for (int k = 1; k < n && is_finite(first); k++) {
        T next = 2 * k / x * first - zeroth;
        zeroth = first, first = next;
    }
    return n ? first : zeroth;
}

// Below this the recurrence could overflow, and the series need only their first terms.
template <class T> bool is_bessel_tiny(T x) { return x < T(1e-9); }

// A negative order gives NaN in CUDA, and is reflected in glibc.
template <class T> T jn(int order, T x) {
    if (is_nan(x) || (__bgc_on_device && order < 0)) return not_a_number<T>();
    int n = abs(order);
    T a = __bgc_fabs(x), result;
    if (is_infinite(x)) result = 0;
    else if (is_bessel_tiny(a)) result = pow(a / 2, T(n)) / tgamma(T(n) + 1);
    else if (a < 20 || a < n) result = bessel_downward(n, a).j;
    else result = bessel_upward(n, a, bessel_large(0, a, false), bessel_large(1, a, false));
    return negate_if(is_negative(x) != (order < 0) && (n & 1), result);
}

template <class T> T yn(int order, T x) {
    if (__bgc_on_device && order < 0) return not_a_number<T>();
    int n = abs(order);
    T result;
    if (!has_finite_log(x)) result = bits(x) == format<T>::infinity ? T(0) : log_extreme(x);
    else if (is_bessel_tiny(x)) result = bessel_upward(n, x, T(M_2_PI) * (log(x) + T(euler - M_LN2)), T(-M_2_PI) / x);
    else if (x >= 20) result = bessel_upward(n, x, bessel_large(0, x, true), bessel_large(1, x, true));
    else {
        bessel_values<T> values = bessel_downward(0, x);
        result = bessel_upward(n, x, values.y0, values.y1);
    }
    return negate_if(order < 0 && (n & 1), result);
}

template <class T> T j0(T x) { return jn(0, x); }
template <class T> T j1(T x) { return jn(1, x); }
template <class T> T y0(T x) { return yn(0, x); }
template <class T> T y1(T x) { return yn(1, x); }

// I_n(x) for n of 0 or 1, by its series or by Hankel's.
template <class T> T bessel_modified(int n, T x) {
    if (magnitude(x) > bits(T(800))) return is_nan(x) ? x : negate_if(n && is_negative(x), infinity<T>());
    T a = __bgc_fabs(x), term = 1, rest = 0;
    bool is_large = a >= either<T>(10, 20);
#pragma unroll 1
    for (int k = 1; k < (sizeof(T) == 4 ? 20 : 40); k++) {
        term = is_large ? term * -hankel_ratio(n, k, a) : keep(term * a) * a / (4 * k * (k + n));
        rest += term;
    }
    if (!is_large) return (1 + rest) * (n ? x / 2 : T(1));
    T root = exp(a / 2);  // e^a overflows before the result does.
    return negate_if(n && is_negative(x), keep(root * (1 + rest) / __bgc_sqrt(T(2 * M_PI) * a)) * root);
}

template <class T> T cyl_bessel_i0(T x) { return bessel_modified(0, x); }
template <class T> T cyl_bessel_i1(T x) { return bessel_modified(1, x); }

}  // namespace __bgc_math

__BGC_ROUNDED(__BGC_UNARY, erf)
__BGC_ROUNDED(__BGC_UNARY, erfc)
__BGC_ROUNDED(__BGC_UNARY, erfcx)
__BGC_ROUNDED(__BGC_UNARY, erfinv)
__BGC_ROUNDED(__BGC_UNARY, erfcinv)
__BGC_ROUNDED(__BGC_UNARY, normcdf)
__BGC_ROUNDED(__BGC_UNARY, normcdfinv)
__BGC_ROUNDED(__BGC_UNARY, tgamma)
__BGC_ROUNDED(__BGC_UNARY, lgamma)
__BGC_ROUNDED(__BGC_UNARY, j0)
__BGC_ROUNDED(__BGC_UNARY, j1)
__BGC_ROUNDED(__BGC_UNARY, y0)
__BGC_ROUNDED(__BGC_UNARY, y1)
__BGC_ROUNDED(__BGC_UNARY, cyl_bessel_i0)
__BGC_ROUNDED(__BGC_UNARY, cyl_bessel_i1)

#define __BGC_OF_ORDER(NAME)                                                   \
    inline float NAME##f(int n, float x) { return __BGC_WORKING(NAME)(n, x); } \
    inline float NAME(int n, float x) { return NAME##f(n, x); }                \
    inline double NAME(int n, double x) { return __bgc_math::NAME(n, x); }     \
    template <class T> __bgc_math::real<T> NAME(int n, T x) { return NAME(n, double(x)); }
__BGC_OF_ORDER(jn)
__BGC_OF_ORDER(yn)
