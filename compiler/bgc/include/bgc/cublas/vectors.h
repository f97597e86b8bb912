// Level 1.
#pragma once

namespace cublas {

// Where element `i` of `n` lies. A negative step goes through the vector backwards.
inline long place(int i, int n, int step) { return (long)(step < 0 ? i - (n - 1) : i) * step; }

template <class T> struct Axpy {
    Scalar<T> alpha;
    __device__ void operator()(const T &x, T &y) const {
        if (alpha.get() != 0) y += alpha.get() * x;
    }
};
template <class T> struct Scale {
    Scalar<T> alpha;
    __device__ void operator()(const T &, T &y) const { y *= alpha.get(); }
};
template <class T> struct Copy {
    __device__ void operator()(const T &x, T &y) const { y = x; }
};
template <class T> struct Swap {
    __device__ void operator()(T &x, T &y) const {
        T old = x;
        x = y, y = old;
    }
};
template <class T> struct Rotate {
    Scalar<T> c, s;
    __device__ void operator()(T &x, T &y) const {
        T old = x, cosine = c.get(), sine = s.get();
        x = cosine * old + sine * y, y = cosine * y - sine * old;
    }
};

template <class X, class T, class Operation>
__global__ void for_each_pair(int n, X *x, int incx, T *y, int incy, Operation operation) {
    int i = blockIdx.x * block + threadIdx.x;
    if (i < n) operation(x[place(i, n, incx)], y[place(i, n, incy)]);
}
template <class X, class T, class Operation>
__host__ cublasStatus_t map(cublasHandle_t handle, int n, X *x, int incx, T *y, int incy, Operation operation) {
    return run([&] {
        if (n > 0) for_each_pair<<<blocks_for(n), block, 0, handle->stream>>>(n, x, incx, y, incy, operation);
    });
}

// A reduction has a `Value`, which is its `term` for each element, and `join`s two into one.
template <class T> struct Sum {
    typedef T Value;
    typedef T Result;
    __device__ static T none() { return 0; }
    __device__ static T join(T a, T b) { return a + b; }
    __device__ static T finish(T sum) { return sum; }
};
template <class T> struct Dot : Sum<T> {
    __device__ static T term(T x, T y, int) { return x * y; }
};
template <class T> struct AbsoluteSum : Sum<T> {
    __device__ static T term(T x, T, int) { return fabs(x); }
};
// The squares are kept relative to the largest element, so that none overflows.
template <class T> struct Norm {
    struct Value { T largest, squares; };
    typedef T Result;
    __device__ static Value none() { return {0, 0}; }
    __device__ static Value term(T x, T, int) { return {fabs(x), 1}; }
    __device__ static Value join(Value a, Value b) {
        if (a.largest < b.largest) return join_smaller(b, a);
        return join_smaller(a, b);
    }
    __device__ static Value join_smaller(Value a, Value b) {
        T ratio = a.largest == b.largest ? 1 : b.largest / a.largest;
        return {a.largest, a.squares + b.squares * ratio * ratio};
    }
    __device__ static T finish(Value total) { return total.largest * sqrt(total.squares); }
};
// The first element of the largest magnitude, or with a `sign` of -1 the smallest, counted from 1. A NaN loses.
template <class T, int sign> struct Extreme {
    struct Value { T key; int number; };
    typedef int Result;
    __device__ static Value none() { return {0, 0}; }
    __device__ static Value term(T x, T, int i) { return {x == x ? sign * fabs(x) : (T)-INFINITY, i + 1}; }
    __device__ static Value join(Value a, Value b) {
        bool better = b.key > a.key || (b.key == a.key && b.number < a.number);
        return !a.number || (b.number && better) ? b : a;
    }
    __device__ static int finish(Value best) { return best.number; }
};

template <class Reduction> __device__ typename Reduction::Value join_block(typename Reduction::Value mine) {
    __shared__ typename Reduction::Value values[block];
    values[threadIdx.x] = mine;
    for (int half = block / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) values[threadIdx.x] = mine = Reduction::join(mine, values[threadIdx.x + half]);
    }
    return mine;
}
template <class Reduction, class T>
__global__ void reduce_blocks(int n, const T *x, int incx, const T *y, int incy, typename Reduction::Value *partials) {
    auto value = Reduction::none();
    for (unsigned i = blockIdx.x * block + threadIdx.x; i < n; i += gridDim.x * block)
        value = Reduction::join(value, Reduction::term(x[place(i, n, incx)], y[place(i, n, incy)], i));
    value = join_block<Reduction>(value);
    if (threadIdx.x == 0) partials[blockIdx.x] = value;
}
template <class Reduction>
__global__ void reduce_partials(int count, const typename Reduction::Value *partials, typename Reduction::Result *result) {
    auto value = join_block<Reduction>(threadIdx.x < count ? partials[threadIdx.x] : Reduction::none());
    if (threadIdx.x == 0) *result = Reduction::finish(value);
}

