__global__ void add_matrices(const float *A, const float *B, float *C, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < n && col < n) C[row * n + col] = A[row * n + col] + B[row * n + col];
}
