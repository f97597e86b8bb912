// Statuses and their texts.
#pragma once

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

struct __bgc_cublas_status { cublasStatus_t status; const char *name, *text; };

__host__ inline __bgc_cublas_status __bgc_cublas_describe(cublasStatus_t status) {
#define __BGC_STATUS(name, text) {CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, text}
    const __bgc_cublas_status known[] = {
        __BGC_STATUS(SUCCESS, "success"),
        __BGC_STATUS(NOT_INITIALIZED, "the library was not initialized"),
        __BGC_STATUS(ALLOC_FAILED, "the resource allocation failed"),
        __BGC_STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function"),
        __BGC_STATUS(ARCH_MISMATCH, "the function requires an architectural feature absent from the device"),
        __BGC_STATUS(MAPPING_ERROR, "an access to GPU memory space failed"),
        __BGC_STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU"),
        __BGC_STATUS(INTERNAL_ERROR, "an internal operation failed"),
        __BGC_STATUS(NOT_SUPPORTED, "the requested functionality is not supported"),
        __BGC_STATUS(LICENSE_ERROR, "the license check failed"),
    };
#undef __BGC_STATUS
    for (const __bgc_cublas_status &entry : known)
        if (entry.status == status) return entry;
    return {status, "<unknown>", "<unknown>"};
}
__host__ inline const char *cublasGetStatusName(cublasStatus_t status) { return __bgc_cublas_describe(status).name; }
__host__ inline const char *cublasGetStatusString(cublasStatus_t status) { return __bgc_cublas_describe(status).text; }
