__global__ void clamp(const float *x, float *y, float low, float high, int n) {
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
        y[i] = fminf(fmaxf(x[i], low), high);
    }
}
