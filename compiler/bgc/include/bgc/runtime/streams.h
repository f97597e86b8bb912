// Streams and events. All work runs in the order in which it was issued.
#pragma once

#define CUDART_CB
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaEventWaitDefault 0
#define cudaEventRecordDefault 0
#define cudaEventRecordExternal 1

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef void (*cudaHostFn_t)(void *data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void *data);

__host__ cudaError_t cudaDeviceSynchronize();
__host__ inline cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }

__host__ cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority);
__host__ cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags);
__host__ cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority);
__host__ cudaError_t cudaStreamDestroy(cudaStream_t stream);
__host__ cudaError_t cudaStreamSynchronize(cudaStream_t stream);
__host__ cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0);
__host__ inline cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }
__host__ inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, 0);
}
__host__ inline cudaError_t cudaStreamCreate(cudaStream_t *stream) { return cudaStreamCreateWithPriority(stream, 0, 0); }
__host__ inline cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least) *least = 0;
    if (greatest) *greatest = -5;
    return __bgc_cuda_error();
}

enum cudaStreamCaptureStatus {
    cudaStreamCaptureStatusNone,
    cudaStreamCaptureStatusActive,
    cudaStreamCaptureStatusInvalidated,
};
__host__ cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status);
__host__ inline bool __bgc_is_captured(cudaStream_t stream) {
    cudaStreamCaptureStatus status;
    return !cudaStreamIsCapturing(stream, &status) && status;
}

__host__ cudaError_t __bgc_finish_stream(cudaStream_t stream);
// Gives whether a host function may be queued. If so, `fault` is what the work before it has met.
__host__ cudaError_t __bgc_reach_host_call(cudaStream_t stream, cudaError_t *fault);
__host__ cudaError_t __bgc_capture_host_call(cudaStream_t stream, cudaHostFn_t function, void *data);
__host__ inline cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    if (__bgc_is_captured(stream)) return __bgc_capture_host_call(stream, function, data);
    cudaError_t fault, status = __bgc_reach_host_call(stream, &fault);
    if (!status && !fault) function(data);
    return status;
}
__host__ inline cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                                  void *data, unsigned flags) {
    if (flags) return __bgc_require_flags(flags);
    cudaError_t fault, status = __bgc_reach_host_call(stream, &fault);
    if (!status) callback(stream, fault, data);
    return status;
}

__host__ cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
__host__ cudaError_t cudaEventDestroy(cudaEvent_t event);
__host__ cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0);
__host__ cudaError_t cudaEventSynchronize(cudaEvent_t event);
__host__ cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end);
__host__ cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream = 0, unsigned flags = 0);
__host__ inline cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }
__host__ inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags = 0) {
    return cudaEventCreateWithFlags(event, flags);
}
