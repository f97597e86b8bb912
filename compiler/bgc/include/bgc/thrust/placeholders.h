// Expressions such as `2 * _1 + _2`, which are function objects.
#pragma once
#include <type_traits>

namespace thrust {
namespace placeholders {
struct __expression {};
template <class T> constexpr bool __is_expression = __bgc_is_base_of<__expression, T>;

struct __first : __expression {
    template <class A, class... Rest> A &operator()(A &&a, Rest &&...) const { return a; }
};
struct __second : __expression {
    template <class A, class B> B &operator()(A &&, B &&b) const { return b; }
};
constexpr __first _1 = {};
constexpr __second _2 = {};

template <class T> struct __constant {
    T value;
    template <class... A> T operator()(A &&...) const { return value; }
};
template <class T> using __operand = std::conditional_t<__is_expression<T>, T, __constant<T>>;

#define __BGC_BINARY(name, op)                                                                            \
    template <class L, class R> struct name : __expression {                                              \
        L left;                                                                                           \
        R right;                                                                                          \
        template <class... A> auto operator()(A &&...a) const { return left(a...) op right(a...); }       \
    };                                                                                                    \
    template <class L, class R, class = std::enable_if_t<__is_expression<L> || __is_expression<R>>>       \
    name<__operand<L>, __operand<R>> operator op(L left, R right) {                                       \
        return {{}, __operand<L>{left}, __operand<R>{right}};                                             \
    }
__BGC_BINARY(__sum, +) __BGC_BINARY(__difference, -) __BGC_BINARY(__product, *) __BGC_BINARY(__quotient, /)
__BGC_BINARY(__remainder, %) __BGC_BINARY(__bit_and, &) __BGC_BINARY(__bit_or, |) __BGC_BINARY(__bit_xor, ^)
__BGC_BINARY(__equal, ==) __BGC_BINARY(__unequal, !=) __BGC_BINARY(__less, <) __BGC_BINARY(__greater, >)
__BGC_BINARY(__at_most, <=) __BGC_BINARY(__at_least, >=) __BGC_BINARY(__and, &&) __BGC_BINARY(__or, ||)
__BGC_BINARY(__add_to, +=) __BGC_BINARY(__take_from, -=) __BGC_BINARY(__multiply, *=) __BGC_BINARY(__divide, /=)
#undef __BGC_BINARY

#define __BGC_UNARY(name, op)                                                                             \
    template <class T> struct name : __expression {                                                       \
        T operand;                                                                                        \
        template <class... A> auto operator()(A &&...a) const { return op operand(a...); }                \
    };                                                                                                    \
    template <class T, class = std::enable_if_t<__is_expression<T>>> name<T> operator op(T operand) { return {{}, operand}; }
__BGC_UNARY(__negation, -) __BGC_UNARY(__not, !)
#undef __BGC_UNARY
}
}
