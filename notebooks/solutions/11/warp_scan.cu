__global__ void warp_scan(const int *x, int *before, int n) {
    int lane = threadIdx.x;
    int own = lane < n ? x[lane] : 0, total = own;
    for (int gap = 1; gap < 32; gap *= 2) {
        int left = __shfl_up_sync(0xffffffff, total, gap);
        if (lane >= gap) total += left;
    }
    if (lane < n) before[lane] = total - own;
}
