// A half or a bfloat16 saturates on its way to a small integer.
#include <cstdio>
#include <cuda_bf16.h>

template <class H> __host__ __device__ void casts(H h) {
    unsigned char pixel = h;
    printf("%d %d %d %d %d %d\n", pixel, (char)h, (signed char)h, (short)h, (unsigned short)h, (int)h);
}
__global__ void on_device(float x) { casts(__half(x)), casts(__nv_bfloat16(x)); }

int main() {
    const float values[] = {7.75f, 300, -300, 40000, INFINITY, NAN};
    for (float x : values) {
        on_device<<<1, 1>>>(x);
        cudaDeviceSynchronize();
        casts(__half(x));
    }
}
