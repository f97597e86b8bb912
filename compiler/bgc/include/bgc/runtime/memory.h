// Allocating and freeing, and the advice that has nothing to change here.
#pragma once

#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaHostRegisterReadOnly 8
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4
#define cudaCpuDeviceId (-1)

__host__ cudaError_t cudaMalloc(void **pointer, size_t size);
__host__ cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags = cudaMemAttachGlobal);
__host__ cudaError_t cudaMallocHost(void **pointer, size_t size, unsigned flags = 0);
__host__ cudaError_t cudaFree(void *pointer);
__host__ cudaError_t cudaFreeHost(void *pointer);
__host__ cudaError_t cudaMemGetInfo(size_t *free, size_t *total);

template <class T> __host__ cudaError_t cudaMalloc(T **pointer, size_t size) {
    return cudaMalloc((void **)pointer, size);
}
template <class T>
__host__ cudaError_t cudaMallocManaged(T **pointer, size_t size, unsigned flags = cudaMemAttachGlobal) {
    return cudaMallocManaged((void **)pointer, size, flags);
}
template <class T> __host__ cudaError_t cudaMallocHost(T **pointer, size_t size, unsigned flags = 0) {
    return cudaMallocHost((void **)pointer, size, flags);
}
template <class T> __host__ cudaError_t cudaHostAlloc(T **pointer, size_t size, unsigned flags) {
    return cudaMallocHost((void **)pointer, size, flags);
}
__host__ cudaError_t __bgc_malloc_in_stream(void **pointer, size_t size, cudaStream_t stream);
template <class T> __host__ cudaError_t cudaMallocAsync(T **pointer, size_t size, cudaStream_t stream) {
    return __bgc_malloc_in_stream((void **)pointer, size, stream);
}
__host__ cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream);

struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };
inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) { return {width, height, depth}; }
inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline cudaPitchedPtr make_cudaPitchedPtr(void *pointer, size_t pitch, size_t xsize, size_t ysize) {
    return {pointer, pitch, xsize, ysize};
}

template <class T> __host__ cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height) {
    cudaError_t status = __bgc_give(pitch, height ? (width + 511) / 512 * 512 : 0);
    return status ? status : cudaMalloc((void **)pointer, *pitch * height);
}
__host__ inline cudaError_t cudaMalloc3D(cudaPitchedPtr *volume, cudaExtent extent) {
    volume->xsize = extent.width;
    volume->ysize = extent.height;
    return cudaMallocPitch(&volume->ptr, &volume->pitch, extent.width, extent.height * extent.depth);
}

enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
struct cudaPointerAttributes { cudaMemoryType type; int device; void *devicePointer, *hostPointer; };
__host__ cudaMemoryType __bgc_memory_type(const void *pointer);
__host__ bool __bgc_is_registered(const void *pointer);

__host__ inline cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
    cudaMemoryType type = __bgc_is_registered(pointer) ? cudaMemoryTypeHost : __bgc_memory_type(pointer);
    void *address = (void *)pointer;
    *attributes = {type, type ? 0 : -2, type ? address : nullptr, type == cudaMemoryTypeDevice ? nullptr : address};
    return __bgc_cuda_error();
}

// Registered memory can be copied. Unlike memory from cudaMallocHost, kernels cannot reach it.
__host__ cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags);
__host__ cudaError_t cudaHostUnregister(void *pointer);
template <class T> __host__ cudaError_t cudaHostGetDevicePointer(T **device, void *host, unsigned flags) {
    if (flags) return __bgc_require_flags(flags);
    if (__bgc_is_registered(host))
        __bgc_unsupported_call("bgc's kernels cannot reach memory from cudaHostRegister: allocate it with cudaHostAlloc");
    if (__bgc_memory_type(host) != cudaMemoryTypeHost) return __bgc_cuda_error(cudaErrorInvalidValue, "the memory is not from `cudaHostAlloc`");
    *device = (T *)host;
    return __bgc_cuda_error();
}

