// Handles, and copies to and from the device.
#pragma once

#include <cuda_fp16.h>
#include <library_types.h>
#include <bgc/cublas/arguments.h>

enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };
enum cublasAtomicsMode_t { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED };
enum cublasMath_t {
    CUBLAS_DEFAULT_MATH,
    CUBLAS_TENSOR_OP_MATH,
    CUBLAS_PEDANTIC_MATH,
    CUBLAS_TF32_TENSOR_OP_MATH,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
};

struct cublasContext {
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
    cublasAtomicsMode_t atomics_mode;
    double *partials;  // Device memory for the two steps of a reduction.
};
typedef cublasContext *cublasHandle_t;

namespace cublas {

constexpr int block = 256;
constexpr int most_partials = 256;

// A scalar argument such as alpha: a value from the host, or one that the kernel reads.
template <class T> struct Scalar {
    T value;
    const T *on_device;
    __device__ T get() const { return on_device ? *on_device : value; }
};
template <class T> __host__ Scalar<T> scalar(cublasHandle_t handle, const char *name, const T *pointer) {
    if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) return {T(), pointer};
    return {__bgc_read_scalar(name, pointer), nullptr};
}

__host__ inline int blocks_for(int count, int size = block) { return (count - 1) / size + 1; }
template <class Launch> __host__ cublasStatus_t run(Launch launch) {
    return __bgc_in_library(launch) ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

__host__ inline cublasStatus_t copy_columns(int rows, int columns, int element_size, const void *from, int from_stride,
                                            void *to, int to_stride, cudaMemcpyKind kind, cudaStream_t stream) {
    size_t size = element_size;
    cudaError_t error = __bgc_in_library([&] {
        if (!cudaMemcpy2DAsync(to, to_stride * size, from, from_stride * size, rows * size, columns, kind, stream) && !stream)
            cudaStreamSynchronize(stream);
    });
    return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}
__host__ inline cublasStatus_t copy_matrix(int rows, int columns, int size, const void *a, int lda, void *b, int ldb,
                                           cudaMemcpyKind kind, cudaStream_t stream) {
    Arguments is = {};
    if (is.below(0, "rows", rows) || is.below(0, "cols", columns) || is.below(1, "elemSize", size) ||
        is.below(1, "lda", lda) || is.below(1, "ldb", ldb))
        return CUBLAS_STATUS_INVALID_VALUE;
    if (columns && rows > min(lda, ldb))
        return __BGC_FAIL(CUBLAS_STATUS_MAPPING_ERROR, "`lda` and `ldb` are %d and %d, and must be at least `rows`, %d", lda, ldb, rows);
    return copy_columns(rows, columns, size, a, lda, b, ldb, kind, stream);
}
__host__ inline cublasStatus_t copy_vector(int n, int size, const void *x, int incx, void *y, int incy,
                                           cudaMemcpyKind kind, cudaStream_t stream) {
    Arguments is = {};
    if (is.below(1, "elemSize", size) || is.below(1, "incx", incx) || is.below(1, "incy", incy)) return CUBLAS_STATUS_INVALID_VALUE;
    if (n < 0) return __BGC_FAIL(CUBLAS_STATUS_MAPPING_ERROR, "`n` is %d", n);
    return copy_columns(1, n, size, x, incx, y, incy, kind, stream);
}

}  // namespace cublas

__host__ inline cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    *handle = (cublasHandle_t)calloc(1, sizeof(cublasContext));
    bool failed = !*handle || cudaMalloc(&(*handle)->partials, (2 * cublas::most_partials + 1) * sizeof(double));
    return failed ? CUBLAS_STATUS_ALLOC_FAILED : CUBLAS_STATUS_SUCCESS;
}
__host__ inline cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    if (!handle) return cublas::no_handle();
    cudaFree(handle->partials);
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

__host__ inline cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    return handle ? (handle->stream = stream, CUBLAS_STATUS_SUCCESS) : cublas::no_handle();
}
__host__ inline cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *stream) {
    return handle ? (*stream = handle->stream, CUBLAS_STATUS_SUCCESS) : cublas::no_handle();
}
__host__ inline cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
    if (!handle) return cublas::no_handle();
    if ((unsigned)mode > CUBLAS_POINTER_MODE_DEVICE) return __BGC_FAIL(CUBLAS_STATUS_INVALID_VALUE, "%d is no `cublasPointerMode_t`", mode);
    return handle->pointer_mode = mode, CUBLAS_STATUS_SUCCESS;
}
__host__ inline cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t *mode) {
    return handle ? (*mode = handle->pointer_mode, CUBLAS_STATUS_SUCCESS) : cublas::no_handle();
}
// A math mode only permits less precision, so full precision satisfies every one.
__host__ inline cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    return handle ? (handle->math_mode = mode, CUBLAS_STATUS_SUCCESS) : cublas::no_handle();
}
__host__ inline cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode) {
    return handle ? (*mode = handle->math_mode, CUBLAS_STATUS_SUCCESS) : cublas::no_handle();
}
// Atomics and a workspace are only offered, and these kernels need neither.
__host__ inline cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
    return handle ? (handle->atomics_mode = mode, CUBLAS_STATUS_SUCCESS) : cublas::no_handle();
}
__host__ inline cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t *mode) {
    return handle ? (*mode = handle->atomics_mode, CUBLAS_STATUS_SUCCESS) : cublas::no_handle();
}
__host__ inline cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *, size_t) {
    return handle ? CUBLAS_STATUS_SUCCESS : cublas::no_handle();
}
__host__ inline cublasStatus_t cublasGetVersion(cublasHandle_t, int *version) { return *version = 130100, CUBLAS_STATUS_SUCCESS; }

#define __BGC_COPIES(Verb, kind)                                                                                      \
    __host__ inline cublasStatus_t cublas##Verb##MatrixAsync(int rows, int columns, int size, const void *a, int lda, \
                                                             void *b, int ldb, cudaStream_t stream) {                 \
        return cublas::copy_matrix(rows, columns, size, a, lda, b, ldb, kind, stream);                                \
    }                                                                                                                 \
    __host__ inline cublasStatus_t cublas##Verb##Matrix(int rows, int columns, int size, const void *a, int lda,      \
                                                        void *b, int ldb) {                                           \
        return cublas::copy_matrix(rows, columns, size, a, lda, b, ldb, kind, 0);                                     \
    }                                                                                                                 \
    __host__ inline cublasStatus_t cublas##Verb##VectorAsync(int n, int size, const void *x, int incx, void *y,       \
                                                             int incy, cudaStream_t stream) {                         \
        return cublas::copy_vector(n, size, x, incx, y, incy, kind, stream);                                          \
    }                                                                                                                 \
    __host__ inline cublasStatus_t cublas##Verb##Vector(int n, int size, const void *x, int incx, void *y, int incy) { \
        return cublas::copy_vector(n, size, x, incx, y, incy, kind, 0);                                               \
    }
__BGC_COPIES(Set, cudaMemcpyHostToDevice)
__BGC_COPIES(Get, cudaMemcpyDeviceToHost)
#undef __BGC_COPIES
