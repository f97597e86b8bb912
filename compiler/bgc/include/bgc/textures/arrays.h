// Channel formats, and CUDA arrays, which here are rows of elements with no gaps.
#pragma once

constexpr int cudaArrayDefault = 0, cudaArrayLayered = 1, cudaArraySurfaceLoadStore = 2, cudaArrayCubemap = 4;

enum cudaChannelFormatKind {
    cudaChannelFormatKindSigned,
    cudaChannelFormatKindUnsigned,
    cudaChannelFormatKindFloat,
    cudaChannelFormatKindNone,
};
struct cudaChannelFormatDesc { int x, y, z, w; cudaChannelFormatKind f; };

// The scalar in each channel of a texel's type: `float` for `float4`.
template <class T> auto __bgc_first_channel(T texel) {
    if constexpr (__bgc_is_class<T>) return texel.x;
    else return texel;
}
template <class T> using __bgc_channel = decltype(__bgc_first_channel(T()));

__host__ inline cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf() { return {16, 0, 0, 0, cudaChannelFormatKindFloat}; }
template <class T> constexpr cudaChannelFormatDesc cudaCreateChannelDesc() {
    typedef __bgc_channel<T> Channel;
    int bits = 8 * sizeof(Channel), count = sizeof(T) / sizeof(Channel);
    cudaChannelFormatKind kind = (Channel)0.5 ? cudaChannelFormatKindFloat
                               : (Channel)-1 < 0 ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind};
}

inline int __bgc_texel_bytes(const cudaChannelFormatDesc &format) {
    return (format.x + format.y + format.z + format.w) / 8;
}
__host__ inline cudaError_t __bgc_require_format(const cudaChannelFormatDesc &format) {
    bool bytes = format.x == 8 && format.f != cudaChannelFormatKindFloat;
    if ((bytes || format.x == 16 || format.x == 32) && format.f != cudaChannelFormatKindNone &&
        (format.y == format.x || !format.y) && format.z == format.w && (format.z == format.y || !format.z))
        return cudaSuccess;
    return __bgc_cuda_error(cudaErrorInvalidChannelDescriptor,
                            "a texel has 1, 2 or 4 channels of one width: integers of 8, 16 or 32 bits, or floats of 16 or 32");
}

struct cudaArray {
    char *data;
    cudaChannelFormatDesc format;
    cudaExtent extent;  // As given: a dimension that the array lacks is zero.
    unsigned flags;

    __host__ size_t pitch() const { return extent.width * __bgc_texel_bytes(format); }
    __host__ size_t rows() const { return extent.height ? extent.height : 1; }
    __host__ size_t slices() const { return extent.depth ? extent.depth : 1; }
    __host__ cudaPitchedPtr volume() const { return {data, pitch(), pitch(), rows()}; }
    __host__ char *at(size_t byte, size_t row) const { return data + row * pitch() + byte; }
};
typedef cudaArray *cudaArray_t;
typedef const cudaArray *cudaArray_const_t;

// Why no array can have this shape, or null.
__host__ inline const char *__bgc_shape_problem(cudaExtent extent, unsigned flags) {
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    bool is_layered = flags & cudaArrayLayered;
    if (!extent.width) return "an array needs a width";
    if (extent.width > device.maxTexture2D[0] || extent.height > device.maxTexture2D[1])
        return "the width or the height, which count elements, is above `maxTexture2D`";
    if (is_layered && !extent.depth) return "a layered array needs a depth, which counts its layers";
    if (!is_layered && extent.depth && !extent.height) return "an array with a depth needs a height, unless it is layered";
    if (flags & cudaArrayCubemap && (extent.width != extent.height || (is_layered ? extent.depth % 6 : extent.depth != 6)))
        return "a cube map has square faces, and a depth of 6 for each cube";
    return nullptr;
}

