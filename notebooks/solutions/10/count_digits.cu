__global__ void count_digits(const int *digits, int *bins, int n) {
    __shared__ int mine[10];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    for (int b = t; b < 10; b += blockDim.x) mine[b] = 0;
    __syncthreads();

    if (i < n) atomicAdd(&mine[digits[i]], 1);
    __syncthreads();

    for (int b = t; b < 10; b += blockDim.x) atomicAdd(&bins[b], mine[b]);
}
