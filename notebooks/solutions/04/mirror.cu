__global__ void mirror(const unsigned char *in, unsigned char *out, int width, int height) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (col < width && row < height) out[row * width + col] = in[row * width + width - 1 - col];
}
