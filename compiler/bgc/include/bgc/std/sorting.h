// Sorting and binary search. The unstable sorts choose their pivots as libstdc++ does, so that items
// which compare equal come out in the order that a real program prints.
#pragma once
#include <bgc/std/heap.h>
#include <bgc/std/lower_bound.h>

namespace std {
template <class It, class Less> void __insertion_sort(It first, It last, Less &less) {
    for (ptrdiff_t i = 1; i < last - first; i++) {
        __value_of<It> value = std::move(first[i]);
        ptrdiff_t hole = i;
        for (; hole > 0 && less(value, first[hole - 1]); hole--) first[hole] = std::move(first[hole - 1]);
        first[hole] = std::move(value);
    }
}

// Splits around the median of the second, middle and last items, and returns the upper part's start.
template <class It, class Less> It __split(It first, It last, Less &less) {
    It low = first + 1, middle = first + (last - first) / 2, high = last - 1, median = middle;
    if (less(*low, *middle)) {
        if (!less(*middle, *high)) median = less(*low, *high) ? high : low;
    } else {
        median = less(*low, *high) ? low : less(*middle, *high) ? high : middle;
    }
    swap(*first, *median);
    for (;; ++low, --high) {
        while (less(*low, *first)) ++low;
        while (less(*first, *high)) --high;
        if (!(low < high)) return low;
        swap(*low, *high);
    }
}

// How many splits may nest before a heap takes over, which bounds the worst case.
inline int __split_budget(ptrdiff_t count) {
    int budget = 0;
    while ((count /= 2) > 0) budget += 2;
    return budget;
}

// Gathers the least items before `middle`, as a heap.
template <class It, class Less> void __select(It first, It middle, It last, Less &less) {
    std::make_heap(first, middle, less);
    for (It it = middle; it != last; ++it)
        if (less(*it, *first)) std::__trade_top(first, middle, it, less);
}

template <class It, class Less = less<>> void partial_sort(It first, It middle, It last, Less less = Less()) {
    std::__select(first, middle, last, less);
    std::sort_heap(first, middle, less);
}

template <class It, class Less> void __sort_roughly(It first, It last, int budget, Less &less) {
    while (last - first > 16) {
        if (budget-- == 0) return std::partial_sort(first, last, last, less);
        It upper = std::__split(first, last, less);
        std::__sort_roughly(upper, last, budget, less);
        last = upper;
    }
}

template <class It, class Less = less<>> void sort(It first, It last, Less less = Less()) {
    std::__sort_roughly(first, last, __split_budget(last - first), less);
    std::__insertion_sort(first, last, less);
}

template <class It, class Less = less<>> void nth_element(It first, It nth, It last, Less less = Less()) {
    if (nth == last) return;
    for (int budget = __split_budget(last - first); last - first > 3; budget--) {
        if (budget == 0) return std::__select(first, nth + 1, last, less), swap(*first, *nth);
        It upper = std::__split(first, last, less);
        if (nth < upper) last = upper;
        else first = upper;
    }
    std::__insertion_sort(first, last, less);
}

template <class A, class B, class Out, class Less = less<>>
Out merge(A a, A a_last, B b, B b_last, Out out, Less less = Less()) {
    for (; a != a_last && b != b_last; ++out) {
        if (less(*b, *a)) *out = *b, ++b;
        else *out = *a, ++a;
    }
    return std::copy(b, b_last, std::copy(a, a_last, out));
}

template <class It, class T, class Less> void __merge_through(It first, It middle, It last, T *scratch, Less &less) {
    ptrdiff_t count = middle - first;
    for (ptrdiff_t i = 0; i < count; i++) new (scratch + i) T(std::move(first[i]));
    for (T *left = scratch; left != scratch + count; ++first) {
        if (middle != last && less(*middle, *left)) *first = std::move(*middle), ++middle;
        else *first = std::move(*left), left++->~T();
    }
}
template <class It, class Less = less<>> void inplace_merge(It first, It middle, It last, Less less = Less()) {
    __value_of<It> *scratch = (__value_of<It> *)__allocate(middle - first + 1, sizeof(*first));
    std::__merge_through(first, middle, last, scratch, less);
    free(scratch);
}
template <class It, class T, class Less> void __merge_sort(It first, It last, T *scratch, Less &less) {
    if (last - first <= 8) return std::__insertion_sort(first, last, less);
    It middle = first + (last - first) / 2;
    std::__merge_sort(first, middle, scratch, less);
    std::__merge_sort(middle, last, scratch, less);
    std::__merge_through(first, middle, last, scratch, less);
}
template <class It, class Less = less<>> void stable_sort(It first, It last, Less less = Less()) {
    __value_of<It> *scratch = (__value_of<It> *)__allocate((last - first) / 2 + 1, sizeof(*first));
    std::__merge_sort(first, last, scratch, less);
    free(scratch);
}

template <class It, class Less = less<>> It is_sorted_until(It first, It last, Less less = Less()) {
    for (It before = first; first != last && ++first != last; before = first)
        if (less(*first, *before)) break;
    return first;
}
template <class It, class Less = less<>> bool is_sorted(It first, It last, Less less = Less()) {
    return std::is_sorted_until(first, last, less) == last;
}

template <class It, class T, class Less = less<>> It upper_bound(It first, It last, const T &value, Less less = Less()) {
    return std::partition_point(first, last, [&](const __value_of<It> &item) { return !less(value, item); });
}
template <class It, class T, class Less = less<>> pair<It, It> equal_range(It first, It last, const T &value, Less less = Less()) {
    return pair<It, It>(std::lower_bound(first, last, value, less), std::upper_bound(first, last, value, less));
}
template <class It, class T, class Less = less<>> bool binary_search(It first, It last, const T &value, Less less = Less()) {
    first = std::lower_bound(first, last, value, less);
    return first != last && !less(value, *first);
}

template <class A, class B, class Less = less<>> bool includes(A a, A a_last, B b, B b_last, Less less = Less()) {
    for (; b != b_last; ++a) {
        if (a == a_last || less(*b, *a)) return false;
        if (!less(*a, *b)) ++b;
    }
    return true;
}
}
