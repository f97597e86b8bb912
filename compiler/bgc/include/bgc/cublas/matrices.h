// Levels 2 and 3.
#pragma once

namespace cublas {

// Steps in elements, which also express a transpose, a vector and a batch.
struct Layout {
    long start, row, column, batch;
    __device__ long at(int i, int j) const { return start + i * row + j * column + blockIdx.z * batch; }
};
__host__ inline Layout matrix(cublasOperation_t operation, int leading, long batch = 0) {
    return operation == CUBLAS_OP_N ? Layout{0, 1, leading, batch} : Layout{0, leading, 1, batch};
}
__host__ inline Layout vector(int n, int step) { return {place(0, n, step), step, step, 0}; }

// As BLAS requires, a beta of zero means that the old value is not read.
template <class T, class Out> __device__ void update(Out &out, T value, T beta) {
    out = beta == 0 ? value : value + beta * (T)out;
}

// A block computes a 64 x 64 tile of C, and each of its 16 x 16 threads 4 x 4 elements.
constexpr int side = 16, each = 4, tile = side * each;

template <class T, class In, class Out, class Factor>
__global__ void gemm(int m, int n, int k, Scalar<Factor> alpha, const In *A, Layout in_a, const In *B, Layout in_b,
                     Scalar<Factor> beta, Out *C, Layout in_c) {
    __shared__ T a_tile[side][tile], b_tile[side][tile];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.x * tile + x, column = blockIdx.y * tile + y;
    T sums[each][each] = {};
    for (int depth = 0; depth < k; depth += side) {
#pragma unroll
        for (int i = 0; i < each; i++) {
            int step = i * side;
            a_tile[y][x + step] = row + step < m && depth + y < k ? (T)A[in_a.at(row + step, depth + y)] : 0;
            b_tile[x][y + step] = column + step < n && depth + x < k ? (T)B[in_b.at(depth + x, column + step)] : 0;
        }
        __syncthreads();
        for (int p = 0; p < side; p++) {
            T left[each], right[each];
#pragma unroll
            for (int i = 0; i < each; i++) left[i] = a_tile[p][x + i * side], right[i] = b_tile[p][y + i * side];
#pragma unroll
            for (int i = 0; i < each * each; i++) sums[i / each][i % each] += left[i / each] * right[i % each];
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < each * each; i++) {
        int r = row + i / each * side, s = column + i % each * side;
        if (r < m && s < n) update(C[in_c.at(r, s)], (T)alpha.get() * sums[i / each][i % each], (T)beta.get());
    }
}

template <class T>
__global__ void gemv(int m, int n, Scalar<T> alpha, const T *A, Layout in_a, const T *x, Layout in_x, Scalar<T> beta,
                     T *y, Layout in_y) {
    int row = blockIdx.x * block + threadIdx.x;
    if (row >= m) return;
    T sum = 0;
    if (alpha.get() != 0)
        for (int j = 0; j < n; j++) sum += A[in_a.at(row, j)] * x[in_x.at(j, 0)];
    update(y[in_y.at(row, 0)], alpha.get() * sum, beta.get());
}

template <class T>
__global__ void geam(int m, int n, Scalar<T> alpha, const T *A, Layout in_a, Scalar<T> beta, const T *B, Layout in_b,
                     T *C, Layout in_c) {
    int i = blockIdx.x * side + threadIdx.x, j = blockIdx.y * side + threadIdx.y;
    T p = alpha.get(), q = beta.get();
    if (i < m && j < n) C[in_c.at(i, j)] = (p == 0 ? 0 : p * A[in_a.at(i, j)]) + (q == 0 ? 0 : q * B[in_b.at(i, j)]);
}

template <class T>
__global__ void ger(int m, int n, Scalar<T> alpha, const T *x, Layout in_x, const T *y, Layout in_y, T *A, Layout in_a) {
    int i = blockIdx.x * side + threadIdx.x, j = blockIdx.y * side + threadIdx.y;
    if (i < m && j < n && alpha.get() != 0) A[in_a.at(i, j)] += alpha.get() * x[in_x.at(i, 0)] * y[in_y.at(j, 0)];
}

// Sums are taken in `T`.
template <class T, class In, class Out, class Factor>
__host__ cublasStatus_t multiply(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n,
                                 int k, const Factor *alpha, const In *a, int lda, long a_step, const In *b, int ldb,
                                 long b_step, const Factor *beta, Out *c, int ldc, long c_step, int batches) {
    if (!handle) return no_handle();
    Arguments is = arguments_of<In>("GEMM");
    if (is.unknown("transa", op_a, 1) || is.unknown("transb", op_b, 2) || is.below(0, "m", m, 3) || is.below(0, "n", n, 4) ||
        is.below(0, "k", k, 5) || is.too_short("lda", lda, op_a, m, k, 8) || is.too_short("ldb", ldb, op_b, k, n, 10) ||
        is.too_short("ldc", ldc, CUBLAS_OP_N, m, n, 13) || arguments_of<In>("gemmStridedBatched").below(0, "batchCount", batches, 14))
        return CUBLAS_STATUS_INVALID_VALUE;
    if (!m || !n || !batches) return CUBLAS_STATUS_SUCCESS;
    if (lacks_factor(alpha, beta)) return CUBLAS_STATUS_INVALID_VALUE;
    // With nothing to add, `A` and `B` are not read. cuBLAS does not look for that in an `alpha` on the device.
    Scalar<Factor> scale = k ? scalar(handle, "alpha", alpha) : Scalar<Factor>();
    if (!scale.on_device && (T)scale.value == 0) k = 0;
    return run([&] {
        gemm<T><<<dim3(blocks_for(m, tile), blocks_for(n, tile), batches), dim3(side, side), 0, handle->stream>>>(
            m, n, k, scale, a, matrix(op_a, lda, a_step), b, matrix(op_b, ldb, b_step),
            scalar(handle, "beta", beta), c, matrix(CUBLAS_OP_N, ldc, c_step));
    });
}

// Calls `multiply_one(A, B, C)` for each place in three tables of matrices, which are in device memory.
template <class Multiply>
__host__ cublasStatus_t for_each_batch(cublasHandle_t handle, const void *a, const void *b, const void *c, int batches,
                                       Multiply multiply_one) {
    if (!handle) return no_handle();
    if (Arguments().below(0, "batchCount", batches)) return CUBLAS_STATUS_INVALID_VALUE;
    if (!batches) return CUBLAS_STATUS_SUCCESS;
    size_t size = batches * sizeof(void *);
    void **left = (void **)malloc(3 * size);
    if (!left) return CUBLAS_STATUS_ALLOC_FAILED;
    void **right = left + batches, **out = right + batches;
    bool failed = __bgc_fetch_table(left, a, size, "Aarray") || __bgc_fetch_table(right, b, size, "Barray") ||
                  __bgc_fetch_table(out, c, size, "Carray");
    cublasStatus_t status = failed ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
    for (int i = 0; i < batches && !status; i++) status = multiply_one(left[i], right[i], out[i]);
    free(left);
    return status;
}

template <class T>
__host__ cublasStatus_t multiply_vector(cublasHandle_t handle, cublasOperation_t op, int m, int n, const T *alpha,
                                        const T *a, int lda, const T *x, int incx, const T *beta, T *y, int incy) {
    if (!handle) return no_handle();
    // Against its manual, cuBLAS takes any operation here, and steps of zero.
    Arguments is = {};
    if (is.below(0, "m", m) || is.below(0, "n", n) || is.too_short("lda", lda, CUBLAS_OP_N, m, n)) return CUBLAS_STATUS_INVALID_VALUE;
    if (!m || !n) return CUBLAS_STATUS_SUCCESS;
    int rows = op == CUBLAS_OP_N ? m : n, columns = op == CUBLAS_OP_N ? n : m;
    if (!incy && rows > 1) {
        __bgc_approximate_call("`incy` is 0, so all the results race for one element: bgc keeps the first");
        rows = 1;
    }
    return run([&] {
        gemv<<<blocks_for(rows), block, 0, handle->stream>>>(
            rows, columns, scalar(handle, "alpha", alpha), a, matrix(op, lda), x, vector(columns, incx),
            scalar(handle, "beta", beta), y, vector(rows, incy));
    });
}

template <class T>
__host__ cublasStatus_t add(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n,
                            const T *alpha, const T *a, int lda, const T *beta, const T *b, int ldb, T *c, int ldc) {
    if (!handle) return no_handle();
    Arguments is = arguments_of<T>("GEAM");
    if (is.unknown("transa", op_a, 1) || is.unknown("transb", op_b, 2) || is.below(0, "m", m, 3) || is.below(0, "n", n, 4) ||
        is.too_short("lda", lda, op_a, m, n, 7) || is.too_short("ldb", ldb, op_b, m, n, 10) ||
        is.too_short("ldc", ldc, CUBLAS_OP_N, m, n, 12))
        return CUBLAS_STATUS_INVALID_VALUE;
    if (!m || !n) return CUBLAS_STATUS_SUCCESS;
    if (lacks_factor(alpha, beta)) return CUBLAS_STATUS_INVALID_VALUE;
    if ((c == a && op_a != CUBLAS_OP_N) || (c == b && op_b != CUBLAS_OP_N))
        return __BGC_FAIL(CUBLAS_STATUS_INVALID_VALUE, "a matrix cannot be transposed in place: give `C` its own memory");
    if ((c == a && lda != ldc) || (c == b && ldb != ldc))
        return __BGC_FAIL(CUBLAS_STATUS_INVALID_VALUE, "a matrix that is also `C` must have `ldc` as its leading dimension");
    return run([&] {
        geam<<<dim3(blocks_for(m, side), blocks_for(n, side)), dim3(side, side), 0, handle->stream>>>(
            m, n, scalar(handle, "alpha", alpha), a, matrix(op_a, lda), scalar(handle, "beta", beta), b,
            matrix(op_b, ldb), c, matrix(CUBLAS_OP_N, ldc));
    });
}

template <class T>
__host__ cublasStatus_t add_outer_product(cublasHandle_t handle, int m, int n, const T *alpha, const T *x, int incx,
                                          const T *y, int incy, T *a, int lda) {
    if (!handle) return no_handle();
    Arguments is = arguments_of<T>("GER");
    if (is.below(0, "m", m, 1) || is.below(0, "n", n, 2) || is.zero("incx", incx, 5) || is.zero("incy", incy, 7) ||
        is.too_short("lda", lda, CUBLAS_OP_N, m, n, 9))
        return CUBLAS_STATUS_INVALID_VALUE;
    if (!m || !n) return CUBLAS_STATUS_SUCCESS;
    return run([&] {
        ger<<<dim3(blocks_for(m, side), blocks_for(n, side)), dim3(side, side), 0, handle->stream>>>(
            m, n, scalar(handle, "alpha", alpha), x, vector(m, incx), y, vector(n, incy), a, matrix(CUBLAS_OP_N, lda));
    });
}

}  // namespace cublas

#define __BGC_GEMM(T, S, Sum)                                                                                         \
    __host__ inline cublasStatus_t cublas##S##gemmStridedBatched(                                                     \
        cublasHandle_t h, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, const T *alpha,        \
        const T *a, int lda, long long a_step, const T *b, int ldb, long long b_step, const T *beta, T *c, int ldc,   \
        long long c_step, int batches) {                                                                              \
        return cublas::multiply<Sum>(h, op_a, op_b, m, n, k, alpha, a, lda, a_step, b, ldb, b_step, beta, c, ldc,     \
                                     c_step, batches);                                                                \
    }                                                                                                                 \
    __host__ inline cublasStatus_t cublas##S##gemmBatched(                                                            \
        cublasHandle_t h, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, const T *alpha,        \
        const T *const *a, int lda, const T *const *b, int ldb, const T *beta, T *const *c, int ldc, int batches) {   \
        return cublas::for_each_batch(h, a, b, c, batches, [&](const void *left, const void *right, void *out) {      \
            return cublas##S##gemmStridedBatched(h, op_a, op_b, m, n, k, alpha, (const T *)left, lda, 0,              \
                                                 (const T *)right, ldb, 0, beta, (T *)out, ldc, 0, 1);                \
        });                                                                                                           \
    }                                                                                                                 \
    __host__ inline cublasStatus_t cublas##S##gemm(cublasHandle_t h, cublasOperation_t op_a, cublasOperation_t op_b,  \
                                                   int m, int n, int k, const T *alpha, const T *a, int lda,          \
                                                   const T *b, int ldb, const T *beta, T *c, int ldc) {               \
        return cublas##S##gemmStridedBatched(h, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1); \
    }
