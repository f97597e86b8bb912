// Reductions, searches and scans.
#pragma once
#include <bgc/thrust/transformations.h>

namespace thrust {
namespace __parallel {
template <class S, class It, class T = std::__value_of<It>, class Op = plus<T>>
T reduce(S s, It first, It last, T start = T(), Op op = Op()) {
    return fold(s, __raw(first), last - first, start, op);
}
template <class S, class It, class F, class T, class Op> T transform_reduce(S s, It first, It last, F f, T start, Op op) {
    auto in = __raw(first);
    return fold(s, computed([=] __host__ __device__(Index i) mutable { return f(in[i]); }), last - first, start, op);
}
template <class S, class A, class B, class T, class Add = plus<T>, class Multiply = multiplies<T>>
T inner_product(S s, A first, A last, B second, T start, Add add = Add(), Multiply multiply = Multiply()) {
    auto a = __raw(first);
    auto b = __raw(second);
    return fold(s, computed([=] __host__ __device__(Index i) mutable { return multiply(a[i], b[i]); }), last - first, start, add);
}

template <class T> struct EqualTo {
    T value;
    template <class U> bool operator()(const U &item) const { return item == value; }
};
template <class Test> struct Not {
    Test test;
    template <class U> bool operator()(const U &item) { return !test(item); }
};

template <class S, class It, class Test> Index count_if(S s, It first, It last, Test test) {
    auto in = __raw(first);
    return fold(s, computed([=] __host__ __device__(Index i) mutable { return test(in[i]) ? 1 : 0; }), last - first, 0, plus<int>());
}
template <class S, class It, class T> Index count(S s, It first, It last, T value) { return count_if(s, first, last, EqualTo<T>{value}); }
template <class S, class It, class Test> bool any_of(S s, It first, It last, Test test) { return count_if(s, first, last, test) > 0; }
template <class S, class It, class Test> bool none_of(S s, It first, It last, Test test) { return count_if(s, first, last, test) == 0; }
template <class S, class It, class Test> bool all_of(S s, It first, It last, Test test) { return count_if(s, first, last, test) == last - first; }

// The least index that passes a test, or `count`.
template <class S, class Test> Index first_index(S s, Index count, Test test) {
    auto candidates = computed([=] __host__ __device__(Index i) mutable { return (int)(test(i) ? i : count); });
    return fold(s, candidates, count, (int)count, minimum<int>());
}
template <class S, class It, class Test> It find_if(S s, It first, It last, Test test) {
    auto in = __raw(first);
    return first + first_index(s, last - first, [=] __host__ __device__(Index i) mutable { return test(in[i]); });
}
template <class S, class It, class Test> It find_if_not(S s, It first, It last, Test test) { return find_if(s, first, last, Not<Test>{test}); }
template <class S, class It, class Test> bool is_partitioned(S s, It first, It last, Test test) {
    return none_of(s, find_if_not(s, first, last, test), last, test);
}
template <class S, class It, class T> It find(S s, It first, It last, T value) { return find_if(s, first, last, EqualTo<T>{value}); }
template <class S, class A, class B, class Same = equal_to<>> pair<A, B> mismatch(S s, A first, A last, B second, Same same = Same()) {
    auto a = __raw(first);
    auto b = __raw(second);
    Index index = first_index(s, last - first, [=] __host__ __device__(Index i) mutable { return !same(a[i], b[i]); });
    return {first + index, second + index};
}
template <class S, class A, class B, class Same = equal_to<>> bool equal(S s, A first, A last, B second, Same same = Same()) {
    return mismatch(s, first, last, second, same).first == last;
}
template <class S, class It, class Less = less<>> It is_sorted_until(S s, It first, It last, Less less = Less()) {
    auto in = __raw(first);
    return first + first_index(s, last - first, [=] __host__ __device__(Index i) mutable { return i && less(in[i], in[i - 1]); });
}
template <class S, class It, class Less = less<>> bool is_sorted(S s, It first, It last, Less less = Less()) {
    return is_sorted_until(s, first, last, less) == last;
}

template <class S, class It, class Less = less<>> It min_element(S s, It first, It last, Less less = Less()) {
    auto in = __raw(first);
    auto better = [=] __host__ __device__(int i, int j) mutable { return less(in[i], in[j]) || (i < j && !less(in[j], in[i])) ? i : j; };
    return first + fold(s, counting_iterator<int>(0), last - first, 0, better);
}
template <class S, class It, class Less = less<>> It max_element(S s, It first, It last, Less less = Less()) {
    typedef std::__value_of<It> T;
    return min_element(s, first, last, [=] __host__ __device__(const T &a, const T &b) mutable { return less(b, a); });
}
template <class S, class It, class Less = less<>> pair<It, It> minmax_element(S s, It first, It last, Less less = Less()) {
    return {min_element(s, first, last, less), max_element(s, first, last, less)};
}

template <class S, class It, class Out, class Op = plus<>> Out inclusive_scan(S s, It first, It last, Out out, Op op = Op()) {
    return scan(s, __raw(first), last - first, __raw(out), op, false, std::__value_of<It>()), out + (last - first);
}
template <class S, class It, class Out, class T = std::__value_of<It>, class Op = plus<>>
Out exclusive_scan(S s, It first, It last, Out out, T start = T(), Op op = Op()) {
    return scan(s, __raw(first), last - first, __raw(out), op, true, start), out + (last - first);
}
template <class S, class It, class Out, class F, class Op> Out transform_inclusive_scan(S s, It first, It last, Out out, F f, Op op) {
    return inclusive_scan(s, make_transform_iterator(first, f), make_transform_iterator(last, f), out, op);
}
template <class S, class It, class Out, class F, class T, class Op>
Out transform_exclusive_scan(S s, It first, It last, Out out, F f, T start, Op op) {
    return exclusive_scan(s, make_transform_iterator(first, f), make_transform_iterator(last, f), out, start, op);
}

template <class T> struct Segmented {
    T sum;
    int starts;  // Whether a run of equal keys starts among the items summed.
};

// The inclusive scan of each run of equal keys.
template <class S, class T> struct RunningSums : Buffer<S, Segmented<T>> {
    template <class Keys, class Values, class Same, class Op>
    RunningSums(S s, Keys keys, Values values, Index count, Same same, Op op) : Buffer<S, Segmented<T>>(count) {
        auto in = computed([=] __host__ __device__(Index i) mutable { return Segmented<T>{(T)values[i], !i || !same(keys[i - 1], keys[i])}; });
        auto join = [=] __host__ __device__(Segmented<T> a, Segmented<T> b) mutable {
            return Segmented<T>{b.starts ? b.sum : (T)op(a.sum, b.sum), a.starts | b.starts};
        };
        scan(s, in, count, this->items, join, false, Segmented<T>());
    }
};

template <class S, class Keys, class Values, class Out, class Same = equal_to<>, class Op = plus<>>
Out inclusive_scan_by_key(S s, Keys first, Keys last, Values values, Out out, Same same = Same(), Op op = Op()) {
    RunningSums<S, std::__value_of<Values>> running(s, __raw(first), __raw(values), last - first, same, op);
    auto sums = running.items;
    return tabulate(s, out, out + (last - first), [=] __host__ __device__(Index i) { return sums[i].sum; }), out + (last - first);
}
template <class S, class Keys, class Values, class Out, class T = std::__value_of<Values>, class Same = equal_to<>, class Op = plus<>>
Out exclusive_scan_by_key(S s, Keys first, Keys last, Values values, Out out, T start = T(), Same same = Same(), Op op = Op()) {
    Snapshot<S, Keys> old(s, first, last);
    auto keys = old.items;
    RunningSums<S, T> running(s, keys, __raw(values), last - first, same, op);
    auto sums = running.items;
    tabulate(s, out, out + (last - first), [=] __host__ __device__(Index i) mutable {
        return i && same(keys[i - 1], keys[i]) ? (T)op(start, sums[i - 1].sum) : start;
    });
    return out + (last - first);
}
// By default it adds in the output's type, if that is a number.
template <class T> using PlusIn = plus<std::conditional_t<std::is_arithmetic_v<T>, T, void>>;
template <class S, class Keys, class Values, class KeysOut, class Out, class Same = equal_to<>, class Op = PlusIn<std::__value_of<Out>>>
pair<KeysOut, Out> reduce_by_key(S s, Keys first, Keys last, Values values, KeysOut keys_result, Out result, Same same = Same(), Op op = Op()) {
    Index count = last - first;
    Snapshot<S, Keys> old(s, first, last);
    auto keys = old.items;
    RunningSums<S, std::__value_of<Values>> running(s, keys, __raw(values), count, same, op);
    auto sums = running.items;
    auto keys_out = __raw(keys_result);
    auto out = __raw(result);
    auto ends_run = [=] __host__ __device__(Index i) mutable { return i + 1 == count || !same(keys[i], keys[i + 1]); };
    Index runs = compact(s, count, ends_run, [=] __host__ __device__(Index i, bool is_last, Index run) mutable {
        if (!i || ends_run(i - 1)) keys_out[run] = keys[i];
        if (is_last) out[run] = sums[i].sum;
    });
    return {keys_result + runs, result + runs};
}
}

__BGC_ALGORITHM(reduce) __BGC_ALGORITHM(transform_reduce) __BGC_ALGORITHM(inner_product) __BGC_ALGORITHM(count)
__BGC_ALGORITHM(count_if) __BGC_ALGORITHM(any_of) __BGC_ALGORITHM(none_of) __BGC_ALGORITHM(all_of) __BGC_ALGORITHM(find)
__BGC_ALGORITHM(find_if) __BGC_ALGORITHM(mismatch) __BGC_ALGORITHM(equal) __BGC_ALGORITHM(is_sorted)
__BGC_ALGORITHM(min_element) __BGC_ALGORITHM(max_element) __BGC_ALGORITHM(minmax_element)
__BGC_ALGORITHM(inclusive_scan) __BGC_ALGORITHM(exclusive_scan) __BGC_ALGORITHM(transform_inclusive_scan)
__BGC_ALGORITHM(transform_exclusive_scan) __BGC_ALGORITHM(inclusive_scan_by_key) __BGC_ALGORITHM(exclusive_scan_by_key)
__BGC_ALGORITHM(reduce_by_key) __BGC_ALGORITHM(find_if_not) __BGC_ALGORITHM(is_partitioned) __BGC_ALGORITHM(is_sorted_until)
}