enum cudaMemLocationType {
    cudaMemLocationTypeInvalid,
    cudaMemLocationTypeDevice,
    cudaMemLocationTypeHost,
    cudaMemLocationTypeHostNuma,
    cudaMemLocationTypeHostNumaCurrent,
};
struct cudaMemLocation { cudaMemLocationType type; int id; };
enum cudaMemoryAdvise {
    cudaMemAdviseSetReadMostly = 1,
    cudaMemAdviseUnsetReadMostly,
    cudaMemAdviseSetPreferredLocation,
    cudaMemAdviseUnsetPreferredLocation,
    cudaMemAdviseSetAccessedBy,
    cudaMemAdviseUnsetAccessedBy,
};

__host__ cudaError_t __bgc_require_managed(const void *pointer, size_t size);
// Before CUDA 13, these took a device number in place of a location.
__host__ inline cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int, cudaStream_t = 0) {
    return __bgc_require_managed(pointer, size);
}
__host__ inline cudaError_t cudaMemAdvise(const void *pointer, size_t size, cudaMemoryAdvise, int) {
    return __bgc_require_managed(pointer, size);
}
__host__ inline cudaError_t __bgc_require_location(cudaMemLocation location, cudaError_t if_absent) {
    if (!location.type) return __bgc_cuda_error(cudaErrorInvalidValue, "the location has no type");
    bool is_absent = location.type == cudaMemLocationTypeDevice && location.id;
    return __bgc_cuda_error(is_absent ? if_absent : cudaSuccess, "the only device is 0, and the CPU is cudaMemLocationTypeHost");
}
__host__ inline cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, cudaMemLocation location,
                                                 unsigned flags, cudaStream_t = 0) {
    if (flags) return __bgc_require_flags(flags);
    cudaError_t status = __bgc_require_location(location, cudaErrorInvalidDevice);
    return status ? status : __bgc_require_managed(pointer, size);
}
__host__ inline cudaError_t cudaMemAdvise(const void *pointer, size_t size, cudaMemoryAdvise advice,
                                          cudaMemLocation location) {
    if (advice < cudaMemAdviseSetReadMostly || advice > cudaMemAdviseUnsetAccessedBy)
        return __bgc_cuda_error(cudaErrorInvalidValue, "the advice is no `cudaMemoryAdvise`");
    bool names_a_place = advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    cudaError_t status = __bgc_require_location(location, names_a_place ? cudaErrorInvalidValue : cudaSuccess);
    return status ? status : __bgc_require_managed(pointer, size);
}
__host__ cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size = 0,
                                              unsigned flags = cudaMemAttachSingle);

// A pool keeps nothing that was freed, so its threshold has nothing to change.
enum cudaMemAllocationType { cudaMemAllocationTypeInvalid, cudaMemAllocationTypePinned };
enum cudaMemAllocationHandleType { cudaMemHandleTypeNone };
struct cudaMemPoolProps { cudaMemAllocationType allocType; cudaMemAllocationHandleType handleTypes; cudaMemLocation location; size_t maxSize; };
enum cudaMemPoolAttr { cudaMemPoolAttrReleaseThreshold = 4 };
typedef struct CUmemPoolHandle_st { size_t threshold; } *cudaMemPool_t;
static CUmemPoolHandle_st __bgc_default_pool;

__host__ inline cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    return *pool = &__bgc_default_pool, __bgc_cuda_error(device ? cudaErrorInvalidDevice : cudaSuccess);
}
__host__ inline cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *) {
    return *pool = new CUmemPoolHandle_st(), __bgc_cuda_error();
}
__host__ inline cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    if (pool == &__bgc_default_pool) return __bgc_cuda_error(cudaErrorInvalidValue, "the default pool cannot be destroyed");
    return delete pool, __bgc_cuda_error();
}
__host__ inline cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr, void *value) {
    return pool->threshold = *(size_t *)value, __bgc_cuda_error();
}
__host__ inline cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr, void *value) {
    return *(size_t *)value = pool->threshold, __bgc_cuda_error();
}
__host__ inline cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t) { return __bgc_cuda_error(); }
template <class T> __host__ cudaError_t cudaMallocFromPoolAsync(T **pointer, size_t size, cudaMemPool_t, cudaStream_t stream) {
    return cudaMallocAsync(pointer, size, stream);
}
template <class T> __host__ cudaError_t cudaMallocAsync(T **pointer, size_t size, cudaMemPool_t, cudaStream_t stream) {
    return cudaMallocAsync(pointer, size, stream);
}
