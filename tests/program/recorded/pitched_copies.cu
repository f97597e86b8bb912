#include <cstdio>

int main() {
    short host[3][4][5], back[3][4][5] = {};
    for (int i = 0; i < 60; i++) (&host[0][0][0])[i] = i;
    cudaPitchedPtr volume;
    cudaExtent whole = make_cudaExtent(10, 4, 3);
    cudaMalloc3D(&volume, whole);
    cudaMemset3D(volume, 1, whole);
    printf("%zu %zu %zu\n", volume.pitch, volume.xsize, volume.ysize);

    cudaMemcpy3DParms copy = {0};
    copy.srcPtr = make_cudaPitchedPtr(host, 10, 5, 4);
    copy.srcPos = make_cudaPos(2, 1, 0);
    copy.dstPtr = volume;
    copy.dstPos = make_cudaPos(4, 0, 1);
    copy.extent = make_cudaExtent(6, 3, 2);
    copy.kind = cudaMemcpyHostToDevice;
    printf("%d\n", cudaMemcpy3D(&copy));
    cudaMemset2D(volume.ptr, volume.pitch, 0, 4, 2);
    printf("%d\n", cudaMemcpy2D(back, 10, volume.ptr, volume.pitch, 10, 12, cudaMemcpyDeviceToHost));
    for (int i = 0; i < 60; i++) printf("%d%c", (&back[0][0][0])[i], i % 20 == 19 ? '\n' : ' ');
}
