#pragma once
#include <bgc/std/core.h>

namespace std {
template <class It, class Test> It partition_point(It first, It last, Test test) {
    for (ptrdiff_t count = std::distance(first, last); count > 0;) {
        It middle = std::next(first, count / 2);
        if (test(*middle)) first = ++middle, count -= count / 2 + 1;
        else count /= 2;
    }
    return first;
}
template <class It, class T, class Less = less<>> It lower_bound(It first, It last, const T &value, Less less = Less()) {
    return std::partition_point(first, last, [&](const __value_of<It> &item) { return less(item, value); });
}
}
