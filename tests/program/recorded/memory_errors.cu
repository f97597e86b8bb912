// What the memory calls return when they are misused.
#include "show.h"

__device__ int table[4] = {1, 2, 3, 4};
__constant__ float scale;

int main() {
    int host[64] = {}, *d = host, *pinned, *managed;
    size_t size;
    SHOW(cudaMalloc(&d, 0));
    printf("%d\n", d == nullptr);
    d = host;
    SHOW(cudaMalloc(&d, (size_t)1 << 50));
    printf("%d\n", d == nullptr);
    SHOW(cudaMalloc((void **)nullptr, 4));
    SHOW(cudaMallocManaged(&managed, 0));
    SHOW(cudaMallocHost(&pinned, 0));
    cudaMalloc(&d, 64);
    cudaMallocHost(&pinned, 64);
    cudaMallocManaged(&managed, 64);
    SHOW(cudaMemcpy(d, host, 68, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, d + 1, 64, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, d, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(d, 0, 68));
    SHOW(cudaMemset(host, 0, 4));
    SHOW(cudaMemset(pinned, 0, 64));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemcpy2D(d, 8, host, 16, 12, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(d, 32, host, 16, 16, 3, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToSymbol(table, host, 20));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 16));
    SHOW(cudaMemcpyToSymbol(&scale, host, 4));
    SHOW(cudaMemcpyToSymbol("scale", host, 4));
    SHOW(cudaMemcpyToSymbol(d, host, 4));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyFromSymbol(host, table, 8, 4));
    SHOW(cudaGetSymbolSize(&size, table));
    printf("%d %d %zu\n", host[0], host[1], size);
    SHOW(cudaMemPrefetchAsync(d, 64, {cudaMemLocationTypeDevice, 0}, 0));
    SHOW(cudaFree(nullptr));
    SHOW(cudaFree(host));
    SHOW(cudaFree(d + 1));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(d));
    SHOW(cudaFreeHost(managed));
    SHOW(cudaFree(d));
    SHOW(cudaFree(d));
    SHOW(cudaMemcpy(d, host, 4, cudaMemcpyHostToDevice));
    SHOW(cudaSetDevice(1));
    SHOW(cudaSetDevice(-1));
}
