// Short forms of the trigonometric functions.
#pragma once
#include <bgc/math/trigonometric.h>
#include <bgc/math/unit/algebraic.h>

namespace __bgc_math::unit {

// Each part of pi / 2 is positive, so that a zero keeps its sign.
template <class T> reduced<T> reduce(T x) {
    T shifted = keep(__bgc_fma(x, T(M_2_PI), rounder<T>)), quarters = shifted - rounder<T>;
    T rest = __bgc_fma(quarters, either<T>(-0x1.921fb4p+0f, -0x1.921fb54442d18p+0), x);
    rest = __bgc_fma(quarters, either<T>(-0x1.4442dp-24f, -0x1.1a62633145c06p-54), rest);
    reduced<T> angle = {__bgc_fma(quarters, either<T>(-0x1.846988p-48f, -0x1.c1cd129024e09p-107), rest), int(bits(shifted))};
    if (__bgc_fabs(x) > either<T>(65536, 1048576)) angle = __bgc_math::reduce(x);
    return angle;
}

inline float sine_series(float z) { return polynomial(z, -0.000195104469, 0.00833212864, -0.166666538); }
inline double sine_series(double z) {
    return polynomial(z, 1.5896884723416166e-10, -2.5050759865638376e-08, 2.755731370496225e-06, -0.0001984126982985323,
                      0.008333333333322486, -0.16666666666666632);
}

inline float cosine_series(float z) { return polynomial(z, 2.4381754e-05, -0.00138866727, 0.0416666195, -0.5); }
inline double cosine_series(double z) {
    return polynomial(z, -1.1359917777045747e-11, 2.0875729001011755e-09, -2.7557314399298635e-07, 2.4801587289666956e-05,
                      -0.001388888888887447, 0.0416666666666666, -0.5);
}

template <class T> T sin_small(T r) { return __bgc_copysign(__bgc_fma(r * (r * r), sine_series(r * r), r), r); }
template <class T> T cos_small(T r) { return __bgc_fma(r * r, cosine_series(r * r), T(1)); }

inline float flipped(float x, u32 sign) { return from_bits(bits(x) ^ (sign & 0x80000000u)); }
inline double flipped(double x, u32 sign) { return from_bits(bits(x) ^ u64(sign & 0x80000000u) << 32); }

template <class T> T sin_turned(reduced<T> angle, int more) {
    u32 quarters = angle.quarters + more;
    T sine = sin_small(angle.rest), cosine = cos_small(angle.rest);
    return flipped(quarters & 1 ? cosine : sine, quarters << 30);
}

// Of a tangent from 0 to 1.
inline float atan_small(float t) {
    float z = t * t;
    return __bgc_fma(t * z, polynomial(z, 0.00292023132, -0.016366072, 0.0432088152, -0.075519532, 0.106658801, -0.142110229,
                                       0.199937686, -0.333331525), t);
}

inline double atan_small(double t) {
    double z = t * t;
    return __bgc_fma(t * z, polynomial(
        z, -2.0275340987337848e-05, 0.0002231747859948358, -0.0011647060012354327, 0.003857578417589671, -0.0091873091455954,
        0.016981418506773233, -0.02582987362268773, 0.03406991287685024, -0.04092746586729122, 0.04673991557952247,
        -0.05239244997242314, 0.058773102195367355, -0.066658606942301, 0.07692212954231528, -0.09090901235065453,
        0.11111110678513035, -0.14285714271314362, 0.19999999999754275, -0.3333333333333185), t);
}

template <class T> T atan(T x) {
    T a = __bgc_fabs(x);
    T angle = atan_small(a > 1 ? reciprocal(a > T(0x1p100) ? T(0x1p100) : a) : a);
    return __bgc_copysign(a > 1 ? pi<T>().high / 2 - angle : angle, x);
}

template <class T> T atan2(T y, T x) {
    bool steep = __bgc_fabs(y) > __bgc_fabs(x);
    T small = __bgc_fabs(steep ? x : y), large = __bgc_fabs(steep ? y : x);
    T inverse = reciprocal(large + T(0x1p-120)), near = small * inverse;
    T angle = atan_small(__bgc_fma(__bgc_fma(-near, large, small), inverse, near));
    if (steep) angle = pi<T>().high / 2 - angle;
    T result = __bgc_copysign(is_negative(x) ? pi<T>().high - angle : angle, y);
    if (!((large > T(0x1p-90) || large == 0) && large < T(0x1p100))) result = __bgc_math::atan2(y, x);
    return result;
}

inline float asin_series(float z) { return polynomial(z, 0.0508666933, 0.018738769, 0.0466356315, 0.0748555288, 0.166670024); }
inline double asin_series(double z) {
    return polynomial(z, 0.0544238994938834, -0.059763410966342655, 0.052266718184009554, -0.01034416034792344,
                      0.014951645586599597, 0.010562648195392148, 0.014095836720983806, 0.017340806294186932,
                      0.022372892523499655, 0.03038191564674392, 0.04464285780808181, 0.0749999999922738, 0.166666666666698);
}

// The arcsine of |x|, or if it `is_steep`, half of its arccosine.
template <class T> struct arc {
    T angle;
    bool is_steep;
};

template <class T> arc<T> arc_of(T x) {
    T a = __bgc_fabs(x), rest = __bgc_fma(a, T(-0.5), T(0.5));
    bool is_steep = a > T(0.56);
    T t = is_steep ? root(rest) : a, z = t * t;
    T angle = __bgc_fma(t * z, asin_series(z), t);
    return {sizeof(T) == 8 && a > 1 ? not_a_number<T>() : angle, is_steep};
}

template <class T> T asin(T x) {
    arc<T> part = arc_of(x);
    return __bgc_copysign(part.is_steep ? keep(__bgc_fma(part.angle, T(-2), pi<T>().high / 2)) + pi<T>().low / 2 : part.angle, x);
}

template <class T> T acos(T x) {
    arc<T> part = arc_of(x);
    if (!part.is_steep) return pi<T>().high / 2 - __bgc_copysign(part.angle, x);
    return is_negative(x) ? __bgc_fma(part.angle, T(-2), pi<T>().high) : 2 * part.angle;
}

}  // namespace __bgc_math::unit

