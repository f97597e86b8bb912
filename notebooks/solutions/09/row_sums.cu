__global__ void row_sums(const float *A, float *sums, int width) {
    int row = blockIdx.x, lane = threadIdx.x;

    float sum = 0.0f;
    for (int col = lane; col < width; col += 32) sum += A[row * width + col];
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(0xffffffff, sum, gap);
    if (lane == 0) sums[row] = sum;
}
