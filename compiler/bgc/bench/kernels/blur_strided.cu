extern "C" __global__ void blur_strided(const unsigned char *in, unsigned char *out, int height,
                                        int width) {
  size_t pixels = (size_t)height * width;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < pixels; i += gridDim.x * blockDim.x) {
    int col = i % width, row = i / width, sum = 0;
    for (int y = row - 1; y <= row + 1; ++y)
      for (int x = col - 1; x <= col + 1; ++x)
        if (y >= 0 && y < height && x >= 0 && x < width) sum += in[y * width + x];
    out[i] = sum / 9;
  }
}
