#pragma once
#include <bgc/std/core.h>
#include <bgc/thrust/placeholders.h>

namespace thrust {
using std::bit_and;
using std::bit_or;
using std::bit_xor;
using std::divides;
using std::equal_to;
using std::greater;
using std::greater_equal;
using std::less;
using std::less_equal;
using std::logical_and;
using std::logical_not;
using std::logical_or;
using std::max;
using std::min;
using std::minus;
using std::modulus;
using std::multiplies;
using std::negate;
using std::not_equal_to;
using std::plus;
using std::swap;

#define __BGC_EXTREME(name, choice)                                                           \
    template <class T = void> struct name {                                                   \
        T operator()(const T &a, const T &b) const { return choice; }                         \
    };                                                                                        \
    template <> struct name<void> {                                                           \
        template <class A, class B> auto operator()(const A &a, const B &b) const { return choice; } \
    };
__BGC_EXTREME(maximum, a < b ? b : a)
__BGC_EXTREME(minimum, a < b ? a : b)
#undef __BGC_EXTREME

template <class T = void> struct identity {
    T operator()(const T &value) const { return value; }
};
template <> struct identity<void> {
    template <class U> U operator()(const U &value) const { return value; }
};
template <class T> struct square {
    T operator()(const T &value) const { return value * value; }
};

// CUDA 13 dropped these two, but lessons still derive from them.
using std::binary_function;
using std::unary_function;
}
