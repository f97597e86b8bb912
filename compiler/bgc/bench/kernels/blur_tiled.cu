#define BLOCK 16
#define TILE (BLOCK - 2)

// Each thread loads one pixel, and those on the block's rim then have no more to do.
extern "C" __global__ void blur_tiled(const unsigned char *in, unsigned char *out, int height,
                                      int width) {
  __shared__ unsigned char pixels[BLOCK][BLOCK];
  int tx = threadIdx.x, ty = threadIdx.y;
  int col = blockIdx.x * TILE + tx - 1, row = blockIdx.y * TILE + ty - 1;
  bool inside = col >= 0 && col < width && row >= 0 && row < height;
  pixels[ty][tx] = inside ? in[(size_t)row * width + col] : 0;
  __syncthreads();
  if (!inside || tx == 0 || tx > TILE || ty == 0 || ty > TILE) return;
  int sum = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) sum += pixels[ty + dy][tx + dx];
  out[(size_t)row * width + col] = sum / 9;
}
