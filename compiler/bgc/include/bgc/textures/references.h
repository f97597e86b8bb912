// Texture references, which CUDA 12 removed. The front end makes one at file scope managed.
#pragma once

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
    return reference.bind(memory, format, width, height, 0, pitch);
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
    return reference->bind(memory, *format, width, height, 0, pitch);
}
__host__ inline cudaError_t cudaBindTextureToArray(textureReference *reference, cudaArray_const_t array, const cudaChannelFormatDesc *) {
    return reference->bind(array);
}

__host__ inline cudaError_t cudaUnbindTexture(cudaTextureObject_t &reference) {
    return reference.data = nullptr, __bgc_cuda_error();
}
__host__ inline cudaError_t cudaUnbindTexture(textureReference *reference) { return cudaUnbindTexture(*reference); }

namespace __bgc_texture {

// What a texture reference of `T` gives: floats, if it normalises.
template <class T, cudaTextureReadMode mode> auto result() {
    constexpr int channels = sizeof(T) / sizeof(__bgc_channel<T>);
    if constexpr (mode == cudaReadModeElementType) return T();
    else if constexpr (channels == 4) return float4();
    else if constexpr (channels == 2) return float2();
    else if constexpr (__bgc_is_class<T>) return float1();
    else return float();
}
template <class T, cudaTextureReadMode mode> using Result = decltype(result<T, mode>());

}  // namespace __bgc_texture

template <class T, cudaTextureReadMode mode> __device__ auto tex1Dfetch(const texture<T, 1, mode> &t, int x) {
    return tex1Dfetch<__bgc_texture::Result<T, mode>>((const cudaTextureObject_t &)t, x);
}
template <class T, cudaTextureReadMode mode> __device__ auto tex1D(const texture<T, 1, mode> &t, float x) {
    return tex1D<__bgc_texture::Result<T, mode>>((const cudaTextureObject_t &)t, x);
}
template <class T, cudaTextureReadMode mode> __device__ auto tex2D(const texture<T, 2, mode> &t, float x, float y) {
    return tex2D<__bgc_texture::Result<T, mode>>((const cudaTextureObject_t &)t, x, y);
}
template <class T, cudaTextureReadMode mode>
__device__ auto tex3D(const texture<T, 3, mode> &t, float x, float y, float z) {
    return tex3D<__bgc_texture::Result<T, mode>>((const cudaTextureObject_t &)t, x, y, z);
}
