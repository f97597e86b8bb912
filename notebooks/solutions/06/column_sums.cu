__global__ void column_sums(const int *A, int *sums, int width, int height) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= width) return;

    int sum = 0;
    for (int row = 0; row < height; row++) sum += A[row * width + col];
    sums[col] = sum;
}