template <class Reduction, class T>
__host__ cublasStatus_t reduce(cublasHandle_t handle, int n, const T *x, int incx, const T *y, int incy,
                               typename Reduction::Result *result) {
    if (!handle) return no_handle();
    bool to_host = handle->pointer_mode == CUBLAS_POINTER_MODE_HOST;
    auto partials = (typename Reduction::Value *)handle->partials;
    auto total = to_host ? (typename Reduction::Result *)(handle->partials + 2 * most_partials) : result;
    int blocks = n > 0 ? min(blocks_for(n, 8 * block), most_partials) : 0;
    cudaError_t error = __bgc_in_library([&] {
        if (blocks) reduce_blocks<Reduction><<<blocks, block, 0, handle->stream>>>(n, x, incx, y, incy, partials);
        reduce_partials<Reduction><<<1, block, 0, handle->stream>>>(blocks, partials, total);
        // The wait fails if the stream is being captured, when there is no result yet.
        if (to_host && !(handle->stream && __bgc_finish_stream(handle->stream)))
            cudaMemcpy(result, total, sizeof *result, cudaMemcpyDefault);
    });
    if (error == cudaErrorStreamCaptureUnsupported) return CUBLAS_STATUS_INTERNAL_ERROR;
    return error ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}
// Functions of one vector take a step that is not positive to mean an empty one.
template <class Reduction, class T>
__host__ cublasStatus_t reduce_one(cublasHandle_t handle, int n, const T *x, int incx, typename Reduction::Result *result) {
    return reduce<Reduction>(handle, incx > 0 ? n : 0, x, incx, x, incx, result);
}

}  // namespace cublas

#define __BGC_LEVEL_1(T, S, s_)                                                                                      \
    __host__ inline cublasStatus_t cublas##S##axpy(cublasHandle_t h, int n, const T *alpha, const T *x, int incx,    \
                                                   T *y, int incy) {                                                 \
        if (!h) return cublas::no_handle();                                                                          \
        return cublas::map(h, n, x, incx, y, incy, cublas::Axpy<T>{cublas::scalar(h, "alpha", alpha)});              \
    }                                                                                                                \
    __host__ inline cublasStatus_t cublas##S##scal(cublasHandle_t h, int n, const T *alpha, T *x, int incx) {        \
        if (!h) return cublas::no_handle();                                                                          \
        cublas::Scale<T> scale = {cublas::scalar(h, "alpha", alpha)};                                                \
        return cublas::map(h, incx > 0 ? n : 0, x, incx, x, incx, scale);                                            \
    }                                                                                                                \
    __host__ inline cublasStatus_t cublas##S##copy(cublasHandle_t h, int n, const T *x, int incx, T *y, int incy) {  \
        return h ? cublas::map(h, n, x, incx, y, incy, cublas::Copy<T>()) : cublas::no_handle();                     \
    }                                                                                                                \
    __host__ inline cublasStatus_t cublas##S##swap(cublasHandle_t h, int n, T *x, int incx, T *y, int incy) {        \
        return h ? cublas::map(h, n, x, incx, y, incy, cublas::Swap<T>()) : cublas::no_handle();                     \
    }                                                                                                                \
    __host__ inline cublasStatus_t cublas##S##rot(cublasHandle_t h, int n, T *x, int incx, T *y, int incy,           \
                                                  const T *c, const T *s) {                                          \
        if (!h) return cublas::no_handle();                                                                          \
        cublas::Rotate<T> rotate = {cublas::scalar(h, "c", c), cublas::scalar(h, "s", s)};                           \
        return cublas::map(h, n, x, incx, y, incy, rotate);                                                          \
    }                                                                                                                \
    __host__ inline cublasStatus_t cublas##S##dot(cublasHandle_t h, int n, const T *x, int incx, const T *y,         \
                                                  int incy, T *result) {                                             \
        return cublas::reduce<cublas::Dot<T>>(h, n, x, incx, y, incy, result);                                       \
    }                                                                                                                \
    __host__ inline cublasStatus_t cublas##S##asum(cublasHandle_t h, int n, const T *x, int incx, T *result) {       \
        return cublas::reduce_one<cublas::AbsoluteSum<T>>(h, n, x, incx, result);                                    \
    }                                                                                                                \
    __host__ inline cublasStatus_t cublas##S##nrm2(cublasHandle_t h, int n, const T *x, int incx, T *result) {       \
        return cublas::reduce_one<cublas::Norm<T>>(h, n, x, incx, result);                                           \
    }                                                                                                                \
    __host__ inline cublasStatus_t cublasI##s_##amax(cublasHandle_t h, int n, const T *x, int incx, int *result) {   \
        return cublas::reduce_one<cublas::Extreme<T, 1>>(h, n, x, incx, result);                                     \
    }                                                                                                                \
    __host__ inline cublasStatus_t cublasI##s_##amin(cublasHandle_t h, int n, const T *x, int incx, int *result) {   \
        return cublas::reduce_one<cublas::Extreme<T, -1>>(h, n, x, incx, result);                                    \
    }
__BGC_LEVEL_1(float, S, s)
__BGC_LEVEL_1(double, D, d)
#undef __BGC_LEVEL_1