__host__ inline cudaError_t cudaMalloc3DArray(cudaArray_t *result, const cudaChannelFormatDesc *format,
                                              cudaExtent extent, unsigned flags = 0) {
    constexpr unsigned known_flags = 0xef;
    if (cudaError_t status = __bgc_require_format(*format)) return status;
    if (cudaError_t status = __bgc_require_flags(flags, known_flags)) return status;
    if (const char *problem = __bgc_shape_problem(extent, flags)) return __bgc_cuda_error(cudaErrorInvalidValue, problem);
    cudaArray array = {nullptr, *format, extent, flags};
    cudaError_t status = cudaMalloc(&array.data, array.pitch() * array.rows() * array.slices());
    *result = status ? nullptr : new cudaArray(array);
    return status;
}
__host__ inline cudaError_t cudaMallocArray(cudaArray_t *result, const cudaChannelFormatDesc *format, size_t width,
                                            size_t height = 0, unsigned flags = 0) {
    return cudaMalloc3DArray(result, format, {width, height, 0}, flags);
}
__host__ inline cudaError_t cudaFreeArray(cudaArray_t array) {
    cudaError_t status = cudaFree(array ? array->data : nullptr);
    delete array;
    return status;
}
__host__ inline cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *format, cudaExtent *extent, unsigned *flags, cudaArray_t array) {
    if (format) *format = array->format;
    if (extent) *extent = array->extent;
    if (flags) *flags = array->flags;
    return __bgc_cuda_error();
}
__host__ inline cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array) {
    return *format = array->format, __bgc_cuda_error();
}

// Of the array's side of a copy. `backwards` is the kind that has the host on that side.
__host__ inline cudaError_t __bgc_fits_row(cudaArray_const_t array, size_t byte, size_t width, cudaMemcpyKind kind,
                                           cudaMemcpyKind backwards) {
    if (kind == backwards) return __bgc_cuda_error(cudaErrorInvalidMemcpyDirection, "its kind is backwards: an array is on the device");
    if (byte + width <= array->pitch()) return cudaSuccess;
    return __bgc_cuda_error(cudaErrorInvalidValue, "the offset and the width, which are in bytes, pass the end of the array's rows");
}
__host__ inline cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t byte, size_t row, const void *from,
                                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                                     cudaStream_t stream = 0) {
    if (cudaError_t misfit = __bgc_fits_row(to, byte, width, kind, cudaMemcpyDeviceToHost)) return misfit;
    return cudaMemcpy2DAsync(to->at(byte, row), to->pitch(), from, pitch, width, height, kind, stream);
}
__host__ inline cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t byte, size_t row, const void *from, size_t pitch,
                                                size_t width, size_t height, cudaMemcpyKind kind) {
    if (cudaError_t misfit = __bgc_fits_row(to, byte, width, kind, cudaMemcpyDeviceToHost)) return misfit;
    return cudaMemcpy2D(to->at(byte, row), to->pitch(), from, pitch, width, height, kind);
}
__host__ inline cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t byte,
                                                       size_t row, size_t width, size_t height, cudaMemcpyKind kind,
                                                       cudaStream_t stream = 0) {
    if (cudaError_t misfit = __bgc_fits_row(from, byte, width, kind, cudaMemcpyHostToDevice)) return misfit;
    return cudaMemcpy2DAsync(to, pitch, from->at(byte, row), from->pitch(), width, height, kind, stream);
}
__host__ inline cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t byte, size_t row,
                                                  size_t width, size_t height, cudaMemcpyKind kind) {
    if (cudaError_t misfit = __bgc_fits_row(from, byte, width, kind, cudaMemcpyHostToDevice)) return misfit;
    return cudaMemcpy2D(to, pitch, from->at(byte, row), from->pitch(), width, height, kind);
}
__host__ inline cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_byte, size_t to_row, cudaArray_const_t from,
                                                     size_t byte, size_t row, size_t width, size_t height,
                                                     cudaMemcpyKind kind = cudaMemcpyDeviceToDevice) {
    if (cudaError_t misfit = __bgc_fits_row(from, byte, width, kind, cudaMemcpyHostToDevice)) return misfit;
    return cudaMemcpy2DToArray(to, to_byte, to_row, from->at(byte, row), from->pitch(), width, height, kind);
}
__host__ inline cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t byte, size_t row, const void *from, size_t size,
                                              cudaMemcpyKind kind) {
    return cudaMemcpy(to->at(byte, row), from, size, kind);
}
__host__ inline cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t byte, size_t row, size_t size,
                                                cudaMemcpyKind kind) {
    return cudaMemcpy(to, from->at(byte, row), size, kind);
}

