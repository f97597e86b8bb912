__global__ void smooth(float *x, int steps) {
    __shared__ float ring[128];
    int t = threadIdx.x;
    float mine = x[t];
    for (int step = 0; step < steps; step++) {
        ring[t] = mine;
        __syncthreads();
        mine = (mine + ring[(t + 1) % 128]) / 2;
        __syncthreads();
    }
    x[t] = mine;
}
