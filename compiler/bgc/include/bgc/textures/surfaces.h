// Reading and writing surfaces in kernels.
#pragma once

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

// `byte` counts along a row. Null means that the access is dropped.
template <class T> __device__ T *__bgc_surface_at(const cudaSurfaceObject_t &s, int byte, int y, int z,
                                                  cudaSurfaceBoundaryMode mode) {
    using __bgc_texture::address;
    if (!s.data) __bgc_assert_fail("the surface has been created, or bound to memory");
    int across = address(byte, s.pitch - sizeof(T) + 1, cudaAddressModeClamp);
    int down = address(y, s.size[1], cudaAddressModeClamp), deep = address(z, s.size[2], cudaAddressModeClamp);
    if (mode != cudaBoundaryModeClamp && (across != byte || down != y || deep != z)) {
        if (mode != cudaBoundaryModeTrap) return nullptr;
        if (across != byte) __bgc_assert_fail("x, which counts bytes, is within the surface's width");
        if (down != y) __bgc_assert_fail("y is within the surface's height");
        __bgc_assert_fail("z or the layer is within the surface's depth");
    }
    return (T *)((char *)s.data + (size_t)(deep * s.size[1] + down) * s.pitch + across);
}

// The last arguments are the parameters for the coordinates after `byte`.
#define __BGC_SURFACE(Shape, down, deep, ...)                                                                      \
    template <class T> __device__ T surf##Shape##read(const cudaSurfaceObject_t &s, int byte, __VA_ARGS__          \
                                                      cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {       \
        T *place = __bgc_surface_at<T>(s, byte, down, deep, mode);                                                 \
        return place ? *place : T();                                                                               \
    }                                                                                                              \
    template <class T> __device__ void surf##Shape##read(T *value, const cudaSurfaceObject_t &s, int byte, __VA_ARGS__ \
                                                         cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {    \
        *value = surf3Dread<T>(s, byte, down, deep, mode);                                                         \
    }                                                                                                              \
    template <class T> __device__ void surf##Shape##write(T value, const cudaSurfaceObject_t &s, int byte, __VA_ARGS__ \
                                                          cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {   \
        if (T *place = __bgc_surface_at<T>(s, byte, down, deep, mode)) *place = value;                             \
    }
__BGC_SURFACE(3D, y, z, int y, int z, )
__BGC_SURFACE(2D, y, 0, int y, )
__BGC_SURFACE(1D, 0, 0, )
__BGC_SURFACE(2DLayered, y, layer, int y, int layer, )
__BGC_SURFACE(1DLayered, 0, layer, int layer, )
#undef __BGC_SURFACE
