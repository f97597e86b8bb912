// The part of the C++ library that nvcc's own headers give every program. It is included for any
// program that mentions `std`.
#pragma once
#include <bgc/std/exceptions.h>
#include <bgc/std/iterators.h>
#include <bgc/std/operators.h>
#include <limits>
#include <typeinfo>

namespace std {
template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T, class Less> constexpr const T &min(const T &a, const T &b, Less less) { return less(b, a) ? b : a; }
template <class T, class Less> constexpr const T &max(const T &a, const T &b, Less less) { return less(a, b) ? b : a; }

// No part of the standard, but programs call libstdc++'s by this name.
template <class T> constexpr T __gcd(T a, T b) {
    while (b != 0) std::swap(a %= b, b);
    return a;
}

enum class byte : unsigned char {};
template <class T> constexpr T to_integer(byte value) { return (T)value; }

// The algorithms call `swap` unqualified, to find a type's own.
template <class A, class B> void iter_swap(A a, B b) { swap(*a, *b); }

// libstdc++ copies plain items with memmove, so programs get away with ranges that overlap either way.
template <class It, class Out> constexpr bool __copies_bytes = false;
template <class T> constexpr bool __copies_bytes<T *, T *> = __bgc_is_trivially_copyable<T>;
template <class T> constexpr bool __copies_bytes<const T *, T *> = __bgc_is_trivially_copyable<T>;
template <class T> constexpr bool __copies_bytes<volatile T *, volatile T *> = false;

template <class It, class Out> Out copy(It first, It last, Out out) {
    if constexpr (__copies_bytes<It, Out>) {
        if (first != last) __bgc_memmove(out, (void *)first, (last - first) * sizeof *out);
        return out + (last - first);
    } else {
        for (; first != last; ++first, ++out) *out = *first;
        return out;
    }
}
template <class It, class Out> Out copy_backward(It first, It last, Out out) {
    if constexpr (__copies_bytes<It, Out>) std::copy(first, last, out -= last - first);
    else while (first != last) *--out = *--last;
    return out;
}
template <class It, class Out> Out move(It first, It last, Out out) {
    if constexpr (__copies_bytes<It, Out>) out = std::copy(first, last, out);
    else for (; first != last; ++first, ++out) *out = std::move(*first);
    return out;
}
template <class It, class Out> Out move_backward(It first, It last, Out out) {
    if constexpr (__copies_bytes<It, Out>) std::copy(first, last, out -= last - first);
    else while (first != last) *--out = std::move(*--last);
    return out;
}
template <class It, class T> void fill(It first, It last, const T &value) {
    for (; first != last; ++first) *first = value;
}
template <class It, class T> It fill_n(It first, ptrdiff_t count, const T &value) {
    for (; count > 0; count--, ++first) *first = value;
    return first;
}
template <class It, class Out> Out uninitialized_copy(It first, It last, Out out) {
    for (; first != last; ++first, ++out) new (&*out) __value_of<Out>(*first);
    return out;
}
template <class It> void reverse(It first, It last) {
    for (; first != last && first != --last; ++first) swap(*first, *last);
}
template <class It> It rotate(It first, It middle, It last) {
    std::reverse(first, middle);
    std::reverse(middle, last);
    std::reverse(first, last);
    return std::next(first, std::distance(middle, last));
}
// For where libstdc++ only moves items, and so never calls a type's own `swap`.
template <class It> void __rotate(It first, It middle, It last) {
    for (It next = middle; first != middle && middle != last;) {
        std::swap(*first, *next), ++first, ++next;
        if (next == last) next = middle;
        else if (first == middle) middle = next;
    }
}

template <class A, class B, class Same = equal_to<>> pair<A, B> mismatch(A a, A last, B b, Same same = Same()) {
    while (a != last && same(*a, *b)) ++a, ++b;
    return pair<A, B>(a, b);
}
template <class A, class B, class Same = equal_to<>> bool equal(A a, A last, B b, Same same = Same()) {
    for (; a != last; ++a, ++b)
        if (!same(*a, *b)) return false;
    return true;
}
template <class A, class B> bool equal(A a, A a_last, B b, B b_last) { return std::equal(a, a_last, b, b_last, equal_to<>()); }
template <class A, class B, class Same> bool equal(A a, A a_last, B b, B b_last, Same same) {
    if constexpr (__is_at_least<A, random_access_iterator_tag> && __is_at_least<B, random_access_iterator_tag>)
        if (a_last - a != b_last - b) return false;
    while (a != a_last && b != b_last && same(*a, *b)) ++a, ++b;
    return a == a_last && b == b_last;
}
template <class A, class B, class Less = less<>>
bool lexicographical_compare(A a, A a_last, B b, B b_last, Less less = Less()) {
    for (; a != a_last && b != b_last; ++a, ++b) {
        if (less(*a, *b)) return true;
        if (less(*b, *a)) return false;
    }
    return b != b_last;
}
}
