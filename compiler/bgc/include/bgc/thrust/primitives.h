// The few parallel patterns that Thrust's algorithms are made of. Each is written once, over `each`,
// which is a kernel for the device and a loop for the host. Iterators here are already raw.
#pragma once
#include <bgc/thrust/iterators.h>

namespace thrust {
template <bool OnDevice> struct __system {
    static constexpr bool on_device = OnDevice;
    // Every algorithm has finished when it returns, so the stream changes nothing.
    __system on(cudaStream_t) const { return *this; }
};
constexpr __system<false> host = {}, seq = {};
constexpr __system<true> device = {};
namespace cuda {
constexpr __system<true> par = {}, par_nosync = {};
}

namespace __parallel {
typedef ptrdiff_t Index;
constexpr Index run_length = 32;  // How many items one thread takes where it takes several.

constexpr Index runs_in(Index count) { return (count + run_length - 1) / run_length; }

template <class F> __global__ void thrust_algorithm(unsigned count, F f) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) f(index);
}

template <class S, class F> void each(S, Index count, F f) {
    if constexpr (S::on_device) {
        if (count <= 0) return;
        if (count > INT_MAX) __check(cudaErrorInvalidValue);
        thrust_algorithm<<<(count + 255) / 256, 256>>>((unsigned)count, f);
        __check(cudaDeviceSynchronize());
    } else {
        for (Index i = 0; i < count; i++) f(i);
    }
}

template <class S, class T> struct Buffer {
    T *items = nullptr;

    explicit Buffer(Index count = 0) {
        if (count == 0) return;
        if constexpr (__bgc_on_device) items = (T *)malloc(count * sizeof(T));
        else if constexpr (!S::on_device) items = (T *)std::__allocate(count, sizeof(T));
        else if ((size_t)count > ~0UL / sizeof(T) || cudaMalloc((void **)&items, count * sizeof(T))) throw std::bad_alloc();
    }
    Buffer(const Buffer &) = delete;
    ~Buffer() {
        if constexpr (!S::on_device) free(items);
        else if (items) cudaFree(items);
    }
    T read(Index index) const {
        if constexpr (S::on_device) return device_reference<T>{items + index};
        else return items[index];
    }
};

template <class S, class In, class Out> void assign(S s, In in, Index count, Out out) {
    each(s, count, [=] __host__ __device__(Index i) { out[i] = in[i]; });
}

// Makes a function of an index look like an array.
template <class F> struct Computed {
    mutable F f;
    auto operator[](Index index) const { return f(index); }
};
template <class F> Computed<F> computed(F f) { return {f}; }

// `op` must not care about order. As in Thrust, the device sums in the type that `op` gives, and the host in `T`.
template <class S, class In, class T, class Op> T fold(S s, In in, Index count, T start, Op op) {
    if constexpr (S::on_device) {
        if (count <= 0) return start;
        typedef std::decay_t<decltype(op(start, in[0]))> Sum;
        Index threads = runs_in(count);
        Buffer<S, Sum> partial(threads);
        Sum *out = partial.items;
        each(s, threads, [=] __host__ __device__(Index thread) mutable {
            Sum sum = in[thread];
            for (Index i = thread + threads; i < count; i += threads) sum = op(sum, (Sum)in[i]);
            out[thread] = threads == 1 ? (Sum)op(start, sum) : sum;
        });
        return threads == 1 ? (T)partial.read(0) : fold(s, out, threads, start, op);
    } else {
        for (Index i = 0; i < count; i++) start = op(start, in[i]);
        return start;
    }
}

// An exclusive scan begins with `start`; an inclusive one ignores it. `out` may be `in`.
template <class S, class In, class Out, class T, class Op> void scan(S s, In in, Index count, Out out, Op op, bool exclusive, T start) {
    Index length = S::on_device ? run_length : count, runs = S::on_device ? runs_in(count) : count > 0;
    Buffer<S, T> buffer(runs > 1 ? runs - 1 : 0);
    T *totals = buffer.items;
    if (runs > 1) {
        each(s, runs - 1, [=] __host__ __device__(Index run) mutable {
            T sum = in[run * length];
            for (Index i = 1; i < length; i++) sum = op(sum, (T)in[run * length + i]);
            totals[run] = sum;
        });
        scan(s, totals, runs - 1, totals, op, false, start);
    }
    each(s, runs, [=] __host__ __device__(Index run) mutable {
        T sum = start;
        if (run) sum = exclusive ? (T)op(start, totals[run - 1]) : totals[run - 1];
        for (Index i = run * length; i < count && i < (run + 1) * length; i++) {
            T value = in[i], next = i || exclusive ? (T)op(sum, value) : value;
            out[i] = exclusive ? sum : next;
            sum = next;
        }
    });
}

