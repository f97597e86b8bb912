__global__ void count_near(const int *x, int *count, int radius, int n) {
    __shared__ int tile[128];
    int t = threadIdx.x, i = blockIdx.x * 128 + t;
    int mine = i < n ? x[i] : 0, near = 0;

    for (int start = 0; start < n; start += 128) {
        if (start + t < n) tile[t] = x[start + t];
        __syncthreads();
        for (int j = 0; j < min(128, n - start); j++) near += abs(tile[j] - mine) <= radius;
        __syncthreads();
    }
    if (i < n) count[i] = near;
}
