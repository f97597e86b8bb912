// Making textures and surfaces. An object is a description of its memory, passed by value, so that
// the compiler sees which buffer a kernel reads. bgc/api/texture.py makes the same from an array.
#pragma once

enum cudaTextureAddressMode { cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder };
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaResourceType {
    cudaResourceTypeArray,
    cudaResourceTypeMipmappedArray,
    cudaResourceTypeLinear,
    cudaResourceTypePitch2D,
};

struct cudaResourceDesc {
    cudaResourceType resType;
    union {
        struct { cudaArray_t array; } array;
        struct { void *devPtr; cudaChannelFormatDesc desc; size_t sizeInBytes; } linear;
        struct { void *devPtr; cudaChannelFormatDesc desc; size_t width, height, pitchInBytes; } pitch2D;
    } res;
};

struct cudaTextureDesc {
    cudaTextureAddressMode addressMode[3];
    cudaTextureFilterMode filterMode;
    cudaTextureReadMode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
    cudaTextureFilterMode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization, seamlessCubemap;
};

// Its settings have the names that programs use for those of a texture reference.
struct cudaTextureObject_t {
    void *data;
    int size[3], pitch;
    cudaChannelFormatDesc channelDesc;
    cudaTextureAddressMode addressMode[3];
    cudaTextureFilterMode filterMode;
    cudaTextureReadMode readMode;
    int normalized;
    float borderColor[4];

    // In CUDA it is an integer, which programs set to zero and test.
    cudaTextureObject_t() = default;
    cudaTextureObject_t(int) : data(nullptr) {}
    explicit operator bool() const { return data != nullptr; }
    bool operator==(const cudaTextureObject_t &other) const { return data == other.data; }
    bool operator!=(const cudaTextureObject_t &other) const { return data != other.data; }

    __host__ cudaError_t bind(const void *memory, cudaChannelFormatDesc format, size_t width, size_t height,
                              size_t depth, size_t row_bytes) {
        if (cudaError_t status = __bgc_require_format(format)) return status;
        if (row_bytes && !width) return __bgc_cuda_error(cudaErrorInvalidValue, "its rows have no width");
        if (!__bgc_memory_type(memory)) return __bgc_cuda_error(cudaErrorInvalidValue, "its memory is not on the device");
        bool is_scaled = readMode == cudaReadModeNormalizedFloat, can_scale = format.x < 32;
        if (filterMode == cudaFilterModeLinear && format.f != cudaChannelFormatKindFloat && !(is_scaled && can_scale))
            return __bgc_cuda_error(cudaErrorInvalidFilterSetting, "linear filtering needs floats, or small integers with `cudaReadModeNormalizedFloat`");
        if (is_scaled && !can_scale)
            return __bgc_cuda_error(cudaErrorInvalidNormSetting, "`cudaReadModeNormalizedFloat` is for integers of 8 or 16 bits");
        data = (void *)memory, channelDesc = format, pitch = row_bytes;
        size[0] = width, size[1] = height, size[2] = depth;
        return __bgc_cuda_error();
    }
    __host__ cudaError_t bind(const void *memory, cudaChannelFormatDesc format, size_t bytes) {
        return bind(memory, format, bytes / max(1, __bgc_texel_bytes(format)), 1, 1, 0);
    }
    __host__ cudaError_t bind(cudaArray_const_t array) {
        return bind(array->data, array->format, array->extent.width, array->rows(), array->slices(), array->pitch());
    }
};
typedef cudaTextureObject_t cudaSurfaceObject_t, CUtexObject, CUsurfObject;

__host__ inline cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object, const cudaResourceDesc *resource,
                                                    const cudaTextureDesc *settings, const struct cudaResourceViewDesc *) {
    if (settings->sRGB) __bgc_unsupported_call("bgc's textures do not convert from sRGB");
    if (settings->seamlessCubemap) __bgc_unsupported_call("bgc's cube maps do not filter across their faces' edges");
    memcpy(object->addressMode, settings->addressMode, sizeof object->addressMode);
    memcpy(object->borderColor, settings->borderColor, sizeof object->borderColor);
    object->readMode = settings->readMode;
    object->normalized = settings->normalizedCoords;
    object->filterMode = settings->filterMode;
    bool are_known = (unsigned)settings->filterMode <= cudaFilterModeLinear && (unsigned)settings->addressMode[0] <= cudaAddressModeBorder;
    if (!are_known && resource->resType != cudaResourceTypeLinear)
        return __bgc_cuda_error(cudaErrorInvalidValue, "its filter mode or address mode does not exist");
    auto &linear = resource->res.linear;
    auto &rows = resource->res.pitch2D;
    switch (resource->resType) {
    case cudaResourceTypeArray:
        if (!resource->res.array.array) return __bgc_cuda_error(cudaErrorInvalidResourceHandle, "the resource has no array");
        return object->bind(resource->res.array.array);
    case cudaResourceTypeLinear: {
        if ((size_t)linear.devPtr % 512) return __bgc_cuda_error(cudaErrorInvalidValue, "its memory must start on 512 bytes, as an allocation does");
        cudaError_t status = object->bind(linear.devPtr, linear.desc, linear.sizeInBytes);
        object->filterMode = cudaFilterModePoint;  // The filter is checked against the format, and then ignored.
        return status;
    }
    case cudaResourceTypePitch2D:
        if (rows.pitchInBytes % 32 || (size_t)rows.devPtr % 512)
            return __bgc_cuda_error(cudaErrorInvalidValue, "its rows must start on 512 bytes, with a pitch that is a multiple of 32, as from cudaMallocPitch");
        return object->bind(rows.devPtr, rows.desc, rows.width, rows.height, 1, rows.pitchInBytes);
    default: return __bgc_cuda_error(cudaErrorInvalidValue);
    }
}
__host__ inline cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *object, const cudaResourceDesc *resource) {
    if (resource->resType != cudaResourceTypeArray) return __bgc_cuda_error(cudaErrorInvalidValue, "a surface needs a CUDA array");
    cudaTextureDesc settings = {};
    return cudaCreateTextureObject(object, resource, &settings, nullptr);
}
__host__ inline cudaError_t cudaDestroyTextureObject(cudaTextureObject_t) { return __bgc_cuda_error(); }
__host__ inline cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t) { return __bgc_cuda_error(); }

