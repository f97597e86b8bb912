__global__ void count_letters(const char *text, int *bins, int n) {
    __shared__ int mine[26];
    for (int b = threadIdx.x; b < 26; b += blockDim.x) mine[b] = 0;
    __syncthreads();

    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
        char c = text[i];
        if (c >= 'a' && c <= 'z') atomicAdd(&mine[c - 'a'], 1);
        if (c >= 'A' && c <= 'Z') atomicAdd(&mine[c - 'A'], 1);
    }
    __syncthreads();

    for (int b = threadIdx.x; b < 26; b += blockDim.x) atomicAdd(&bins[b], mine[b]);
}
