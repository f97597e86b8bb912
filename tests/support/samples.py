"""CUDA that the tests of the command line, the magics and the inspector share."""

SAXPY = """\
__global__ void saxpy(const float *x, float *y, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}
"""

REVERSE = """\
__global__ void reverse(int *a) {
    __shared__ int tile[64];
    tile[threadIdx.x] = a[threadIdx.x];
    __syncthreads();
    a[threadIdx.x] = tile[63 - threadIdx.x];
}
"""

HELLO = """\
__global__ void hello() { printf("thread %d\\n", threadIdx.x); }
int main() {
    hello<<<1, 2>>>();
    cudaDeviceSynchronize();
}
"""
HELLO_OUTPUT = "thread 0\nthread 1\n"

# Thread 4 writes past the end, on line 2. On a real card nothing would say so.
OVERRUN = """\
__global__ void fill(int *a) {
    a[threadIdx.x] = 1;
}
int main() {
    int *a;
    cudaMalloc(&a, 4 * sizeof(int));
    fill<<<1, 5>>>(a);
    cudaDeviceSynchronize();
    puts("done");
}
"""

PRINT_N = 'int main() { printf("%d\\n", N); }\n'