__BGC_GEMM(__half, H, float)
__BGC_GEMM(float, S, float)
__BGC_GEMM(double, D, double)
#undef __BGC_GEMM

#define __BGC_MATRIX_CALLS(T, S)                                                                                      \
    __host__ inline cublasStatus_t cublas##S##gemv(cublasHandle_t h, cublasOperation_t op, int m, int n,              \
                                                   const T *alpha, const T *a, int lda, const T *x, int incx,         \
                                                   const T *beta, T *y, int incy) {                                   \
        return cublas::multiply_vector(h, op, m, n, alpha, a, lda, x, incx, beta, y, incy);                           \
    }                                                                                                                 \
    __host__ inline cublasStatus_t cublas##S##geam(cublasHandle_t h, cublasOperation_t op_a, cublasOperation_t op_b,  \
                                                   int m, int n, const T *alpha, const T *a, int lda, const T *beta,  \
                                                   const T *b, int ldb, T *c, int ldc) {                              \
        return cublas::add(h, op_a, op_b, m, n, alpha, a, lda, beta, b, ldb, c, ldc);                                 \
    }                                                                                                                 \
    __host__ inline cublasStatus_t cublas##S##ger(cublasHandle_t h, int m, int n, const T *alpha, const T *x,         \
                                                  int incx, const T *y, int incy, T *a, int lda) {                    \
        return cublas::add_outer_product(h, m, n, alpha, x, incx, y, incy, a, lda);                                   \
    }
__BGC_MATRIX_CALLS(float, S)
__BGC_MATRIX_CALLS(double, D)
#undef __BGC_MATRIX_CALLS
