#include "show.h"

__global__ void plain(float *x) { *x = 1; }
__global__ void __launch_bounds__(192) bounded(float *x) { *x = 1; }
__global__ void tiled(float *x) {
    __shared__ float tile[5000];
    tile[threadIdx.x] = *x;
    __syncthreads();
    *x = tile[blockIdx.x];
}

int main() {
    cudaDeviceProp p;
    SHOW(cudaGetDeviceProperties(&p, 1));
    SHOW(cudaGetDeviceProperties(&p, 0));
    printf("%d.%d %d %d %d %d\n", p.major, p.minor, p.warpSize, p.multiProcessorCount, p.regsPerBlock,
           p.maxThreadsPerMultiProcessor);
    printf("%zu %zu %zu\n", p.sharedMemPerBlock, p.sharedMemPerMultiprocessor, p.totalConstMem);
    for (int i = 0; i < 3; i++) printf("%d %d %d\n", p.maxThreadsDim[i], p.maxGridSize[i], p.maxTexture3D[i]);
    printf("%d %d %d\n", p.maxTexture1D, p.maxTexture2D[0], p.maxTexture2D[1]);
    for (int attribute = 1; attribute <= 21; attribute++) {
        int value;
        cudaDeviceGetAttribute(&value, (cudaDeviceAttr)attribute, 0);
        printf("%d ", value);
    }
    for (int limit = 0; limit < 3; limit++) {
        size_t value;
        cudaDeviceGetLimit(&value, (cudaLimit)limit);
        printf("\nlimit %zu", value);
    }
    void (*kernels[])(float *) = {plain, bounded, tiled};
    for (auto kernel : kernels) {
        int blocks, threads;
        cudaFuncAttributes attributes;
        cudaFuncGetAttributes(&attributes, kernel);
        printf("\n%zu %d:", attributes.sharedSizeBytes, attributes.maxThreadsPerBlock);
        for (threads = 1; threads < 200; threads = threads * 3 + 6)
            for (int shared = 0; shared < 60000; shared = shared * 2 + 7001) {
                cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared);
                printf(" %d", blocks);
            }
        for (int most = 0; most < 1000; most += 300) {
            cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel, 0, most);
            printf(" %dx%d", blocks, threads);
        }
    }
    printf("\n");
    plain<<<1, 1, 50000>>>(nullptr);
    SHOW(cudaGetLastError());
    bounded<<<1, 256>>>(nullptr);
    SHOW(cudaGetLastError());
    plain<<<dim3(1, 70000), 1>>>(nullptr);
    SHOW(cudaGetLastError());
}
