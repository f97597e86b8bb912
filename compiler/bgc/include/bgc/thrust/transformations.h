// The algorithms that treat each item by itself.
#pragma once
#include <bgc/thrust/primitives.h>
#include <thrust/functional.h>

namespace thrust {
namespace __parallel {
template <class S, class It, class F> It for_each(S s, It first, It last, F f) {
    auto items = __raw(first);
    return each(s, last - first, [=] __host__ __device__(Index i) mutable { f(items[i]); }), last;
}
template <class S, class It, class F> It for_each_n(S s, It first, Index count, F f) { return for_each(s, first, first + count, f); }

template <class S, class It, class F> void tabulate(S s, It first, It last, F f) {
    auto out = __raw(first);
    each(s, last - first, [=] __host__ __device__(Index i) mutable { out[i] = f(i); });
}
template <class S, class It, class F> void generate(S s, It first, It last, F f) {
    tabulate(s, first, last, [=] __host__ __device__(Index) mutable { return f(); });
}
template <class S, class It, class F> It generate_n(S s, It first, Index count, F f) { return generate(s, first, first + count, f), first + count; }
template <class S, class It, class T> void fill(S s, It first, It last, T value) {
    tabulate(s, first, last, [=] __host__ __device__(Index) { return value; });
}
template <class S, class It, class T> It fill_n(S s, It first, Index count, T value) { return fill(s, first, first + count, value), first + count; }
template <class S, class It, class T> void uninitialized_fill(S s, It first, It last, T value) { fill(s, first, last, value); }
template <class S, class It, class T = std::__value_of<It>> void sequence(S s, It first, It last, T start = 0, T step = 1) {
    tabulate(s, first, last, [=] __host__ __device__(Index i) { return start + step * (T)i; });
}

template <class S, class It, class Out, class F> Out transform(S s, It first, It last, Out out, F f) {
    auto in = __raw(first);
    tabulate(s, out, out + (last - first), [=] __host__ __device__(Index i) mutable { return f(in[i]); });
    return out + (last - first);
}
template <class S, class A, class B, class Out, class F> Out transform(S s, A first, A last, B second, Out out, F f) {
    auto a = __raw(first);
    auto b = __raw(second);
    tabulate(s, out, out + (last - first), [=] __host__ __device__(Index i) mutable { return f(a[i], b[i]); });
    return out + (last - first);
}
template <class S, class It, class Stencil, class Out, class F, class Test>
Out transform_if(S s, It first, It last, Stencil stencil, Out result, F f, Test test) {
    auto in = __raw(first);
    auto marks = __raw(stencil);
    auto out = __raw(result);
    each(s, last - first, [=] __host__ __device__(Index i) mutable {
        if (test(marks[i])) out[i] = f(in[i]);
    });
    return result + (last - first);
}
template <class S, class It, class Out, class F, class Test> Out transform_if(S s, It first, It last, Out out, F f, Test test) {
    return transform_if(s, first, last, first, out, f, test);
}
template <class S, class It, class Stencil, class Test, class T> void replace_if(S s, It first, It last, Stencil stencil, Test test, T value) {
    transform_if(s, first, last, stencil, first, [=] __host__ __device__(const std::__value_of<It> &) { return value; }, test);
}
template <class S, class It, class Test, class T> void replace_if(S s, It first, It last, Test test, T value) {
    replace_if(s, first, last, first, test, value);
}
template <class S, class It, class Out, class Test, class T> Out replace_copy_if(S s, It first, It last, Out out, Test test, T value) {
    return transform(s, first, last, out, [=] __host__ __device__(const std::__value_of<It> &item) mutable { return test(item) ? value : item; });
}
template <class S, class It, class Out, class T> Out replace_copy(S s, It first, It last, Out out, T old, T value) {
    return replace_copy_if(s, first, last, out, [=] __host__ __device__(const std::__value_of<It> &item) { return item == old; }, value);
}
template <class S, class It, class T> void replace(S s, It first, It last, T old, T value) {
    replace_if(s, first, last, [=] __host__ __device__(const std::__value_of<It> &item) { return item == old; }, value);
}

template <class S, class Map, class It, class Out> Out gather(S s, Map first, Map last, It in, Out out) {
    return assign(s, __raw(make_permutation_iterator(in, first)), last - first, __raw(out)), out + (last - first);
}
template <class S, class It, class Map, class Out> void scatter(S s, It first, It last, Map map, Out out) {
    assign(s, __raw(first), last - first, __raw(make_permutation_iterator(out, map)));
}
template <class S, class Map, class Stencil, class It, class Out, class Test = identity<>>
Out gather_if(S s, Map first, Map last, Stencil stencil, It in, Out out, Test test = Test()) {
    auto picked = make_permutation_iterator(in, first);
    return transform_if(s, picked, picked + (last - first), stencil, out, identity<>(), test);
}
template <class S, class It, class Map, class Stencil, class Out, class Test = identity<>>
void scatter_if(S s, It first, It last, Map map, Stencil stencil, Out out, Test test = Test()) {
    transform_if(s, first, last, stencil, make_permutation_iterator(out, map), identity<>(), test);
}
template <class S, class A, class B> B swap_ranges(S s, A first, A last, B second) {
    auto a = __raw(first);
    auto b = __raw(second);
    each(s, last - first, [=] __host__ __device__(Index i) {
        std::__value_of<A> held = a[i];
        a[i] = b[i];
        b[i] = held;
    });
    return second + (last - first);
}
template <class S, class It> void reverse(S s, It first, It last) {
    swap_ranges(s, first, first + (last - first) / 2, make_reverse_iterator(last));
}

template <class T> __host__ void transfer(T *to, const T *from, Index count, cudaMemcpyKind kind) {
    if (count > 0) __check(cudaMemcpy(to, from, count * sizeof(T), kind));
}

// Between the two memories a copy goes through plain arrays, unless the iterators already are such.
template <class It, class Out> __host__ Out download(It first, Index count, Out out) {
    typedef std::__value_of<It> T;
    if constexpr (!std::is_pointer_v<It>) {
        Buffer<__system<true>, T> plain(count);
        return assign(device, first, count, plain.items), download(plain.items, count, out);
    } else if constexpr (!std::is_same_v<Out, T *>) {
        Buffer<__system<false>, T> plain(count);
        return std::copy(plain.items, download(first, count, plain.items), out);
    } else {
        return transfer(out, first, count, cudaMemcpyDefault), out + count;
    }
}
template <class It, class Out> __host__ void upload(It first, It last, Index count, Out out) {
    typedef std::__value_of<Out> T;
    if constexpr (!std::is_pointer_v<Out>) {
        Buffer<__system<true>, T> plain(count);
        upload(first, last, count, plain.items), assign(device, plain.items, count, out);
    } else if constexpr (!std::is_same_v<It, T *> && !std::is_same_v<It, const T *>) {
        Buffer<__system<false>, T> plain(count);
        upload(plain.items, std::copy(first, last, plain.items), count, out);
    } else {
        transfer(out, first, count, cudaMemcpyDefault);
    }
}

template <class S, class It, class Out> Out copy(S s, It first, It last, Out out) {
    constexpr bool from_device = __unwrap<It>::on_device, to_device = __unwrap<Out>::on_device;
    if constexpr (!S::on_device) return std::copy(first, last, out);
    else if constexpr (from_device && __unwrap<Out>::on_host) return download(__raw(first), last - first, out);
    else {
        Index count = std::distance(first, last);
        if constexpr (to_device && __unwrap<It>::on_host) upload(first, last, count, __raw(out));
        else assign(s, __raw(first), count, __raw(out));
        return out + count;
    }
}
template <class S, class It, class Out> Out copy_n(S s, It first, Index count, Out out) { return copy(s, first, std::next(first, count), out); }
template <class S, class It, class Out> Out reverse_copy(S s, It first, It last, Out out) {
    return copy(s, make_reverse_iterator(last), make_reverse_iterator(first), out);
}

// A copy of a range, for an algorithm that writes over its own input.
template <class S, class It> struct Snapshot : Buffer<S, std::__value_of<It>> {
    Snapshot(S s, It first, It last) : Buffer<S, std::__value_of<It>>(last - first) {
        assign(s, __raw(first), last - first, this->items);
    }
};

template <class S, class It, class Out, class Op = minus<>> Out adjacent_difference(S s, It first, It last, Out out, Op op = Op()) {
    Snapshot<S, It> old(s, first, last);
    std::__value_of<It> *in = old.items;
    tabulate(s, out, out + (last - first), [=] __host__ __device__(Index i) mutable { return i ? op(in[i], in[i - 1]) : in[i]; });
    return out + (last - first);
}
}

__BGC_ALGORITHM(for_each) __BGC_ALGORITHM(for_each_n) __BGC_ALGORITHM(tabulate) __BGC_ALGORITHM(generate)
__BGC_ALGORITHM(fill) __BGC_ALGORITHM(fill_n) __BGC_ALGORITHM(sequence) __BGC_ALGORITHM(transform)
__BGC_ALGORITHM(transform_if) __BGC_ALGORITHM(replace) __BGC_ALGORITHM(replace_if) __BGC_ALGORITHM(gather)
__BGC_ALGORITHM(scatter) __BGC_ALGORITHM(swap_ranges) __BGC_ALGORITHM(reverse) __BGC_ALGORITHM(reverse_copy)
__BGC_ALGORITHM(copy) __BGC_ALGORITHM(copy_n) __BGC_ALGORITHM(adjacent_difference) __BGC_ALGORITHM(generate_n)
__BGC_ALGORITHM(replace_copy) __BGC_ALGORITHM(replace_copy_if) __BGC_ALGORITHM(gather_if) __BGC_ALGORITHM(scatter_if)
__BGC_ALGORITHM(uninitialized_fill)
}