// Calls `write(i, kept, rank)` for each index, with how many before it were kept. Returns how many were.
template <class S, class Keep, class Write> Index compact(S s, Index count, Keep keep, Write write) {
    if (count <= 0) return 0;
    Buffer<S, unsigned> buffer(count);
    unsigned *through = buffer.items;
    each(s, count, [=] __host__ __device__(Index i) mutable { through[i] = keep(i) ? 1 : 0; });
    scan(s, through, count, through, std::plus<unsigned>(), false, 0u);
    each(s, count, [=] __host__ __device__(Index i) mutable {
        unsigned rank = i ? through[i - 1] : 0;
        write(i, through[i] != rank, rank);
    });
    return buffer.read(count - 1);
}

// Writes `length` items of the stable merge of `a` and `b`, from item `skip` on.
template <class A, class B, class Out, class Less>
void merge_run(A a, Index a_count, B b, Index b_count, Index skip, Index length, Out out, Less &less) {
    Index i = skip > b_count ? skip - b_count : 0;
    for (Index high = skip < a_count ? skip : a_count; i < high;) {
        Index middle = (i + high) / 2;
        if (less(b[skip - middle - 1], a[middle])) high = middle;
        else i = middle + 1;
    }
    for (Index k = skip; k < skip + length && k < a_count + b_count; k++) {
        if (i == a_count || (k - i < b_count && less(b[k - i], a[i]))) out[k] = b[k - i];
        else out[k] = a[i++];
    }
}

template <class T, class Less> void insert_in_order(const T *in, int count, T *out, Less &less) {
    for (int i = 0; i < count; i++) {
        T item = in[i];
        int hole = i;
        for (; hole > 0 && less(item, out[hole - 1]); hole--) out[hole] = out[hole - 1];
        out[hole] = item;
    }
}

// A stable merge sort, which starts by insertion. `scratch` is as long as `items`; the result is in whichever is returned.
template <class S, class T, class Less> T *sorted(S s, T *items, T *scratch, Index count, Less less) {
    constexpr Index first_width = 8;
    for (Index width = first_width; width == first_width || width < count; width *= 2, std::swap(items, scratch)) {
        Index length = 2 * width < run_length ? 2 * width : run_length;
        each(s, (count + length - 1) / length, [=] __host__ __device__(Index run) mutable {
            Index first = run * length & -(2 * width);
            Index middle = first + width < count ? first + width : count, last = middle + width < count ? middle + width : count;
            if (width == first_width) insert_in_order(items + first, (int)(last - first), scratch + first, less);
            else merge_run(items + first, middle - first, items + middle, last - middle, run * length - first, length, scratch + first, less);
        });
    }
    return items;
}
}

template <class T> constexpr bool __is_system = std::is_same_v<T, __system<true>> || std::is_same_v<T, __system<false>>;

// Iterators that reach no memory, such as counting ones, go to the device.
template <class... T> constexpr bool __choose_device = (__unwrap<T>::on_device || ...) || !(__unwrap<T>::on_host || ...);

// Gives `__parallel::name` its public form, where the iterators choose the system if none is named.
// In a kernel, the calling thread does all the work.
#define __BGC_ALGORITHM(name)                                                                   \
    template <class First, class... Rest> auto name(First first, Rest... rest) {                \
        if constexpr (__is_system<First> && __bgc_on_device) return __parallel::name(seq, rest...); \
        else if constexpr (__is_system<First>) return __parallel::name(first, rest...);         \
        else return __parallel::name(__system<__choose_device<First, Rest...>>(), first, rest...); \
    }
}
