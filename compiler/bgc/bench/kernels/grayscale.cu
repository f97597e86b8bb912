extern "C" __global__ void grayscale(const unsigned char *rgb, unsigned char *gray, int height,
                                     int width) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < width && row < height) {
    int at = row * width + col;
    unsigned char r = rgb[3 * at], g = rgb[3 * at + 1], b = rgb[3 * at + 2];
    gray[at] = 0.25f * r + 0.625f * g + 0.125f * b;
  }
}
