// Calls that take a kernel: launches, attributes and occupancy.
#pragma once

__host__ cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                      size_t shared_bytes = 0, cudaStream_t stream = 0);
__host__ cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                                 size_t shared_bytes = 0, cudaStream_t stream = 0);
template <class T>
__host__ cudaError_t cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                      size_t shared_bytes = 0, cudaStream_t stream = 0) {
    return cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}
template <class T>
__host__ cudaError_t cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                                 size_t shared_bytes = 0, cudaStream_t stream = 0) {
    return cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}

struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes, preferredShmemCarveout;
};
enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
    cudaFuncAttributePreferredSharedMemoryCarveout = 9,
};
enum cudaSharedCarveout {
    cudaSharedmemCarveoutDefault = -1,
    cudaSharedmemCarveoutMaxL1 = 0,
    cudaSharedmemCarveoutMaxShared = 100,
};
enum cudaFuncCache { cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1, cudaFuncCachePreferEqual };
enum cudaSharedMemConfig {
    cudaSharedMemBankSizeDefault,
    cudaSharedMemBankSizeFourByte,
    cudaSharedMemBankSizeEightByte,
};

__host__ cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel);
__host__ cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value);
template <class T> __host__ cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel) {
    return cudaFuncGetAttributes(attributes, (const void *)kernel);
}
template <class T> __host__ cudaError_t cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute((const void *)kernel, attribute, value);
}

// Preferences, which the hardware is also free to ignore.
template <class T> __host__ cudaError_t cudaFuncSetCacheConfig(T *, cudaFuncCache) { return __bgc_cuda_error(); }
template <class T> __host__ cudaError_t cudaFuncSetSharedMemConfig(T *, cudaSharedMemConfig) { return __bgc_cuda_error(); }
__host__ cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference);
__host__ cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *preference);
__host__ inline cudaError_t cudaThreadSetCacheConfig(cudaFuncCache preference) { return cudaDeviceSetCacheConfig(preference); }
__host__ inline cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return __bgc_cuda_error(); }
__host__ inline cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *configuration) {
    return *configuration = cudaSharedMemBankSizeFourByte, __bgc_cuda_error();
}

__host__ cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads,
                                                                   size_t shared_bytes);
template <class T>
__host__ cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T *kernel, int threads,
                                                                   size_t shared_bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads, shared_bytes);
}
#define cudaOccupancyDefault 0
#define cudaOccupancyDisableCachingOverride 1
template <class T>
__host__ cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T *kernel, int threads,
                                                                            size_t shared_bytes, unsigned flags) {
    if (cudaError_t unknown = __bgc_require_flags(flags, cudaOccupancyDisableCachingOverride)) return unknown;
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads, shared_bytes);
}
// The largest block among those that keep the most threads resident.
template <class T, class SharedBytes>
__host__ cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *blocks, int *threads, T *kernel,
                                                                    SharedBytes shared_bytes, int most_threads = 0) {
    int processors, most_resident = 0;
    cudaError_t status = cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    *blocks = *threads = 0;
    for (int size = most_threads > 0 && most_threads < 1024 ? most_threads : 1024, count; size && !status; size = (size - 1) / 32 * 32) {
        status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, (const void *)kernel, size, shared_bytes(size));
        if (!status && count * size > most_resident) most_resident = count * size, *blocks = count * processors, *threads = size;
    }
    return status;
}
template <class T>
__host__ cudaError_t cudaOccupancyMaxPotentialBlockSize(int *blocks, int *threads, T *kernel,
                                                        size_t shared_bytes = 0, int most_threads = 0) {
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(blocks, threads, kernel, [=](int) { return shared_bytes; }, most_threads);
}
