#include <cublas_v2.h>
#include <stdio.h>

int main() {
    const int m = 2, k = 3, n = 2;
    const float a[m * k] = {1, 2, 3, 4, 5, 6}, b[k * n] = {7, 8, 9, 10, 11, 12};  // By rows.
    float *A, *B, *C;
    cudaMalloc(&A, sizeof a);
    cudaMalloc(&B, sizeof b);
    cudaMallocManaged(&C, m * n * sizeof(float));
    cudaMemcpy(A, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(B, b, sizeof b, cudaMemcpyHostToDevice);

    cublasHandle_t handle;
    cublasCreate(&handle);
    const float alpha = 1, beta = 0;
    // After each matrix comes the distance from one of its columns to the next.
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &alpha, B, n, A, k, &beta, C, n);
    cudaDeviceSynchronize();

    printf("Got %g %g / %g %g, and wanted 58 64 / 139 154\n", C[0], C[1], C[2], C[3]);
    bool right = C[0] == 58 && C[1] == 64 && C[2] == 139 && C[3] == 154;
    cublasDestroy(handle);
    cudaFree(A);
    cudaFree(B);
    cudaFree(C);
    return right ? 0 : 1;
}
