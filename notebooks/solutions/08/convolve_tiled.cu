__constant__ float weights[5][5];

__global__ void convolve_tiled(const float *in, float *out, int width, int height) {
    __shared__ float tile[20][20];
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * 16, top = blockIdx.y * 16;

    for (int i = y; i < 20; i += 16) {
        for (int j = x; j < 20; j += 16) {
            int r = top + i - 2, c = left + j - 2;
            tile[i][j] = r >= 0 && r < height && c >= 0 && c < width ? in[r * width + c] : 0.0f;
        }
    }
    __syncthreads();

    float sum = 0.0f;
    for (int i = 0; i < 5; i++) {
        for (int j = 0; j < 5; j++) sum += weights[i][j] * tile[y + i][x + j];
    }
    if (top + y < height && left + x < width) out[(top + y) * width + left + x] = sum;
}
