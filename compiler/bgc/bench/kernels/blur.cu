#define RADIUS 1

extern "C" __global__ void blur(const unsigned char *in, unsigned char *out, int height,
                                int width) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height) return;
  int sum = 0, count = 0;
  for (int dy = -RADIUS; dy <= RADIUS; ++dy)
    for (int dx = -RADIUS; dx <= RADIUS; ++dx) {
      int y = row + dy, x = col + dx;
      if (y >= 0 && y < height && x >= 0 && x < width) {
        sum += in[y * width + x];
        ++count;
      }
    }
  out[row * width + col] = (unsigned char)(sum / count);
}
