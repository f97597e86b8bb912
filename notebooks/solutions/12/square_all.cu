#include <stdio.h>

const int CHUNK = 1000;

__global__ void square(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= x[i];
}

void square_all(float *x, float *d_x, int n, cudaStream_t streams[2]) {
    for (int first = 0; first < n; first += CHUNK) {
        cudaStream_t stream = streams[first / CHUNK % 2];
        int count = min(CHUNK, n - first);
        size_t bytes = count * sizeof(float);
        cudaMemcpyAsync(d_x + first, x + first, bytes, cudaMemcpyHostToDevice, stream);
        square<<<(count + 255) / 256, 256, 0, stream>>>(d_x + first, count);
        cudaMemcpyAsync(x + first, d_x + first, bytes, cudaMemcpyDeviceToHost, stream);
    }
}

int main() {
    const int n = 3500;
    float *x, *d_x;
    cudaMallocHost(&x, n * sizeof(float));
    cudaMalloc(&d_x, n * sizeof(float));
    for (int i = 0; i < n; i++) x[i] = i + 2;
    cudaStream_t streams[2];
    for (cudaStream_t &stream : streams) cudaStreamCreate(&stream);

    square_all(x, d_x, n, streams);
    cudaDeviceSynchronize();

    int wrong = 0;
    for (int i = 0; i < n; i++) wrong += x[i] != (i + 2) * (i + 2);
    printf("%d of %d elements are wrong\n", wrong, n);
    for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
    cudaFreeHost(x);
    cudaFree(d_x);
    return wrong > 0;
}
