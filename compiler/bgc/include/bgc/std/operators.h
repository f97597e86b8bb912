// The operators as function objects. With `void` for their type they take any operands.
#pragma once

namespace std {
#define __BGC_OPERATOR(name, op, Result)                                                            \
    template <class T = void> struct name {                                                         \
        constexpr Result operator()(const T &a, const T &b) const { return a op b; }                \
    };                                                                                              \
    template <> struct name<void> {                                                                 \
        template <class A, class B> constexpr auto operator()(const A &a, const B &b) const { return a op b; } \
    };
__BGC_OPERATOR(plus, +, T)
__BGC_OPERATOR(minus, -, T)
__BGC_OPERATOR(multiplies, *, T)
__BGC_OPERATOR(divides, /, T)
__BGC_OPERATOR(modulus, %, T)
__BGC_OPERATOR(bit_and, &, T)
__BGC_OPERATOR(bit_or, |, T)
__BGC_OPERATOR(bit_xor, ^, T)
__BGC_OPERATOR(equal_to, ==, bool)
__BGC_OPERATOR(not_equal_to, !=, bool)
__BGC_OPERATOR(less, <, bool)
__BGC_OPERATOR(less_equal, <=, bool)
__BGC_OPERATOR(greater, >, bool)
__BGC_OPERATOR(greater_equal, >=, bool)
__BGC_OPERATOR(logical_and, &&, bool)
__BGC_OPERATOR(logical_or, ||, bool)
#undef __BGC_OPERATOR

template <class Argument, class Result> struct unary_function {
    typedef Argument argument_type;
    typedef Result result_type;
};
template <class First, class Second, class Result> struct binary_function {
    typedef First first_argument_type;
    typedef Second second_argument_type;
    typedef Result result_type;
};

template <class T = void> struct negate {
    constexpr T operator()(const T &value) const { return -value; }
};
template <> struct negate<void> {
    template <class T> constexpr auto operator()(const T &value) const { return -value; }
};
template <class T = void> struct logical_not {
    constexpr bool operator()(const T &value) const { return !value; }
};
template <> struct logical_not<void> {
    template <class T> constexpr bool operator()(const T &value) const { return !value; }
};
}
