__constant__ float weights[5][5];

__global__ void convolve(const float *in, float *out, int width, int height) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (col >= width || row >= height) return;

    float sum = 0.0f;
    for (int i = 0; i < 5; i++) {
        for (int j = 0; j < 5; j++) {
            int r = row + i - 2, c = col + j - 2;
            if (r >= 0 && r < height && c >= 0 && c < width) sum += weights[i][j] * in[r * width + c];
        }
    }
    out[row * width + col] = sum;
}
