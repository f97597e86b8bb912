#pragma once
#include <utility>

namespace std {
template <class T> struct reference_wrapper {
    T *target;

    reference_wrapper(T &referred) : target(&referred) {}
    operator T &() const { return *target; }
    T &get() const { return *target; }
    template <class... A> decltype(auto) operator()(A &&...arguments) const { return (*target)(static_cast<A &&>(arguments)...); }
};
template <class T> struct __unwrapped<reference_wrapper<T>> { typedef T &type; };
template <class T> reference_wrapper<T> ref(T &target) { return target; }
template <class T> reference_wrapper<const T> cref(const T &target) { return target; }
}
