// Reading textures in kernels, with the arithmetic of the texture unit.
#pragma once

namespace __bgc_texture {

// What the unit returns for a channel: 32 bits, of an integer or of a float.
__device__ inline unsigned load(const cudaTextureObject_t &t, int x, int y, int z, int channel) {
    int bits = t.channelDesc.x, bytes = __bgc_texel_bytes(t.channelDesc);
    if (channel * bits >= 8 * bytes) return 0;
    size_t index = (size_t)(z * t.size[1] + y) * t.pitch + (size_t)x * bytes + channel * bits / 8;
    const unsigned char *place = (const unsigned char *)t.data + index;
    if (bits == 32) return *(const unsigned *)place;
    int value = bits == 8 ? *place : *(const unsigned short *)place, is_signed = t.channelDesc.f == cudaChannelFormatKindSigned;
    if (t.channelDesc.f == cudaChannelFormatKindFloat) return __bgc_f32_bits(__bgc_from_half(value));
    if (is_signed) value = value << (32 - bits) >> (32 - bits);
    if (t.readMode == cudaReadModeElementType) return value;
    return __bgc_f32_bits(__bgc_fmax(-1.0f, (float)value / ((1 << (bits - is_signed)) - 1)));
}

#define __BGC_SHAPE "and the fetch's shape: linear memory for tex1Dfetch alone, and a depth only for 3D or layers"
// The unit converts nothing for the type that is asked for: it would give the same bits, as nonsense.
// It is one test with no short circuit: each more branch that can stop makes a shader far slower to compile.
template <class Channel> __device__ void require_type(const cudaTextureObject_t &t, bool has_shape) {
    bool gives_floats = (t.channelDesc.f == cudaChannelFormatKindFloat) | (t.readMode == cudaReadModeNormalizedFloat);
    if constexpr ((Channel)0.5 != 0) {
        if (!(has_shape & gives_floats))
            __bgc_assert_fail("the texture has floats or cudaReadModeNormalizedFloat, " __BGC_SHAPE);
    } else {
        // Programs do take the bits of whole floats, since that is how they fetch doubles.
        if (!has_shape | (gives_floats & (t.channelDesc.x < 32)) | (t.channelDesc.x > 8 * (int)sizeof(Channel)))
            __bgc_assert_fail("the texture has cudaReadModeElementType and integers no wider than those fetched, " __BGC_SHAPE);
    }
}
#undef __BGC_SHAPE

template <class T, class Channels> __device__ T gather(const cudaTextureObject_t &t, bool has_shape, Channels channel) {
    typedef __bgc_channel<T> Channel;
    static_assert(sizeof(Channel) <= 4 && sizeof(T) != 3 * sizeof(Channel),
                  "a fetch gives 1, 2 or 4 channels of up to 32 bits: fetch a `float4` for a `float3`, or an `int2` for a `double`");
    if (!t.data) return T();  // As on the hardware, for a texture that was never made.
    require_type<Channel>(t, has_shape);
    auto read = [&](int i) {
        if constexpr ((Channel)0.5 != 0) return __bgc_f32_from_bits(channel(i));
        else return (Channel)channel(i);
    };
    if constexpr (sizeof(T) == 4 * sizeof(Channel)) return {read(0), read(1), read(2), read(3)};
    else if constexpr (sizeof(T) == 2 * sizeof(Channel)) return {read(0), read(1)};
    else return {read(0)};
}

// The two texels around a coordinate, where -1 is the border, and the second's weight in 256ths.
struct Axis { int low, high, weight; };

__device__ inline int address(int i, int size, cudaTextureAddressMode mode) {
    if (mode == cudaAddressModeBorder) return i < size && i >= 0 ? i : -1;
    if (mode == cudaAddressModeClamp) return __bgc_max(0, __bgc_min(i, size - 1));
    i = (i + 2 * size) % (2 * size);
    return i < size ? i : mode == cudaAddressModeWrap ? i - size : 2 * size - 1 - i;
}

__device__ inline Axis locate(const cudaTextureObject_t &t, int axis, float coordinate) {
    int size = t.size[axis];
    cudaTextureAddressMode mode = t.addressMode[axis];
    if (mode == cudaAddressModeWrap || mode == cudaAddressModeMirror) {
        if (t.normalized) coordinate -= 2 * __bgc_floor(coordinate / 2);
        else mode = cudaAddressModeClamp;
    }
    coordinate = __bgc_fmin(__bgc_fmax(t.normalized ? coordinate * size : coordinate, -2.0f), 2.0f * size + 2);
    int fixed = t.filterMode == cudaFilterModeLinear ? (int)__bgc_floor(coordinate * 256 - 127.5f)
                                                     : (int)__bgc_floor(coordinate) * 256;
    return {address(fixed >> 8, size, mode), address((fixed >> 8) + 1, size, mode), fixed & 255};
}

// The unit splits a weight of 256 along z, then x, then y, and rounds at each step.
__device__ inline int corner_weight(Axis x, Axis y, Axis z, int corner) {
    int weight = corner & 4 ? z.weight : 256 - z.weight, upper = (weight * x.weight + 128) >> 8;
    weight = corner & 1 ? upper : weight - upper;
    upper = (weight * y.weight + 127 + (corner & 1)) >> 8;
    return corner & 2 ? upper : weight - upper;
}

__device__ inline unsigned texel(const cudaTextureObject_t &t, int x, int y, int z, int channel) {
    return (x | y | z) < 0 ? __bgc_f32_bits(t.borderColor[channel]) : load(t, x, y, z, channel);
}

template <class T, int dimensions> __device__ T sample(const cudaTextureObject_t &t, Axis x, Axis y, Axis z, bool has_shape = true) {
    return gather<T>(t, has_shape & (t.pitch != 0), [&](int channel) {
        if (t.filterMode == cudaFilterModePoint) return texel(t, x.low, y.low, z.low, channel);
        float sum = 0;
        for (int corner = 0; corner < 1 << dimensions; corner++)
            if (int weight = corner_weight(x, y, z, corner))
                sum += weight * 0x1p-8f * __bgc_f32_from_bits(texel(t, corner & 1 ? x.high : x.low,
                    corner & 2 ? y.high : y.low, corner & 4 ? z.high : z.low, channel));
        return __bgc_f32_bits(sum);
    });
}

__device__ inline Axis layer(const cudaTextureObject_t &t, int index) {
    return {address(index, t.size[2], cudaAddressModeClamp)};
}

}  // namespace __bgc_texture

