// The checks of a call's arguments.
#pragma once

#include <bgc/cublas/status.h>
#include <bgc/library_errors.h>

enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };

namespace cublas {

__host__ inline cublasStatus_t no_handle() {
    return __BGC_FAIL(CUBLAS_STATUS_NOT_INITIALIZED, "the handle is null: `cublasCreate` makes one");
}

// Each check gives whether its argument is bad, so `||` stops at the first.
// As BLAS does, some routines print the bad argument's `place`, which counts from 1 after the handle.
struct Arguments {
    char precision;
    const char *routine;

    __host__ bool illegal(int place) const {
        if (routine) printf(" ** On entry to %c%-5s parameter number %d had an illegal value\n", precision, routine, place);
        return true;
    }
    __host__ bool below(int least, const char *name, int value, int place = 0) const {
        if (value >= least) return false;
        return __BGC_FAIL(CUBLAS_STATUS_INVALID_VALUE, "`%s` is %d, and must be at least %d", name, value, least), illegal(place);
    }
    __host__ bool zero(const char *name, int step, int place) const {
        return !step && (__BGC_FAIL(CUBLAS_STATUS_INVALID_VALUE, "`%s` is 0", name), illegal(place));
    }
    __host__ bool unknown(const char *name, cublasOperation_t operation, int place) const {
        if ((unsigned)operation <= CUBLAS_OP_C) return false;
        return __BGC_FAIL(CUBLAS_STATUS_INVALID_VALUE, "`%s` is %d, which is no `cublasOperation_t`", name, operation), illegal(place);
    }
    // `rows` and `columns` are those after the operation.
    __host__ bool too_short(const char *name, int leading, cublasOperation_t operation, int rows, int columns, int place = 0) const {
        int least = max(1, operation == CUBLAS_OP_N ? rows : columns);
        if (leading >= least) return false;
        const char *reason = "`%s` is %d, and must be at least %d: it is the step between columns, since cuBLAS is column-major";
        return __BGC_FAIL(CUBLAS_STATUS_INVALID_VALUE, reason, name, leading, least), illegal(place);
    }
};
template <class T> __host__ Arguments arguments_of(const char *routine) {
    return {sizeof(T) == 8 ? 'D' : sizeof(T) == 4 ? 'S' : 'H', routine};
}

__host__ inline bool lacks_factor(const void *alpha, const void *beta) {
    return !(alpha && beta) && __BGC_FAIL(CUBLAS_STATUS_INVALID_VALUE, "`%s` is null: pass a variable's address", alpha ? "beta" : "alpha");
}

}  // namespace cublas
