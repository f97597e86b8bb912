// The level 1 calls that make rotations, and the modified rotation, which needs no square root.
#pragma once

__host__ void __bgc_may_wait();

namespace cublas {

// Where its operands are: on the host, or in a kernel of one thread.
template <class F> __global__ void run_once(F f) { f(); }
template <class F> __host__ cublasStatus_t once(cublasHandle_t handle, F f) {
    if (!handle) return no_handle();
    return run([&] {
        if (handle->pointer_mode == CUBLAS_POINTER_MODE_HOST) __bgc_may_wait(), f();
        else run_once<<<1, 1, 0, handle->stream>>>(f);
    });
}

// Leaves the length in `a`, and in `b` one number from which the rotation can be made again.
template <class T> void make_rotation(T &a, T &b, T &cosine, T &sine) {
    bool a_leads = fabs(a) > fabs(b);
    T length = copysign(hypot(a, b), a_leads ? a : b);
    cosine = length ? a / length : 1, sine = length ? b / length : 0;
    b = a_leads || !length ? sine : cosine ? 1 / cosine : 1;
    a = length;
}

// Five numbers stand for a 2 x 2 matrix: a form, which may imply some elements, and then its columns.
enum { identity = -2, in_full, unit_diagonal, unit_others };
template <class T> struct Modified {
    Scalar<T> numbers[5];
    __device__ void operator()(T &x, T &y) const {
        T form = numbers[0].get(), old = x;
        if (form == identity) return;
        x = (form == unit_diagonal ? 1 : numbers[1].get()) * old + (form == unit_others ? 1 : numbers[3].get()) * y;
        y = (form == unit_others ? -1 : numbers[2].get()) * old + (form == unit_diagonal ? 1 : numbers[4].get()) * y;
    }
};
template <class T> __host__ cublasStatus_t rotate_modified(cublasHandle_t handle, int n, T *x, int incx, T *y, int incy, const T *numbers) {
    if (!handle) return no_handle();
    Modified<T> rotation;
    for (int i = 0; i < 5; i++) rotation.numbers[i] = scalar(handle, "param", numbers + i);
    return map(handle, n, x, incx, y, incy, rotation);
}

// Keeps a weight within 4096 squared of 1, at the cost of its row. Returns the factor of that row.
template <class T> T rescale(T &weight) {
    T factor = 1;
    for (; weight && fabs(weight) <= (T)0x1p-24; weight *= (T)0x1p24) factor /= 4096;
    for (; fabs(weight) >= (T)0x1p24 && isfinite(weight); weight /= (T)0x1p24) factor *= 4096;
    return factor;
}

// Makes the matrix that zeroes `y` in the vector (x, y), whose elements have the weights `d` and `e`.
template <class T> void make_modified(T &d, T &e, T &x, T y, T *numbers) {
    if (d >= 0 && e * y == 0) return (void)(numbers[0] = identity);
    T h[4] = {}, p = d * x, q = e * y;
    int form = in_full;
    if (d >= 0 && fabs(p * x) > fabs(q * y)) {
        form = unit_diagonal, h[0] = h[3] = 1, h[1] = -y / x, h[2] = q / p;
        T growth = 1 - h[2] * h[1];
        d /= growth, e /= growth, x *= growth;
    } else if (d >= 0 && e >= 0) {
        form = unit_others, h[1] = -1, h[2] = 1, h[0] = p / q, h[3] = x / y;
        T growth = 1 + h[0] * h[3], old = d;
        d = e / growth, e = old / growth, x = y * growth;
    } else {
        d = e = x = 0;
    }
    T rows[2] = {rescale(d), rescale(e)};
    if (rows[0] != 1 || rows[1] != 1) form = in_full;
    x *= rows[0], numbers[0] = form;
    for (int i = 0; i < 4; i++)
        if (form == in_full || (form == unit_others) == (i % 3 == 0)) numbers[1 + i] = h[i] * rows[i % 2];
}

}  // namespace cublas

#define __BGC_ROTATIONS(T, S)                                                                                         \
    __host__ inline cublasStatus_t cublas##S##rotg(cublasHandle_t h, T *a, T *b, T *c, T *s) {                        \
        return cublas::once(h, [=] __host__ __device__() { cublas::make_rotation(*a, *b, *c, *s); });                 \
    }                                                                                                                 \
    __host__ inline cublasStatus_t cublas##S##rotmg(cublasHandle_t h, T *d, T *e, T *x, const T *y, T *numbers) {     \
        return cublas::once(h, [=] __host__ __device__() { cublas::make_modified(*d, *e, *x, *y, numbers); });        \
    }                                                                                                                 \
    __host__ inline cublasStatus_t cublas##S##rotm(cublasHandle_t h, int n, T *x, int incx, T *y, int incy,           \
                                                   const T *numbers) {                                                \
        return cublas::rotate_modified(h, n, x, incx, y, incy, numbers);                                              \
    }
__BGC_ROTATIONS(float, S)
__BGC_ROTATIONS(double, D)
#undef __BGC_ROTATIONS