// Texture references, which CUDA 12 removed. The front end makes one at file scope managed.
constexpr int cudaTextureType1D = 1, cudaTextureType2D = 2, cudaTextureType3D = 3;

template <class T, int dimensions = 1, cudaTextureReadMode mode = cudaReadModeElementType>
struct texture : cudaTextureObject_t {
    constexpr texture(int normalise = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
                      cudaTextureAddressMode address = cudaAddressModeClamp)
        : cudaTextureObject_t() {
        normalized = normalise, filterMode = filter, readMode = mode, channelDesc = cudaCreateChannelDesc<T>();
        addressMode[0] = addressMode[1] = addressMode[2] = address;
    }
};
typedef cudaTextureObject_t textureReference;

template <class T, int dimensions, cudaTextureReadMode mode>
__host__ cudaError_t cudaBindTexture(size_t *offset, texture<T, dimensions, mode> &reference, const void *memory,
                                     const cudaChannelFormatDesc &format, size_t bytes = UINT_MAX) {
    if (offset) *offset = 0;
    return reference.bind(memory, format, bytes);
}
template <class T, int dimensions, cudaTextureReadMode mode>
__host__ cudaError_t cudaBindTexture(size_t *offset, texture<T, dimensions, mode> &reference, const void *memory,
                                     size_t bytes = UINT_MAX) {
    return cudaBindTexture(offset, reference, memory, cudaCreateChannelDesc<T>(), bytes);
}
template <class T, int dimensions, cudaTextureReadMode mode>
__host__ cudaError_t cudaBindTexture2D(size_t *offset, texture<T, dimensions, mode> &reference, const void *memory,
                                       const cudaChannelFormatDesc &format, size_t width, size_t height, size_t pitch) {
    if (offset) *offset = 0;
    return reference.bind(memory, format, width, height, 1, pitch);
}
template <class T, int dimensions, cudaTextureReadMode mode>
__host__ cudaError_t cudaBindTexture2D(size_t *offset, texture<T, dimensions, mode> &reference, const void *memory,
                                       size_t width, size_t height, size_t pitch) {
    return cudaBindTexture2D(offset, reference, memory, cudaCreateChannelDesc<T>(), width, height, pitch);
}
template <class T, int dimensions, cudaTextureReadMode mode>
__host__ cudaError_t cudaBindTextureToArray(texture<T, dimensions, mode> &reference, cudaArray_const_t array,
                                            const cudaChannelFormatDesc & = {}) {
    return reference.bind(array);
}
// The same calls as C spells them.
__host__ inline cudaError_t cudaBindTexture(size_t *offset, textureReference *reference, const void *memory,
                                            const cudaChannelFormatDesc *format, size_t bytes = UINT_MAX) {
    if (offset) *offset = 0;
    return reference->bind(memory, *format, bytes);
}
__host__ inline cudaError_t cudaBindTexture2D(size_t *offset, textureReference *reference, const void *memory,
                                              const cudaChannelFormatDesc *format, size_t width, size_t height, size_t pitch) {
    if (offset) *offset = 0;
    return reference->bind(memory, *format, width, height, 1, pitch);
}
__host__ inline cudaError_t cudaBindTextureToArray(textureReference *reference, cudaArray_const_t array, const cudaChannelFormatDesc *) {
    return reference->bind(array);
}

__host__ inline cudaError_t cudaUnbindTexture(cudaTextureObject_t &reference) {
    return reference.data = nullptr, __bgc_cuda_error();
}
__host__ inline cudaError_t cudaUnbindTexture(textureReference *reference) { return cudaUnbindTexture(*reference); }
