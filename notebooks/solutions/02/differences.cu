__global__ void differences(const float *x, float *change, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) change[i] = i == 0 ? 0.0f : x[i] - x[i - 1];
}
