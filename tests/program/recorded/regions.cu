// Copies and fills whose region leaves its volume or array, and textures on rows that do not suit.
#include "show.h"

float host[4][4][4];
cudaPitchedPtr volume;
cudaArray_t solid, flat, second;

cudaError_t to_volume(cudaPos corner, cudaExtent extent) {
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(host, 16, 4, 4), copy.dstPtr = volume;
    copy.dstPos = corner, copy.extent = extent, copy.kind = cudaMemcpyHostToDevice;
    return cudaMemcpy3D(&copy);
}
cudaError_t to_solid(cudaPos corner, cudaExtent extent, size_t host_rows = 4) {
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(host, 16, 4, host_rows), copy.dstArray = solid;
    copy.dstPos = corner, copy.extent = extent, copy.kind = cudaMemcpyHostToDevice;
    return cudaMemcpy3D(&copy);
}
cudaError_t texture_on_rows(size_t offset, size_t width, size_t pitch) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypePitch2D;
    auto &rows = resource.res.pitch2D;
    rows.devPtr = (char *)volume.ptr + offset, rows.desc = cudaCreateChannelDesc<float>();
    rows.width = width, rows.height = 4, rows.pitchInBytes = pitch;
    cudaTextureDesc settings = {};
    cudaTextureObject_t object;
    return cudaCreateTextureObject(&object, &resource, &settings, nullptr);
}

int main() {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMalloc3D(&volume, {16, 4, 4});
    cudaMalloc3DArray(&solid, &format, {4, 4, 4});
    cudaMallocArray(&flat, &format, 4, 4), cudaMallocArray(&second, &format, 4, 4);
    for (int i = 0; i < 64; i++) host[i / 16][i / 4 % 4][i % 4] = i;

    SHOW(to_volume({0, 0, 0}, {16, 4, 4}));
    SHOW(to_volume({0, 1, 0}, {16, 4, 1}));
    SHOW(to_volume({0, 1, 0}, {16, 4, 2}));
    SHOW(to_volume({0, 1, 1}, {16, 4, 1}));
    SHOW(to_volume({16, 0, 0}, {16, 4, 2}));
    SHOW(to_volume({508, 0, 0}, {16, 4, 2}));
    SHOW(to_volume({508, 0, 0}, {16, 1, 1}));
    SHOW(to_volume({0, 0, 3}, {16, 4, 2}));
    SHOW(to_volume({0, 0, 0}, {32, 2, 2}));
    SHOW(to_solid({0, 0, 0}, {4, 4, 4}));
    SHOW(to_solid({0, 0, 0}, {16, 4, 4}));
    SHOW(to_solid({1, 0, 0}, {4, 2, 2}));
    SHOW(to_solid({0, 1, 0}, {4, 4, 1}));
    SHOW(to_solid({0, 0, 3}, {4, 4, 2}));
    SHOW(to_solid({0, 0, 0}, {4, 4, 1}, 0));
    SHOW(to_solid({0, 0, 0}, {4, 4, 2}, 2));

    SHOW(cudaMemset3DAsync(volume, 0, {16, 4, 4}));
    SHOW(cudaMemset3D(volume, 0, {16, 5, 2}));
    SHOW(cudaMemset3D(volume, 0, {16, 5, 1}));
    SHOW(cudaMemcpy2DToArray(flat, 0, 0, host, 16, 16, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DArrayToArray(second, 0, 0, flat, 0, 0, 16, 4));
    SHOW(cudaMemcpy2DArrayToArray(second, 4, 1, flat, 8, 2, 8, 2));
    SHOW(cudaMemcpy2DArrayToArray(second, 12, 1, flat, 8, 2, 8, 2));
    SHOW(cudaMemcpy2DFromArrayAsync(host, 16, second, 0, 0, 16, 4, cudaMemcpyDeviceToHost));
    cudaDeviceSynchronize();
    for (int i = 0; i < 16; i++) printf("%g%c", host[0][i / 4][i % 4], i < 15 ? ' ' : '\n');

    SHOW(texture_on_rows(0, 10, 64));
    SHOW(texture_on_rows(0, 10, 40));
    SHOW(texture_on_rows(0, 8, 32));
    SHOW(texture_on_rows(0, 10, 32));
    SHOW(texture_on_rows(32, 8, 32));
    SHOW(texture_on_rows(512, 8, 32));
}
