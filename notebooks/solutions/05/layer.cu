__global__ void layer(const float *X, const float *W, const float *bias, float *Y,
                      int m, int k, int n) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || col >= n) return;

    float sum = bias[col];
    for (int i = 0; i < k; i++) sum += X[row * k + i] * W[col * k + i];
    Y[row * n + col] = fmaxf(sum, 0.0f);
}
