// Memory from a kernel's malloc outlives the launch, is reused once freed, and runs out.
#include <cstdio>

__device__ int *rows[256];
__device__ int total, refused;

__global__ void build(int length) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    rows[t] = t % 2 ? new int[length + t] : (int *)malloc((length + t) * sizeof(int));
    if (!rows[t]) atomicAdd(&refused, 1);
    else for (int i = 0; i < length + t; i += 100) rows[t][i] = t + i;
}

__global__ void consume(int length) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = 0; rows[t] && i < length + t; i += 100) atomicAdd(&total, rows[t][i]);
    if (t % 2) delete[] rows[t];
    else free(rows[t]);
}

__global__ void report() { printf("%d %d %d\n", total, refused, malloc(1 << 30) == nullptr); }

int main() {
    for (int round = 0; round < 12; round++) {
        build<<<4, 64>>>(1500);
        consume<<<4, 64>>>(1500);
    }
    report<<<1, 1>>>();
    cudaDeviceSynchronize();
}
