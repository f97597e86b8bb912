// A kernel's fault shows at the next wait, and from then on.
#include "show.h"

__global__ void store(int *out) { *out = 1; }

int main() {
    int *d, host = 7, count;
    cudaEvent_t event;
    cudaMalloc(&d, 4);
    cudaEventCreate(&event);
    store<<<1, 1>>>(nullptr);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaPeekAtLastError());
    SHOW(cudaMemcpy(&host, d, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMalloc(&d, 4));
    SHOW(cudaEventRecord(event));
    SHOW(cudaGetDeviceCount(&count));
    SHOW(cudaSetDevice(0));
    store<<<1, 1>>>(d);
    SHOW(cudaGetLastError());
    SHOW(cudaFree(d));
    printf("%d\n", host);
    SHOW(cudaDeviceReset());
    SHOW(cudaMalloc(&d, 4));
}
