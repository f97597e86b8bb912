__global__ void sign(int *block_of, int *thread_of) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    block_of[i] = blockIdx.x;
    thread_of[i] = threadIdx.x;
}
