__global__ void short_scan(int *x) {
    __shared__ int s[64];
    int t = threadIdx.x;
    s[t] = x[t];
    __syncthreads();

    for (int gap = 1; gap < 64; gap *= 2) {
        int left = t >= gap ? s[t - gap] : 0;
        __syncthreads();
        s[t] += left;
        __syncthreads();
    }
    x[t] = s[t];
}
