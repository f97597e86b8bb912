"""Macros that turn a source's floats into doubles, to tell rounding error from a logic error."""

_MATH = """
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc erfcinv erfinv
    exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint
    llround log log10 log1p log2 logb lrint lround modf nearbyint nextafter normcdf normcdfinv pow
    rcbrt remainder remquo rint round rsqrt scalbn sin sincos sincospi sinh sinpi sqrt tan tanh
    tgamma trunc
"""
_FAST_MATH = "cos exp exp10 log log10 log2 pow sin sincos tan"

FLOATS_AS_DOUBLES = {
    "float": "double",
    **{f"{make}float{n}": f"{make}double{n}" for make in ("", "make_") for n in range(1, 5)},
    **{f"{name}f": name for name in _MATH.split()},
    **{f"__{name}f": name for name in _FAST_MATH.split()},
    "__fdividef(x, y)": "((double)(x) / (y))",
}
