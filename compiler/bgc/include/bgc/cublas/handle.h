// Handles, statuses, and copies to and from the device.
#pragma once

#include <cuda_fp16.h>
#include <library_types.h>

enum cublasStatus_t {
    CUBLAS_STATUS_SUCCESS = 0,
    CUBLAS_STATUS_NOT_INITIALIZED = 1,
    CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_ARCH_MISMATCH = 8,
    CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_INTERNAL_ERROR = 14,
    CUBLAS_STATUS_NOT_SUPPORTED = 15,
    CUBLAS_STATUS_LICENSE_ERROR = 16,
};
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };
enum cublasMath_t { CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH };

struct __bgc_cublas_status { cublasStatus_t status; const char *name, *text; };

__host__ inline __bgc_cublas_status __bgc_cublas_describe(cublasStatus_t status) {
#define __BGC_STATUS(name, text) {CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, text}
    const __bgc_cublas_status known[] = {
        __BGC_STATUS(SUCCESS, "success"),
        __BGC_STATUS(NOT_INITIALIZED, "the library was not initialized"),
        __BGC_STATUS(ALLOC_FAILED, "the resource allocation failed"),
        __BGC_STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function"),
        __BGC_STATUS(MAPPING_ERROR, "an access to GPU memory space failed"),
        __BGC_STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU"),
        __BGC_STATUS(NOT_SUPPORTED, "the requested functionality is not supported"),
    };
#undef __BGC_STATUS
    for (const __bgc_cublas_status &entry : known)
        if (entry.status == status) return entry;
    return {status, "<unknown>", "<unknown>"};
}
__host__ inline const char *cublasGetStatusName(cublasStatus_t status) { return __bgc_cublas_describe(status).name; }
__host__ inline const char *cublasGetStatusString(cublasStatus_t status) { return __bgc_cublas_describe(status).text; }

struct cublasContext {
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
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
template <class T> __host__ Scalar<T> scalar(cublasHandle_t handle, const T *pointer) {
    if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) return {T(), pointer};
    return {*pointer, nullptr};
}

__host__ inline int blocks_for(int count, int size = block) { return (count - 1) / size + 1; }
__host__ inline cublasStatus_t launched() {
    return __bgc_cuda_error() ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

// As BLAS does, names the argument on the console.
__host__ inline cublasStatus_t illegal(char precision, const char *routine, int argument) {
    printf(" ** On entry to %c%-5s parameter number %d had an illegal value\n", precision, routine, argument);
    return CUBLAS_STATUS_INVALID_VALUE;
}

__host__ inline cublasStatus_t copy_columns(int rows, int columns, int element_size, const void *from, int from_stride,
                                            void *to, int to_stride, cudaMemcpyKind kind, cudaStream_t stream) {
    if (rows < 0 || columns < 0 || element_size <= 0 || from_stride <= 0 || to_stride <= 0)
        return CUBLAS_STATUS_INVALID_VALUE;
    size_t size = element_size;
    bool failed = cudaMemcpy2DAsync(to, to_stride * size, from, from_stride * size, rows * size, columns, kind, stream) ||
                  (!stream && cudaStreamSynchronize(stream));
    return failed ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

}  // namespace cublas

__host__ inline cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    *handle = (cublasHandle_t)calloc(1, sizeof(cublasContext));
    bool failed = !*handle || cudaMalloc(&(*handle)->partials, (2 * cublas::most_partials + 1) * sizeof(double));
    return failed ? CUBLAS_STATUS_ALLOC_FAILED : CUBLAS_STATUS_SUCCESS;
}
__host__ inline cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
    cudaFree(handle->partials);
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

__host__ inline cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    return handle ? (handle->stream = stream, CUBLAS_STATUS_SUCCESS) : CUBLAS_STATUS_NOT_INITIALIZED;
}
__host__ inline cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *stream) {
    return handle ? (*stream = handle->stream, CUBLAS_STATUS_SUCCESS) : CUBLAS_STATUS_NOT_INITIALIZED;
}
__host__ inline cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
    return handle ? (handle->pointer_mode = mode, CUBLAS_STATUS_SUCCESS) : CUBLAS_STATUS_NOT_INITIALIZED;
}
// A math mode only permits less precision, so full precision satisfies every one.
__host__ inline cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t) {
    return handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}
__host__ inline cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t *mode) {
    return handle ? (*mode = handle->pointer_mode, CUBLAS_STATUS_SUCCESS) : CUBLAS_STATUS_NOT_INITIALIZED;
}
__host__ inline cublasStatus_t cublasGetVersion(cublasHandle_t, int *version) { return *version = 130100, CUBLAS_STATUS_SUCCESS; }

#define __BGC_COPIES(Verb, kind)                                                                                      \
    __host__ inline cublasStatus_t cublas##Verb##MatrixAsync(int rows, int columns, int size, const void *a, int lda, \
                                                             void *b, int ldb, cudaStream_t stream) {                 \
        return cublas::copy_columns(rows, columns, size, a, lda, b, ldb, kind, stream);                               \
    }                                                                                                                 \
    __host__ inline cublasStatus_t cublas##Verb##Matrix(int rows, int columns, int size, const void *a, int lda,      \
                                                        void *b, int ldb) {                                           \
        return cublas::copy_columns(rows, columns, size, a, lda, b, ldb, kind, 0);                                    \
    }                                                                                                                 \
    __host__ inline cublasStatus_t cublas##Verb##VectorAsync(int n, int size, const void *x, int incx, void *y,       \
                                                             int incy, cudaStream_t stream) {                         \
        return cublas::copy_columns(1, n, size, x, incx, y, incy, kind, stream);                                      \
    }                                                                                                                 \
    __host__ inline cublasStatus_t cublas##Verb##Vector(int n, int size, const void *x, int incx, void *y, int incy) { \
        return cublas::copy_columns(1, n, size, x, incx, y, incy, kind, 0);                                           \
    }
__BGC_COPIES(Set, cudaMemcpyHostToDevice)
__BGC_COPIES(Get, cudaMemcpyDeviceToHost)
#undef __BGC_COPIES
