// How the calls of cuBLAS and cuRAND fail.
#pragma once

// Warns at the program's call. The reason is a format, as printf's is.
__host__ void __bgc_library_error(const char *status, const char *reason, ...);
#define __BGC_FAIL(status, ...) (__bgc_library_error(#status, __VA_ARGS__), status)

__host__ cudaError_t __bgc_swap_last_error(cudaError_t error);

// Gives the error that `work` meets. A library has its own runtime, so cudaGetLastError does not see it.
template <class Work> __host__ cudaError_t __bgc_in_library(Work work) {
    cudaError_t programs = __bgc_swap_last_error(cudaSuccess);
    work();
    return __bgc_swap_last_error(programs);
}