template <class T> __device__ T tex1Dfetch(const cudaTextureObject_t &t, int x) {
    return __bgc_texture::gather<T>(t, t.size[2] == 1, [&](int channel) {
        return x >= 0 && x < t.size[0] ? __bgc_texture::load(t, x, 0, 0, channel) : 0;
    });
}
template <class T> __device__ T tex1D(const cudaTextureObject_t &t, float x) {
    using namespace __bgc_texture;
    return sample<T, 2>(t, locate(t, 0, x), locate(t, 1, 0), {}, t.size[2] <= 1);
}
template <class T> __device__ T tex2D(const cudaTextureObject_t &t, float x, float y) {
    using namespace __bgc_texture;
    return sample<T, 2>(t, locate(t, 0, x), locate(t, 1, y), {}, t.size[2] <= 1);
}
template <class T> __device__ T tex3D(const cudaTextureObject_t &t, float x, float y, float z) {
    using namespace __bgc_texture;
    return sample<T, 3>(t, locate(t, 0, x), locate(t, 1, y), locate(t, 2, z), t.size[2] > 0);
}
template <class T> __device__ T tex2DLayered(const cudaTextureObject_t &t, float x, float y, int index) {
    using namespace __bgc_texture;
    return sample<T, 2>(t, locate(t, 0, x), locate(t, 1, y), layer(t, index));
}
template <class T> __device__ T tex1DLayered(const cudaTextureObject_t &t, float x, int index) {
    return tex2DLayered<T>(t, x, 0, index);
}

// A cube is six layers: +x, -x, +y, -y, +z and -z. A direction's longest part chooses among them.
template <class T> __device__ T texCubemapLayered(const cudaTextureObject_t &t, float x, float y, float z, int index) {
    int axis = fabsf(z) >= fmaxf(fabsf(x), fabsf(y)) ? 2 : fabsf(y) >= fabsf(x);
    float longest = axis == 2 ? z : axis == 1 ? y : x, sign = longest < 0 ? -1 : 1;
    float across = axis == 2 ? sign * x : axis == 1 ? x : -sign * z, down = axis == 1 ? sign * z : -y;
    int face = 6 * __bgc_texture::address(index, t.size[2] / 6, cudaAddressModeClamp) + 2 * axis + (longest < 0);
    float side = t.normalized ? 1 : t.size[0];
    return tex2DLayered<T>(t, (across / fabsf(longest) + 1) / 2 * side, (down / fabsf(longest) + 1) / 2 * side, face);
}
template <class T> __device__ T texCubemap(const cudaTextureObject_t &t, float x, float y, float z) {
    return texCubemapLayered<T>(t, x, y, z, 0);
}

// No array has mipmaps here, and every level of detail of one that has none is the array itself.
template <class T> __device__ T tex1DLod(const cudaTextureObject_t &t, float x, float) { return tex1D<T>(t, x); }
template <class T> __device__ T tex2DLod(const cudaTextureObject_t &t, float x, float y, float) { return tex2D<T>(t, x, y); }
template <class T> __device__ T tex3DLod(const cudaTextureObject_t &t, float x, float y, float z, float) {
    return tex3D<T>(t, x, y, z);
}

template <class T> __device__ void tex1Dfetch(T *value, const cudaTextureObject_t &t, int x) { *value = tex1Dfetch<T>(t, x); }
template <class T> __device__ void tex1D(T *value, const cudaTextureObject_t &t, float x) { *value = tex1D<T>(t, x); }
template <class T> __device__ void tex2D(T *value, const cudaTextureObject_t &t, float x, float y) { *value = tex2D<T>(t, x, y); }
template <class T> __device__ void tex3D(T *value, const cudaTextureObject_t &t, float x, float y, float z) {
    *value = tex3D<T>(t, x, y, z);
}

#include <bgc/textures/references.h>
#include <bgc/textures/surfaces.h>
