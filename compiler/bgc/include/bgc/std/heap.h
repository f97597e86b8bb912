// Heaps, with items that compare equal in the places where libstdc++ puts them.
#pragma once
#include <bgc/std/core.h>

namespace std {
template <class It, class Less> void __sift_up(It first, ptrdiff_t hole, ptrdiff_t top, __value_of<It> &value, Less &less) {
    for (; hole > top && less(first[(hole - 1) / 2], value); hole = (hole - 1) / 2)
        first[hole] = std::move(first[(hole - 1) / 2]);
    first[hole] = std::move(value);
}

// Sinks the hole to a leaf, and then lets `value` rise from there.
template <class It, class Less> void __fill_hole(It first, ptrdiff_t top, ptrdiff_t size, __value_of<It> value, Less &less) {
    ptrdiff_t hole = top;
    for (ptrdiff_t child; (child = 2 * hole + 1) < size; hole = child) {
        if (child + 1 < size && !less(first[child + 1], first[child])) child++;
        first[hole] = std::move(first[child]);
    }
    std::__sift_up(first, hole, top, value, less);
}

// Moves the heap's top to `outside`, whose value joins the heap.
template <class It, class Less> void __trade_top(It first, It last, It outside, Less &less) {
    __value_of<It> value = std::move(*outside);
    *outside = std::move(*first);
    std::__fill_hole(first, 0, last - first, std::move(value), less);
}

template <class It, class Less = less<>> void push_heap(It first, It last, Less less = Less()) {
    __value_of<It> value = std::move(last[-1]);
    std::__sift_up(first, last - first - 1, 0, value, less);
}
template <class It, class Less = less<>> void pop_heap(It first, It last, Less less = Less()) {
    if (last - first > 1) std::__trade_top(first, last - 1, last - 1, less);
}
template <class It, class Less = less<>> void make_heap(It first, It last, Less less = Less()) {
    for (ptrdiff_t i = (last - first) / 2; i--;) std::__fill_hole(first, i, last - first, std::move(first[i]), less);
}
template <class It, class Less = less<>> void sort_heap(It first, It last, Less less = Less()) {
    for (; last - first > 1; --last) std::pop_heap(first, last, less);
}
}
