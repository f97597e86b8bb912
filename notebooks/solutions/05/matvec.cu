__global__ void matvec(const float *A, const float *x, float *y, int m, int k) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m) return;

    float sum = 0.0f;
    for (int i = 0; i < k; i++) sum += A[row * k + i] * x[i];
    y[row] = sum;
}
