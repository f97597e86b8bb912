// Selecting, sorting and searching sorted ranges. Everything here but `partition` is stable.
#pragma once
#include <bgc/thrust/reductions.h>

namespace thrust {
namespace __parallel {
template <class S, class It, class Keep, class Out> Out copy_where(S s, It in, Index count, Keep keep, Out result) {
    auto out = __raw(result);
    return result + compact(s, count, keep, [=] __host__ __device__(Index i, bool kept, Index rank) {
        if (kept) out[rank] = in[i];
    });
}
template <class S, class It, class Stencil, class Out, class Test> Out copy_if(S s, It first, It last, Stencil stencil, Out out, Test test) {
    auto marks = __raw(stencil);
    return copy_where(s, __raw(first), last - first, [=] __host__ __device__(Index i) mutable { return test(marks[i]); }, out);
}
template <class S, class It, class Out, class Test> Out copy_if(S s, It first, It last, Out out, Test test) {
    return copy_if(s, first, last, first, out, test);
}
template <class S, class It, class Out, class Test> Out remove_copy_if(S s, It first, It last, Out out, Test test) {
    return copy_if(s, first, last, out, Not<Test>{test});
}
template <class S, class It, class Out, class T> Out remove_copy(S s, It first, It last, Out out, T value) {
    return remove_copy_if(s, first, last, out, EqualTo<T>{value});
}
template <class S, class It, class A, class B, class Test> pair<A, B> partition_copy(S s, It first, It last, A passed, B failed, Test test) {
    return {copy_if(s, first, last, passed, test), remove_copy_if(s, first, last, failed, test)};
}
template <class S, class It, class Stencil, class Test> It remove_if(S s, It first, It last, Stencil stencil, Test test) {
    Snapshot<S, It> old(s, first, last);
    return copy_if(s, old.items, old.items + (last - first), stencil, first, Not<Test>{test});
}
template <class S, class It, class Test> It remove_if(S s, It first, It last, Test test) { return remove_if(s, first, last, first, test); }
template <class S, class It, class T> It remove(S s, It first, It last, T value) { return remove_if(s, first, last, EqualTo<T>{value}); }
template <class S, class It, class Test> It stable_partition(S s, It first, It last, Test test) {
    Snapshot<S, It> old(s, first, last);
    It middle = copy_if(s, old.items, old.items + (last - first), first, test);
    return remove_copy_if(s, old.items, old.items + (last - first), middle, test), middle;
}
// The items that fail are left in the order that Thrust leaves them in, which on the device is backwards.
template <class S, class It, class Test> It partition(S s, It first, It last, Test test) {
    if constexpr (S::on_device) {
        Index count = last - first;
        Snapshot<S, It> old(s, first, last);
        auto in = old.items;
        auto out = __raw(first);
        auto passes = [=] __host__ __device__(Index i) mutable { return test(in[i]); };
        return first + compact(s, count, passes, [=] __host__ __device__(Index i, bool passed, Index rank) {
            out[passed ? rank : count - 1 - (i - rank)] = in[i];
        });
    } else {
        for (It next = first; next != last; ++next)
            if (test(*next)) swap_ranges(s, next, next + 1, first), ++first;
        return first;
    }
}

// Of each run of equal keys, copies the value that goes with the first.
template <class S, class Keys, class It, class Out, class Same> Out copy_firsts(S s, Keys keys, It in, Index count, Out out, Same same) {
    return copy_where(s, in, count, [=] __host__ __device__(Index i) mutable { return !i || !same(keys[i - 1], keys[i]); }, out);
}
template <class S, class It, class Out, class Same = equal_to<>> Out unique_copy(S s, It first, It last, Out out, Same same = Same()) {
    return copy_firsts(s, __raw(first), __raw(first), last - first, out, same);
}
template <class S, class It, class Same = equal_to<>> It unique(S s, It first, It last, Same same = Same()) {
    Snapshot<S, It> old(s, first, last);
    return unique_copy(s, old.items, old.items + (last - first), first, same);
}
template <class S, class Keys, class Values, class Same = equal_to<>>
pair<Keys, Values> unique_by_key(S s, Keys first, Keys last, Values values, Same same = Same()) {
    Snapshot<S, Values> old(s, values, values + (last - first));
    Values values_end = copy_firsts(s, __raw(first), old.items, last - first, values, same);
    return {unique(s, first, last, same), values_end};
}

template <class S, class Keys, class Values, class KeysOut, class Out, class Same = equal_to<>>
pair<KeysOut, Out> unique_by_key_copy(S s, Keys first, Keys last, Values values, KeysOut keys_out, Out out, Same same = Same()) {
    return {unique_copy(s, first, last, keys_out, same), copy_firsts(s, __raw(first), __raw(values), last - first, out, same)};
}
template <class S, class It, class Same = equal_to<>> Index unique_count(S s, It first, It last, Same same = Same()) {
    return unique_copy(s, first, last, discard_iterator<>(), same).position;
}

// Thrust sorts floats by their bits, which gives a NaN a place. Only on the host is -0 below 0.
template <class S, bool descending> struct ByBits {
    static int rank(float x) { return signed_rank<int>(__bgc_f32_bits(x), INT_MAX); }
    static long rank(double x) { return signed_rank<long>(__bgc_f64_bits(x), LONG_MAX); }
    template <class I> static I signed_rank(I bits, I magnitude) { return bits < 0 ? (bits ^ magnitude) + S::on_device : bits; }
    template <class T> bool operator()(T a, T b) const { return descending ? rank(b) < rank(a) : rank(a) < rank(b); }
};
template <class S, class Key, class Less> auto sort_order(Less given) {
    constexpr bool up = std::is_same_v<Less, less<>> || std::is_same_v<Less, less<Key>>;
    constexpr bool down = std::is_same_v<Less, greater<>> || std::is_same_v<Less, greater<Key>>;
    if constexpr (std::is_floating_point_v<Key> && (up || down)) return ByBits<S, down>();
    else return given;
}

template <class S, class It, class Less = less<>> void stable_sort(S s, It first, It last, Less less = Less()) {
    Snapshot<S, It> keys(s, first, last);
    Buffer<S, std::__value_of<It>> scratch(last - first);
    auto order = sort_order<S, std::__value_of<It>>(less);
    assign(s, sorted(s, keys.items, scratch.items, last - first, order), last - first, __raw(first));
}
template <class S, class It, class Less = less<>> void sort(S s, It first, It last, Less less = Less()) { stable_sort(s, first, last, less); }

template <class Key, class Value> struct Entry {
    Key key;
    Value value;
};
template <class S, class Keys, class Values, class Less = less<>>
void stable_sort_by_key(S s, Keys first, Keys last, Values with, Less less = Less()) {
    typedef Entry<std::__value_of<Keys>, std::__value_of<Values>> T;
    Index count = last - first;
    auto keys = __raw(first);
    auto values = __raw(with);
    Buffer<S, T> entries(count), scratch(count);
    tabulate(s, entries.items, entries.items + count, [=] __host__ __device__(Index i) { return T{keys[i], values[i]}; });
    auto order = sort_order<S, std::__value_of<Keys>>(less);
    auto by_key = [=] __host__ __device__(const T &a, const T &b) mutable { return order(a.key, b.key); };
    T *result = sorted(s, entries.items, scratch.items, count, by_key);
    each(s, count, [=] __host__ __device__(Index i) { keys[i] = result[i].key, values[i] = result[i].value; });
}
template <class S, class Keys, class Values, class Less = less<>> void sort_by_key(S s, Keys first, Keys last, Values values, Less less = Less()) {
    stable_sort_by_key(s, first, last, values, less);
}

template <class S, class A, class B, class Out, class Less = less<>>
Out merge(S s, A first, A last, B second, B second_last, Out result, Less less = Less()) {
    Index a_count = last - first, b_count = second_last - second;
    auto a = __raw(first);
    auto b = __raw(second);
    auto out = __raw(result);
    each(s, runs_in(a_count + b_count), [=] __host__ __device__(Index run) mutable {
        merge_run(a, a_count, b, b_count, run * run_length, run_length, out, less);
    });
    return result + (a_count + b_count);
}

template <class S, class A, class B, class X, class Y, class KeysOut, class Out, class Less = less<>>
pair<KeysOut, Out> merge_by_key(S s, A first, A last, B second, B second_last, X x, Y y, KeysOut keys_out, Out out, Less less = Less()) {
    Index a_count = last - first, b_count = second_last - second;
    copy_n(s, second, b_count, copy_n(s, first, a_count, keys_out));
    copy_n(s, y, b_count, copy_n(s, x, a_count, out));
    stable_sort_by_key(s, keys_out, keys_out + (a_count + b_count), out, less);
    return {keys_out + (a_count + b_count), out + (a_count + b_count)};
}

// How many of the sorted items go before `value`; with `upper`, its equals do too.
template <class It, class T, class Less> Index rank(It in, Index count, const T &value, Less &less, bool upper) {
    Index low = 0;
    for (Index high = count; low < high;) {
        Index middle = (low + high) / 2;
        if (upper ? !less(value, in[middle]) : less(in[middle], value)) low = middle + 1;
        else high = middle;
    }
    return low;
}

// Copies the items of the first range that have a partner in the second, or those that have none.
template <class S, class A, class B, class Out, class Less>
Out copy_by_partner(S s, A first, A last, B second, B second_last, Out out, Less less, bool partnered) {
    Index a_count = last - first, b_count = second_last - second;
    auto a = __raw(first);
    auto b = __raw(second);
    return copy_where(s, a, a_count, [=] __host__ __device__(Index i) mutable {
        std::__value_of<A> item = a[i];
        Index equals = rank(b, b_count, item, less, true) - rank(b, b_count, item, less, false);
        return (i - rank(a, a_count, item, less, false) < equals) == partnered;
    }, out);
}
#define __BGC_SET_OPERATION(name) \
    template <class S, class A, class B, class Out, class Less = less<>> Out name(S s, A a, A a_last, B b, B b_last, Out out, Less less = Less())
__BGC_SET_OPERATION(set_intersection) { return copy_by_partner(s, a, a_last, b, b_last, out, less, true); }
__BGC_SET_OPERATION(set_difference) { return copy_by_partner(s, a, a_last, b, b_last, out, less, false); }
__BGC_SET_OPERATION(set_union) {
    Buffer<S, std::__value_of<B>> extra(b_last - b);
    return merge(s, a, a_last, extra.items, set_difference(s, b, b_last, a, a_last, extra.items, less), out, less);
}
__BGC_SET_OPERATION(set_symmetric_difference) {
    Buffer<S, std::__value_of<A>> own(a_last - a);
    Buffer<S, std::__value_of<B>> extra(b_last - b);
    return merge(s, own.items, set_difference(s, a, a_last, b, b_last, own.items, less), extra.items,
                 set_difference(s, b, b_last, a, a_last, extra.items, less), out, less);
}
#undef __BGC_SET_OPERATION

template <class S, class It, class Wanted, class Out, class Less>
Out bounds(S s, It first, It last, Wanted wanted, Wanted wanted_last, Out out, Less less, bool upper) {
    auto in = __raw(first);
    Index count = last - first;
    return transform(s, wanted, wanted_last, out, [=] __host__ __device__(std::__value_of<Wanted> value) mutable {
        return rank(in, count, value, less, upper);
    });
}
template <class S, class It, class T, class Less> It bound(S s, It first, It last, T value, Less less, bool upper) {
    Buffer<S, int> index(1);
    constant_iterator<T> wanted(value);
    return bounds(s, first, last, wanted, wanted + 1, index.items, less, upper), first + index.read(0);
}
#define __BGC_BOUND(name, upper)                                                                                \
    template <class S, class It, class T, class Less = less<>> It name(S s, It first, It last, T value, Less less = Less()) { \
        return bound(s, first, last, value, less, upper);                                                       \
    }                                                                                                           \
    template <class S, class It, class Wanted, class Out, class Less = less<>>                                  \
    Out name(S s, It first, It last, Wanted wanted, Wanted wanted_last, Out out, Less less = Less()) {          \
        return bounds(s, first, last, wanted, wanted_last, out, less, upper);                                   \
    }
__BGC_BOUND(lower_bound, false)
__BGC_BOUND(upper_bound, true)
#undef __BGC_BOUND
template <class S, class It, class T, class Less = less<>> pair<It, It> equal_range(S s, It first, It last, T value, Less less = Less()) {
    return {lower_bound(s, first, last, value, less), upper_bound(s, first, last, value, less)};
}
template <class S, class It, class Wanted, class Out, class Less = less<>>
Out binary_search(S s, It first, It last, Wanted wanted, Wanted wanted_last, Out out, Less less = Less()) {
    auto in = __raw(first);
    Index count = last - first;
    return transform(s, wanted, wanted_last, out, [=] __host__ __device__(std::__value_of<Wanted> value) mutable {
        return rank(in, count, value, less, false) != rank(in, count, value, less, true);
    });
}
template <class S, class It, class T, class Less = less<>> bool binary_search(S s, It first, It last, T value, Less less = Less()) {
    return lower_bound(s, first, last, value, less) != upper_bound(s, first, last, value, less);
}
}

__BGC_ALGORITHM(copy_if) __BGC_ALGORITHM(remove_copy_if) __BGC_ALGORITHM(remove_if) __BGC_ALGORITHM(remove)
__BGC_ALGORITHM(partition) __BGC_ALGORITHM(stable_partition) __BGC_ALGORITHM(unique) __BGC_ALGORITHM(unique_copy)
__BGC_ALGORITHM(unique_by_key) __BGC_ALGORITHM(sort) __BGC_ALGORITHM(stable_sort) __BGC_ALGORITHM(sort_by_key)
__BGC_ALGORITHM(stable_sort_by_key) __BGC_ALGORITHM(merge) __BGC_ALGORITHM(lower_bound) __BGC_ALGORITHM(upper_bound)
__BGC_ALGORITHM(binary_search) __BGC_ALGORITHM(equal_range) __BGC_ALGORITHM(remove_copy) __BGC_ALGORITHM(partition_copy)
__BGC_ALGORITHM(unique_by_key_copy) __BGC_ALGORITHM(unique_count) __BGC_ALGORITHM(merge_by_key) __BGC_ALGORITHM(set_union)
__BGC_ALGORITHM(set_intersection) __BGC_ALGORITHM(set_difference) __BGC_ALGORITHM(set_symmetric_difference)
}