__BGC_UNIT_UNARY(atan)
__BGC_UNIT_UNARY(asin)
__BGC_UNIT_UNARY(acos)
__BGC_UNIT_BINARY(atan2)

inline float __bgc_unit_within_a_turn(float x) { return x; }
inline auto __bgc_unit_reduce(float x) { return __bgc_math::unit::reduce(x); }
inline auto __bgc_unit_reduce_f64(double x) { return __bgc_math::unit::reduce(x); }
inline float __bgc_unit_sin_turned(__bgc_math::reduced<float> angle, int more) { return __bgc_math::unit::sin_turned(angle, more); }
inline double __bgc_unit_sin_turned_f64(__bgc_math::reduced<double> angle, int more) { return __bgc_math::unit::sin_turned(angle, more); }

inline __bgc_math::reduced<float> __bgc_unit_reduce_half_turns(float x) {
    using namespace __bgc_math;
    float shifted = keep(__bgc_fma(x, 2.0f, unit::rounder<float>));
    reduced<float> angle = {__bgc_fma(shifted - unit::rounder<float>, -0.5f, x) * pi<float>().high, int(bits(shifted))};
    if (__bgc_fabs(x) >= 0x1p21f) angle = reduce_half_turns(x);
    return angle;
}

inline float __bgc_unit_tan(float x) {
    using namespace __bgc_math;
    reduced<float> angle = unit::reduce(x);
    float r = angle.rest, z = r * r;
    float series = polynomial(z, 0.00968888495, 0.00259594643, 0.0247652456, 0.0533144735, 0.133400127, 0.333331078);
    float tangent = __bgc_fma(r * z, series, r);
    return angle.quarters & 1 ? unit::reciprocal(-tangent) : tangent;
}

inline double __bgc_unit_tan_f64(double x) {
    using namespace __bgc_math;
    reduced<double> angle = unit::reduce(x);
    double sine = unit::sin_small(angle.rest), cosine = unit::cos_small(angle.rest);
    bool is_odd = angle.quarters & 1;
    return (is_odd ? -cosine : sine) / (is_odd ? sine : cosine);
}
