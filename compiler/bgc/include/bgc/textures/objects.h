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
    int size[3], pitch;  // Linear memory has a pitch of 0. A flat array and pitched memory have a depth of 0.
    cudaChannelFormatDesc channelDesc;
    cudaTextureAddressMode addressMode[3];
    cudaTextureFilterMode filterMode;
    cudaTextureReadMode readMode;
    int normalized;
    float borderColor[4];

    // In CUDA it is an integer, which programs set to zero and test.
    cudaTextureObject_t() = default;
    cudaTextureObject_t(int) : data(nullptr), size{1, 1, 1} {}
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
        for (int i = 0; i < 4; i++) borderColor[i] = i * format.x < 8 * __bgc_texel_bytes(format) ? as_texel(borderColor[i]) : 0;
        return __bgc_cuda_error();
    }
    __host__ cudaError_t bind(const void *memory, cudaChannelFormatDesc format, size_t bytes) {
        return bind(memory, format, bytes / max(1, __bgc_texel_bytes(format)), 1, 1, 0);
    }
    __host__ cudaError_t bind(cudaArray_const_t array) {
        return bind(array->data, array->format, array->extent.width, array->rows(), array->extent.depth, array->pitch());
    }

    // The unit keeps the border as a texel. It cuts a half short, and for plain integers takes the float's low bits.
    __host__ float as_texel(float colour) const {
        int bits = channelDesc.x, is_signed = channelDesc.f == cudaChannelFormatKindSigned;
        unsigned word = __bgc_f32_bits(colour);
        if (bits == 32) return colour;
        if (channelDesc.f == cudaChannelFormatKindFloat) return __bgc_f32_from_bits(word & ~0x1fffu);
        if (readMode == cudaReadModeElementType)
            return __bgc_f32_from_bits(is_signed ? (int)word << (32 - bits) >> (32 - bits) : word & ((1u << bits) - 1));
        float most = (1 << (bits - is_signed)) - 1;
        float scaled = __bgc_fmin(__bgc_fmax(colour, -(float)is_signed), 1.0f) * most;
        int steps = __bgc_ceil(__bgc_fabs(scaled) - 0.5f);
        return (scaled < 0 ? -steps : steps) / most;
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
        return object->bind(rows.devPtr, rows.desc, rows.width, rows.height, 0, rows.pitchInBytes);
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
