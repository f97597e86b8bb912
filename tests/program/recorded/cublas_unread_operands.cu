// A factor of zero keeps a NaN out of the result, and a search passes over one.
#include <cmath>
#include <cstdio>
#include <cublas_v2.h>

float *a, *b, *c;

void show(const char *name, cublasStatus_t status) {
    cudaDeviceSynchronize();
    printf("%s: %d %g\n", name, status, c[0]);
    for (int i = 0; i < 8; i++) a[i] = NAN, b[i] = 1, c[i] = 3;
}

int main() {
    cublasHandle_t h;
    auto N = CUBLAS_OP_N;
    float zero = 0, two = 2, nan = NAN;
    cudaMallocManaged(&a, 32), cudaMallocManaged(&b, 32), cudaMallocManaged(&c, 32);
    cudaMemset(c, 0, 32);
    show("start", cublasCreate(&h));
    show("gemm", cublasSgemm(h, N, N, 2, 2, 2, &zero, a, 2, b, 2, &two, c, 2));
    show("gemm of null", cublasSgemm(h, N, N, 2, 2, 2, &zero, NULL, 2, NULL, 2, &two, c, 2));
    show("gemm of no depth", cublasSgemm(h, N, N, 2, 2, 0, &nan, a, 2, b, 2, &two, c, 2));
    show("gemv", cublasSgemv(h, N, 2, 2, &zero, a, 2, b, 1, &two, c, 1));
    show("axpy", cublasSaxpy(h, 2, &zero, a, 1, c, 1));
    show("ger", cublasSger(h, 2, 2, &zero, a, 1, b, 1, c, 2));
    show("geam in place", cublasSgeam(h, N, N, 2, 2, &two, c, 3, &two, b, 2, c, 2));
    int most, least;
    a[1] = 2, a[2] = 5, a[3] = 2;
    cublasIsamax(h, 4, a, 1, &most), cublasIsamin(h, 4, a, 1, &least);
    printf("%d %d\n", most, least);
}
