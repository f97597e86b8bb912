__global__ void sum_of_three(const int *in, int *out, int n) {
    __shared__ int tile[64 + 2];
    int t = threadIdx.x, i = blockIdx.x * 64 + t;

    tile[t + 1] = i < n ? in[i] : 0;
    if (t == 0) tile[0] = i > 0 ? in[i - 1] : 0;
    if (t == 63) tile[65] = i + 1 < n ? in[i + 1] : 0;
    __syncthreads();

    if (i < n) out[i] = tile[t] + tile[t + 1] + tile[t + 2];
}
