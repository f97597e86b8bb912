// Arrays of one to three dimensions under every filter and address mode, at arbitrary coordinates.
#include "show.h"

const int W = 5, H = 4, D = 3;

__global__ void sample(cudaTextureObject_t texture, int dimensions, int normalized) {
    unsigned seed = 7 * dimensions + normalized;
    for (int i = 0; i < 8; i++) {
        float at[3];
        for (int axis = 0; axis < 3; axis++) {
            seed = seed * 1664525 + 1013904223;
            at[axis] = ((seed >> 20) / 2048.0f - 0.5f) * (normalized ? 1 : W - axis);
        }
        float2 texel = dimensions == 1   ? tex1D<float2>(texture, at[0])
                       : dimensions == 2 ? tex2D<float2>(texture, at[0], at[1])
                                         : tex3D<float2>(texture, at[0], at[1], at[2]);
        printf(" %.5g", i % 2 ? texel.x : texel.y);
    }
    printf("\n");
}

template <class T> __global__ void fetch(cudaTextureObject_t texture) {
    for (int i = -1; i < 5; i++) printf(" %.5g", (double)tex1Dfetch<T>(texture, i));
    printf("\n");
}

template <class T, class Stored> void fetch_as(cudaTextureReadMode mode, cudaChannelFormatDesc format) {
    Stored host[4] = {(Stored)-32768, (Stored)-128, 100, (Stored)0x3e7f}, *device;
    cudaMalloc(&device, sizeof host);
    cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {device, format, sizeof host};
    cudaTextureDesc settings = {};
    settings.readMode = mode;
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &resource, &settings, NULL);
    fetch<T><<<1, 1>>>(texture);
    cudaDeviceSynchronize();
}

__global__ void paint(cudaSurfaceObject_t surface) {
    surf2Dwrite((unsigned char)(threadIdx.x * 50 + threadIdx.y * 9), surface, threadIdx.x, threadIdx.y);
}

__global__ void blend(cudaTextureObject_t texture, cudaSurfaceObject_t surface) {
    printf("%d %d", surf2Dread<unsigned char>(surface, 2, 1),
           surf2Dread<unsigned char>(surface, 9, 1, cudaBoundaryModeClamp));
    for (int i = 0; i < 5; i++) printf(" %.4f", tex2D<float>(texture, 0.3f + i * 0.91f, 0.2f + i * 0.63f));
    printf("\n");
}

int main() {
    float2 texels[D * H * W];
    for (int i = 0; i < D * H * W; i++) texels[i] = make_float2(i * i % 23 + 1, 100 - i);
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float2>();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaTextureObject_t texture;
    for (int dimensions = 1; dimensions <= 3; dimensions++) {
        int height = dimensions > 1 ? H : 0, depth = dimensions > 2 ? D : 0;
        cudaMemcpy3DParms copy = {};
        cudaMalloc3DArray(&copy.dstArray, &format, make_cudaExtent(W, height, depth));
        copy.srcPtr = make_cudaPitchedPtr(texels, W * sizeof(float2), W, H);
        copy.extent = make_cudaExtent(W, height ? H : 1, depth ? D : 1);
        copy.kind = cudaMemcpyHostToDevice;
        cudaMemcpy3D(&copy);
        resource.res.array.array = copy.dstArray;
        for (int choice = 0; choice < 16; choice++) {
            cudaTextureDesc settings = {};
            for (int axis = 0; axis < 3; axis++) settings.addressMode[axis] = (cudaTextureAddressMode)(choice % 4);
            settings.normalizedCoords = choice / 4 % 2;
            settings.filterMode = (cudaTextureFilterMode)(choice / 8);
            settings.borderColor[1] = 500;
            cudaCreateTextureObject(&texture, &resource, &settings, NULL);
            sample<<<1, 1>>>(texture, dimensions, settings.normalizedCoords);
            cudaDeviceSynchronize();
            cudaDestroyTextureObject(texture);
        }
        cudaFreeArray(copy.dstArray);
    }

    fetch_as<int, int>(cudaReadModeElementType, cudaCreateChannelDesc<int>());
    fetch_as<short, short>(cudaReadModeElementType, cudaCreateChannelDesc<short>());
    fetch_as<int, signed char>(cudaReadModeElementType, cudaCreateChannelDesc<signed char>());
    fetch_as<float, short>(cudaReadModeNormalizedFloat, cudaCreateChannelDesc<short>());
    fetch_as<float, signed char>(cudaReadModeNormalizedFloat, cudaCreateChannelDesc<signed char>());
    fetch_as<float, unsigned short>(cudaReadModeNormalizedFloat, cudaCreateChannelDesc<unsigned short>());
    fetch_as<float, unsigned short>(cudaReadModeElementType, cudaCreateChannelDescHalf());

    format = cudaCreateChannelDesc<unsigned char>();
    cudaMallocArray(&resource.res.array.array, &format, W, H, cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t surface;
    cudaCreateSurfaceObject(&surface, &resource);
    paint<<<1, dim3(W, H)>>>(surface);
    cudaTextureDesc settings = {};
    settings.filterMode = cudaFilterModeLinear;
    SHOW(cudaCreateTextureObject(&texture, &resource, &settings, NULL));
    settings.readMode = cudaReadModeNormalizedFloat;
    SHOW(cudaCreateTextureObject(&texture, &resource, &settings, NULL));
    blend<<<1, 1>>>(texture, surface);
    unsigned char corner[2][2];
    SHOW(cudaMemcpy2DFromArray(corner, 2, resource.res.array.array, 3, 2, 2, 2, cudaMemcpyDeviceToHost));
    printf("%d %d\n", corner[0][0], corner[1][1]);
    SHOW(cudaMemcpy2DFromArray(corner, 2, resource.res.array.array, 4, 0, 2, 2, cudaMemcpyDeviceToHost));
    format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&resource.res.array.array, &format, W, H);
    SHOW(cudaCreateTextureObject(&texture, &resource, &settings, NULL));
    format = cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat);
    SHOW(cudaMallocArray(&resource.res.array.array, &format, W, H));
}
