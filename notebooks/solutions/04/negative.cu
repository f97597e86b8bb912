__global__ void negative(const unsigned char *in, unsigned char *out, int width, int height) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (col < width && row < height) {
        int i = row * width + col;
        out[i] = 255 - in[i];
    }
}