struct cudaMemcpy3DParms {
    cudaArray *srcArray;
    cudaPos srcPos;
    cudaPitchedPtr srcPtr;
    cudaArray *dstArray;
    cudaPos dstPos;
    cudaPitchedPtr dstPtr;
    cudaExtent extent;
    cudaMemcpyKind kind;
};

__host__ inline char *__bgc_slice(cudaPitchedPtr volume, cudaPos corner, size_t element_size, size_t z) {
    return (char *)volume.ptr + ((corner.z + z) * volume.ysize + corner.y) * volume.pitch + corner.x * element_size;
}

// Of one side of a copy, whose `extent` has its width in bytes. Memory need not say how many rows it has.
__host__ inline cudaError_t __bgc_fits_volume(cudaArray_const_t array, cudaPitchedPtr volume, cudaPos corner,
                                              size_t element_size, cudaExtent extent) {
    if (!array && (extent.width > volume.pitch || (extent.depth > 1 && extent.height > volume.ysize)))
        return __bgc_cuda_error(cudaErrorInvalidPitchValue, "the extent is wider than the pitch, or has more rows than `ysize`");
    bool is_wide = corner.x * element_size + extent.width > volume.pitch;
    bool is_tall = (array || (corner.y && volume.ysize)) && corner.y + extent.height > volume.ysize;
    if (array && (is_wide || is_tall || corner.z + extent.depth > array->slices()))
        return __bgc_cuda_error(cudaErrorInvalidValue, "the region leaves the array, whose positions and extents count elements, not bytes");
    return is_wide || is_tall ? __bgc_cuda_error(cudaErrorInvalidValue, "the region leaves its rows or its slice") : cudaSuccess;
}

// Positions in an array count its elements, and so does the width if an array takes part.
__host__ inline cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *copy, cudaStream_t stream = 0) {
    size_t to_size = copy->dstArray ? __bgc_texel_bytes(copy->dstArray->format) : 1;
    size_t from_size = copy->srcArray ? __bgc_texel_bytes(copy->srcArray->format) : 1;
    cudaPitchedPtr to = copy->dstArray ? copy->dstArray->volume() : copy->dstPtr;
    cudaPitchedPtr from = copy->srcArray ? copy->srcArray->volume() : copy->srcPtr;
    size_t width = copy->extent.width * (copy->dstArray ? to_size : from_size);
    cudaExtent extent = {width, copy->extent.height, copy->extent.depth};
    cudaError_t status = __bgc_fits_volume(copy->dstArray, to, copy->dstPos, to_size, extent);
    if (!status) status = __bgc_fits_volume(copy->srcArray, from, copy->srcPos, from_size, extent);
    for (size_t z = 0; z < copy->extent.depth && !status; z++)
        status = cudaMemcpy2DAsync(__bgc_slice(to, copy->dstPos, to_size, z), to.pitch,
                                   __bgc_slice(from, copy->srcPos, from_size, z), from.pitch, width,
                                   copy->extent.height, copy->kind, stream);
    return status;
}
__host__ inline cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *copy) {
    cudaError_t status = cudaMemcpy3DAsync(copy);
    return status ? status : __bgc_finish_stream(0);
}
