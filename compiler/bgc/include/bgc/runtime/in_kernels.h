// The runtime as kernels call it. Child work runs in the order issued, so streams need no state.
#pragma once

__device__ inline cudaError_t cudaGetLastError() { return cudaSuccess; }
__device__ inline cudaError_t cudaPeekAtLastError() { return cudaSuccess; }
__device__ inline const char *cudaGetErrorString(cudaError_t error) { return error ? "unknown error" : "no error"; }

__device__ inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned) {
    return *stream = nullptr, cudaSuccess;
}
__device__ inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned) {
    return *event = nullptr, cudaSuccess;
}
__device__ inline cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
__device__ inline cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }
__device__ inline cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0) { return cudaSuccess; }
__device__ inline cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0) { return cudaSuccess; }

__device__ inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind,
                                              cudaStream_t stream = 0) {
    return __bgc_queue_copy(to, (void *)from, size, (size_t)stream), cudaSuccess;
}
__device__ inline cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t stream = 0) {
    return __bgc_queue_fill(to, byte, size, (size_t)stream), cudaSuccess;
}
__device__ inline cudaError_t cudaMemcpyPeerAsync(void *to, int, const void *from, int, size_t size,
                                                  cudaStream_t stream = 0) {
    return cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}
__device__ inline cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind) {
    return memcpy(to, from, size), cudaSuccess;
}

template <class T> __device__ cudaError_t cudaMalloc(T **pointer, size_t size) {
    return (*pointer = (T *)malloc(size)) ? cudaSuccess : cudaErrorMemoryAllocation;
}
__device__ inline cudaError_t cudaFree(void *pointer) { return free(pointer), cudaSuccess; }
