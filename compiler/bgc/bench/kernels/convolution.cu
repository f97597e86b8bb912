#define RADIUS 2
#define SIDE (2 * RADIUS + 1)
#define IN_TILE 32
#define OUT_TILE (IN_TILE - 2 * RADIUS)

__constant__ float weights[SIDE][SIDE] = {
    {1, 4, 6, 4, 1}, {4, 16, 24, 16, 4}, {6, 24, 36, 24, 6}, {4, 16, 24, 16, 4}, {1, 4, 6, 4, 1}};

extern "C" __global__ void convolution(const float *in, float *out, int height, int width) {
  __shared__ float tile[IN_TILE][IN_TILE];
  int col = blockIdx.x * OUT_TILE + threadIdx.x - RADIUS;
  int row = blockIdx.y * OUT_TILE + threadIdx.y - RADIUS;
  bool inside = row >= 0 && row < height && col >= 0 && col < width;
  tile[threadIdx.y][threadIdx.x] = inside ? in[row * width + col] : 0.0f;
  __syncthreads();
  int x = threadIdx.x - RADIUS, y = threadIdx.y - RADIUS;
  if (inside && x >= 0 && x < OUT_TILE && y >= 0 && y < OUT_TILE) {
    float sum = 0.0f;
    for (int i = 0; i < SIDE; ++i)
      for (int j = 0; j < SIDE; ++j) sum += weights[i][j] * tile[y + i][x + j];
    out[row * width + col] = sum;
  }
}
