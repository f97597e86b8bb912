#include <cstdio>
#include <cublas_v2.h>

template <class T> T *sequence(int n, int step) {
    T *values;
    cudaMallocManaged(&values, n * sizeof(T));
    for (int i = 0; i < n; i++) values[i] = i * step % 11 - 5;
    return values;
}

template <class T> void show(const char *name, int status, const T *values, int n) {
    cudaDeviceSynchronize();
    double weighted = 0;
    for (int i = 0; i < n; i++) weighted += values[i] * (i % 13 + 1.0);
    printf("%s %d: %g %g %.2f\n", name, status, (double)values[0], (double)values[n - 1], weighted);
}

int main() {
    cublasHandle_t h;
    cublasCreate(&h);
    const int n = 3000;
    float *x = sequence<float>(n, 3), *y = sequence<float>(n, 7), two = 2, zero = 0, half = 0.5f, result;
    int index;
    show("axpy", cublasSaxpy(h, 1000, &two, x, 3, y, -2), y, n);
    show("scal", cublasSscal(h, 700, &half, y, 2), y, n);
    show("swap", cublasSswap(h, 900, x, 1, y, 3), y, n);
    show("copy", cublasScopy(h, 10, x, -1, y, 1), y, n);
    show("rot", cublasSrot(h, 500, x, 1, y, 1, &two, &half), y, n);
    show("dot", cublasSdot(h, n, x, 1, y, 1, &result), &result, 1);
    show("asum", cublasSasum(h, 1500, y, 2, &result), &result, 1);
    show("nrm2", cublasSnrm2(h, n, y, 1, &result), &result, 1);
    show("amax", cublasIsamax(h, n, y, 1, &index), &index, 1);
    show("amin", cublasIsamin(h, 1000, y, 3, &index), &index, 1);
    show("empty", cublasIsamax(h, 0, y, 1, &index), &index, 1);

    float *a = sequence<float>(n, 5), *b = sequence<float>(n, 2), *c = sequence<float>(n, 4);
    for (int i = 0; i < 4; i++) {
        cublasOperation_t first = (cublasOperation_t)(i & 1), second = (cublasOperation_t)(i >> 1);
        show("gemm", cublasSgemm(h, first, second, 37, 21, 19, &two, a, 40, b, 23, &half, c, 41), c, n);
        show("gemv", cublasSgemv(h, first, 37, 21, &two, a, 40, b, i + 1, &half, c, 2 - i * 3), c, n);
        show("geam", cublasSgeam(h, first, second, 20, 9, &two, a, 40, &half, b, 23, c, 41), c, n);
    }
    show("ger", cublasSger(h, 30, 20, &two, a, 1, b, 2, c, 31), c, n);
    c[0] = 0.0f / zero;
    show("beta 0", cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 4, 4, 4, &two, a, 4, b, 4, &zero, c, 4), c, 16);
    show("batch", cublasSgemmStridedBatched(h, CUBLAS_OP_N, CUBLAS_OP_T, 5, 6, 7, &two, a, 5, 35, b, 6, 0, &zero,
                                            c, 5, 30, 4), c, 120);
    show("ex", cublasGemmEx(h, CUBLAS_OP_T, CUBLAS_OP_N, 8, 8, 8, &two, a, CUDA_R_32F, 8, b, CUDA_R_32F, 8, &zero, c,
                            CUDA_R_32F, 8, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT), c, 64);

    double *p = sequence<double>(n, 3), *q = sequence<double>(n, 5), *r = sequence<double>(n, 1), third = 0.375, sum;
    show("dgemm", cublasDgemm(h, CUBLAS_OP_N, CUBLAS_OP_T, 17, 18, 19, &third, p, 17, q, 18, &third, r, 17), r, n);
    show("ddot", cublasDdot(h, n, p, 1, r, 1, &sum), &sum, 1);

    float matrix[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, *scalars;
    show("set", cublasSetMatrix(3, 2, sizeof(float), matrix, 4, c, 5), c, 10);
    show("get", cublasGetVector(4, sizeof(float), c, 2, matrix, 3), matrix, 12);
    cudaMalloc(&scalars, sizeof(float));
    cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
    cublasSasum(h, 3, a, 1, scalars);
    show("device scalars", cublasSscal(h, 10, scalars, b, 1), b, 10);
    printf("%s %s\n", cublasGetStatusName(CUBLAS_STATUS_INVALID_VALUE), cublasGetStatusString(CUBLAS_STATUS_SUCCESS));
    printf("%d\n", cublasSaxpy(nullptr, 1, &two, x, 1, y, 1));
    printf("%d\n", cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 4, 4, 4, scalars, a, 3, b, 4, scalars, c, 4));
    printf("%d\n", cublasDestroy(h));
}
