#include <cublas_v2.h>
#include <cstdio>

void show(const char *label, const float *numbers, int count) {
    cudaDeviceSynchronize();
    printf("%s:", label);
    for (int i = 0; i < count; i++) printf(" %.5g", numbers[i]);
    printf("\n");
}

int main() {
    cublasHandle_t handle;
    cublasCreate_v2(&handle);
    float *m;
    cudaMallocManaged(&m, 64 * sizeof(float));

    const float sides[][2] = {{3, 4}, {-4, 3}, {0, -2}, {5, 0}, {0, 0}};
    for (auto &side : sides) {
        float r[4] = {side[0], side[1]};
        cublasSrotg(handle, r, r + 1, r + 2, r + 3);
        show("rotg", r, 4);
    }
    const float weighted[][4] = {{2, 1, 3, 1}, {1, 2, 1, 3}, {1, 1, 2, 0}, {1e9, 1, 2, 1}, {1, 1e-9, 1, 2}};
    for (auto &given : weighted) {
        float r[9] = {given[0], given[1], given[2], given[3]};
        cublasSrotmg(handle, r, r + 1, r + 2, r + 3, r + 4);
        m[0] = 1, m[1] = 2, m[2] = 5, m[3] = 7;
        cublasSrotm(handle, 2, m, 1, m + 2, 1, r + 4);
        show("rotmg", r, 5), show("rotm", m, 4);
    }
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    m[0] = 5, m[1] = 12;
    cublasSrotg(handle, m, m + 1, m + 2, m + 3);
    show("rotg on the device", m, 4);
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);

    float **tables, one = 1, zero = 0, back[4];
    cudaMallocManaged(&tables, 6 * sizeof(float *));
    for (int i = 0; i < 16; i++) m[i] = i % 7;
    for (int i = 0; i < 6; i++) tables[i] = m + 4 * (i ^ 1);
    cublasSgemmBatched(handle, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 2, &one, tables, 2, tables + 2, 2, &zero, tables + 4, 2, 2);
    show("batched", m + 16, 8);
    cublasGemmStridedBatchedEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 2, &one, m, CUDA_R_32F, 2, 4, m + 8, CUDA_R_32F, 2, 0,
                               &one, m + 16, CUDA_R_32F, 2, 4, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cublasGetVectorAsync(4, sizeof(float), m + 16, 2, back, 1, stream);
    show("strided", back, 4);
}
