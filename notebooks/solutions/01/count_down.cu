__global__ void count_down(int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int threads = gridDim.x * blockDim.x;
    out[i] = threads - 1 - i;
}
