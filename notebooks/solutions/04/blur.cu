__global__ void blur(const unsigned char *in, unsigned char *out, int width, int height) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (col >= width || row >= height) return;

    int sum = 0, count = 0;
    for (int r = max(row - 2, 0); r <= min(row + 2, height - 1); r++) {
        for (int c = max(col - 2, 0); c <= min(col + 2, width - 1); c++) {
            sum += in[r * width + c];
            count++;
        }
    }
    out[row * width + col] = sum / count;
}
