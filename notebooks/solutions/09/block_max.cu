__global__ void block_max(const float *x, float *largest, int n) {
    __shared__ float s[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    s[t] = i < n ? x[i] : -INFINITY;
    __syncthreads();

    for (int gap = 128; gap > 0; gap /= 2) {
        if (t < gap) s[t] = fmaxf(s[t], s[t + gap]);
        __syncthreads();
    }
    if (t == 0) largest[blockIdx.x] = s[0];
}
