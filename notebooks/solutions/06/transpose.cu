__global__ void transpose(const float *in, float *out, int width, int height) {
    __shared__ float tile[32][33];
    int left = blockIdx.x * 32, top = blockIdx.y * 32;
    int x = threadIdx.x, y = threadIdx.y;

    if (top + y < height && left + x < width) tile[y][x] = in[(top + y) * width + left + x];
    __syncthreads();
    if (left + y < width && top + x < height) out[(left + y) * height + top + x] = tile[x][y];
}
