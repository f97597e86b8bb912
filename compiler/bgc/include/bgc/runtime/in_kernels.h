// The runtime as kernels call it. Child work runs in the order issued, so streams need no state.
#pragma once

// Each thread's last error, under a tag of who it is. bgc/runtime clears it after a launch.
__device__ unsigned __bgc_thread_errors[4096];

struct __bgc_error_slot {
    unsigned *word, tag;

    __device__ __bgc_error_slot() {
        unsigned threads = blockDim.x * blockDim.y * blockDim.z;
        unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
        unsigned thread = block * threads + __bgc_thread_rank();
        word = __bgc_thread_errors + thread % 4096;
        tag = (thread / 4096 + 1021 * threads + 65521 * gridDim.x) << 8;
    }

    __device__ cudaError_t peek() const {
        unsigned held = __bgc_atomic_add(word, 0u);
        return (held & ~255u) == tag ? (cudaError_t)(held & 255) : cudaSuccess;
    }
};

__device__ inline cudaError_t __bgc_thread_error(cudaError_t error) {
    __bgc_error_slot slot;
    return __bgc_atomic_exchange(slot.word, slot.tag | error), error;
}

__device__ inline cudaError_t cudaPeekAtLastError() { return __bgc_error_slot().peek(); }
__device__ inline cudaError_t cudaGetLastError() {
    cudaError_t error = cudaPeekAtLastError();
    if (error) __bgc_thread_error(cudaSuccess);
    return error;
}

__device__ inline const char *cudaGetErrorName(cudaError_t error) {
    switch (error) {
    case cudaSuccess: return "cudaSuccess";
    case cudaErrorInvalidValue: return "cudaErrorInvalidValue";
    case cudaErrorMemoryAllocation: return "cudaErrorMemoryAllocation";
    case cudaErrorInvalidConfiguration: return "cudaErrorInvalidConfiguration";
    case cudaErrorInvalidMemcpyDirection: return "cudaErrorInvalidMemcpyDirection";
    default: return "cudaErrorUnknown";
    }
}
__device__ inline const char *cudaGetErrorString(cudaError_t error) {
    switch (error) {
    case cudaSuccess: return "no error";
    case cudaErrorInvalidValue: return "invalid argument";
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorInvalidConfiguration: return "invalid configuration argument";
    case cudaErrorInvalidMemcpyDirection: return "invalid copy direction for memcpy";
    default: return "unknown error";
    }
}

// The front end calls it with every launch in device code. The last two are the kernel's own limits.
// It must refuse what bgc/analysis/geometry.py does.
__device__ inline void __bgc_check_child_launch(unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x,
                                                unsigned y, unsigned z, size_t shared_bytes, int most_threads,
                                                int shared_room) {
    bool grid_fits = grid_x - 1 < 0x7fffffff && grid_y - 1 < 65535 && grid_z - 1 < 65535;
    bool block_fits = x - 1 < 1024 && y - 1 < 1024 && z - 1 < 64 && (int)(x * y * z) <= most_threads;
    bool shared_fits = shared_room >= 0 && shared_bytes <= (size_t)shared_room;
    if (!grid_fits || !block_fits || !shared_fits) __bgc_thread_error(cudaErrorInvalidConfiguration);
}

// A copy on this stream asks for all that the grid has queued to be done now, and then says so.
#define __BGC_WAITING_STREAM 5
__device__ unsigned __bgc_waits_asked, __bgc_waits_served;

__device__ inline void __bgc_wait_for_children() {
    unsigned ticket = __bgc_atomic_add(&__bgc_waits_asked, 1u);
    __bgc_queue_copy(&__bgc_waits_served, &__bgc_waits_asked, sizeof(unsigned), __BGC_WAITING_STREAM);
    while ((int)(__bgc_atomic_add(&__bgc_waits_served, 0u) - ticket) <= 0) {}
}

// CUDA 12 removed it, but older courses use it.
__device__ inline cudaError_t cudaDeviceSynchronize() { return __bgc_wait_for_children(), cudaSuccess; }

__device__ inline cudaError_t cudaGetDevice(int *device) { return *device = 0, cudaSuccess; }
__device__ inline cudaError_t cudaGetDeviceCount(int *count) { return *count = 1, cudaSuccess; }

__device__ inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned) {
    return *stream = nullptr, cudaSuccess;
}
__device__ inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    *event = nullptr;
    return flags & cudaEventDisableTiming ? cudaSuccess : __bgc_thread_error(cudaErrorInvalidValue);
}
__device__ inline cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
__device__ inline cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }
__device__ inline cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0) { return cudaSuccess; }
__device__ inline cudaError_t cudaEventRecordWithFlags(cudaEvent_t, cudaStream_t = 0, unsigned = 0) { return cudaSuccess; }
__device__ inline cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0) { return cudaSuccess; }

// The hardware's device runtime lacks these. Here they mean what they do on the host.
__device__ inline cudaError_t cudaStreamCreate(cudaStream_t *stream) { return *stream = nullptr, cudaSuccess; }
__device__ inline cudaError_t cudaEventCreate(cudaEvent_t *event) { return *event = nullptr, cudaSuccess; }
__device__ inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaDeviceSynchronize(); }
__device__ inline cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaDeviceSynchronize(); }

__device__ inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                                              cudaStream_t stream = 0) {
    if (kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
        return __bgc_thread_error(cudaErrorInvalidMemcpyDirection);
    return __bgc_queue_copy(to, (void *)from, size, (size_t)stream), cudaSuccess;
}
__device__ inline cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                                size_t width, size_t height, cudaMemcpyKind kind,
                                                cudaStream_t stream = 0) {
    cudaError_t error = cudaSuccess;
    for (size_t row = 0; row < height; row++)
        error = cudaMemcpyAsync((char *)to + row * to_pitch, (const char *)from + row * from_pitch, width, kind, stream);
    return error;
}
__device__ inline cudaError_t cudaMemcpyPeerAsync(void *to, int, const void *from, int, size_t size,
                                                  cudaStream_t stream = 0) {
    return cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}
// It follows what the grid has queued, and is done when it returns.
__device__ inline cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind) {
    cudaError_t error = cudaMemcpyAsync(to, from, size, kind);
    return error ? error : cudaDeviceSynchronize();
}

// As on the hardware, it writes zeros whatever the byte; the runtime warns of any other.
__device__ inline cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t stream = 0) {
    return __bgc_queue_fill(to, byte, size, (size_t)stream), cudaSuccess;
}
__device__ inline cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height,
                                                cudaStream_t stream = 0) {
    for (size_t row = 0; row < height; row++) cudaMemsetAsync((char *)to + row * pitch, byte, width, stream);
    return cudaSuccess;
}

template <class T> __device__ cudaError_t cudaMalloc(T **pointer, size_t size) {
    return (*pointer = (T *)malloc(size)) ? cudaSuccess : __bgc_thread_error(cudaErrorMemoryAllocation);
}
__device__ inline cudaError_t cudaFree(void *pointer) { return free(pointer), cudaSuccess; }
