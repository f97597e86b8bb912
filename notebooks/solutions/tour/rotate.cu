#include <cooperative_groups.h>

__global__ void rotate(int *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int next = x[(i + 1) % (gridDim.x * blockDim.x)];
    cooperative_groups::this_grid().sync();
    x[i] = next;
}
