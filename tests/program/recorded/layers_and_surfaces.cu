#include <cstdio>

__global__ void paint(cudaSurfaceObject_t line, cudaSurfaceObject_t layers) {
    int x = threadIdx.x;
    surf1Dwrite(x * 1.5f, line, 4 * x, cudaBoundaryModeZero);
    for (int layer = 0; layer < 3; layer++) surf1DLayeredwrite(x + 10.0f * layer, layers, 4 * x, layer, cudaBoundaryModeZero);
}

__global__ void look(cudaSurfaceObject_t line, cudaTextureObject_t along, cudaTextureObject_t layers) {
    float a, b;
    surf1Dread(&a, line, 8);
    tex1D(&b, along, 2.25f);
    printf("%g %g %g %g\n", a, b, surf1Dread<float>(line, 40, cudaBoundaryModeClamp), surf1Dread<float>(line, 40, cudaBoundaryModeZero));
    printf("%g %g\n", tex1DLayered<float>(layers, 1.0f, 1), tex1DLayered<float>(layers, 9.0f, 7));
}

int main() {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc arrays[2] = {};
    cudaMallocArray(&arrays[0].res.array.array, &format, 4, 0, cudaArraySurfaceLoadStore);
    cudaMalloc3DArray(&arrays[1].res.array.array, &format, make_cudaExtent(4, 0, 3), cudaArrayLayered | cudaArraySurfaceLoadStore);
    cudaTextureDesc settings = {};
    settings.filterMode = cudaFilterModeLinear;
    cudaSurfaceObject_t surfaces[2];
    cudaTextureObject_t textures[2];
    for (int i = 0; i < 2; i++) {
        cudaCreateSurfaceObject(surfaces + i, arrays + i);
        cudaCreateTextureObject(textures + i, arrays + i, &settings, NULL);
    }
    paint<<<1, 6>>>(surfaces[0], surfaces[1]);
    look<<<1, 1>>>(surfaces[0], textures[0], textures[1]);
    printf("%d\n", cudaDeviceSynchronize());
    cudaExtent extent;
    unsigned flags;
    cudaArrayGetInfo(&format, &extent, &flags, arrays[1].res.array.array);
    printf("%zu %zu %zu %u\n", extent.width, extent.height, extent.depth, flags);
}
