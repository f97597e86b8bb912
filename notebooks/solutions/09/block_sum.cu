__global__ void block_sum(const int *x, int *sums, int n) {
    __shared__ int s[64];
    int t = threadIdx.x, i = blockIdx.x * 64 + t;
    s[t] = i < n ? x[i] : 0;
    __syncthreads();

    if (t < 32) {
        for (int gap = 32; gap > 0; gap /= 2) {
            if (t < gap) s[t] += s[t + gap];
            __syncwarp();
        }
    }
    if (t == 0) sums[blockIdx.x] = s[0];
}
