// How the calls of cuBLAS and cuRAND fail.
#pragma once

// Warns at the program's call. The reason is a format, as printf's is.
__host__ void __bgc_library_error(const char *status, const char *reason, ...);
#define __BGC_FAIL(status, ...) (__bgc_library_error(#status, __VA_ARGS__), status)

// The last two scalars that were read on the host. A fault finds its name here, so a good call needs no check.
struct __bgc_scalar { const char *name; const void *pointer; };
static __bgc_scalar __bgc_scalars[2];
template <class T> __host__ T __bgc_read_scalar(const char *name, const T *pointer) {
    __bgc_scalars[0] = __bgc_scalars[1], __bgc_scalars[1] = {name, pointer};
    return *pointer;
}

// Copies the argument `name`, which must be in device memory, to the host.
__host__ cudaError_t __bgc_fetch_table(void *to, const void *table, size_t size, const char *name);

__host__ cudaError_t __bgc_swap_last_error(cudaError_t error);

// Gives the error that `work` meets. A library has its own runtime, so cudaGetLastError does not see it.
template <class Work> __host__ cudaError_t __bgc_in_library(Work work) {
    cudaError_t programs = __bgc_swap_last_error(cudaSuccess);
    work();
    return __bgc_swap_last_error(programs);
}
