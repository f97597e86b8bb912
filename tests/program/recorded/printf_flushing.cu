// Which calls bring a kernel's output to the screen.
#include <cstdio>

__global__ void say(int n) { printf("kernel %d\n", n); }

#define AFTER(...)                                       \
    say<<<1, 1>>>(__LINE__), __VA_ARGS__;                \
    printf("%s\n", #__VA_ARGS__), cudaDeviceSynchronize()

int main() {
    int *d, *other, host = 0;
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaMalloc(&d, 4);
    cudaMalloc(&other, 4);
    AFTER(cudaGetLastError());
    AFTER(cudaMemcpy(&host, d, 4, cudaMemcpyDeviceToHost));
    AFTER(cudaMemcpy(d, &host, 4, cudaMemcpyHostToDevice));
    AFTER(cudaMemcpy(d, other, 4, cudaMemcpyDeviceToDevice));
    AFTER(cudaMemset(d, 0, 4));
    AFTER(cudaStreamSynchronize(0));
    AFTER(cudaEventRecord(event));
    AFTER(cudaEventRecord(event), cudaEventSynchronize(event));
    AFTER(cudaFree(other));
    AFTER(cudaDeviceReset());
    say<<<1, 1>>>(0);
    printf("end\n");
}
