// Each kernel is launched once. counters.json has what Nsight Compute counted for it.
#include <cuda_fp16.h>

#define INDEX int t = threadIdx.x, i = blockIdx.x * blockDim.x + t

struct Particle { float x, y, z, mass; };
struct Triple { float x, y, z; };
struct __align__(8) Pair { float re, im; };

// Divergence

__global__ void divergent_loop(const float *in, float *out, int n) {
    INDEX;
    float sum = 0;
#pragma unroll 1
    for (int k = 0; k < t % 7; k++) sum += in[k * n + i];
    out[i] = sum;
}

__global__ void divergent_loop_unrolled(const float *in, float *out, int n) {
    INDEX;
    float sum = 0;
    for (int k = 0; k < t % 7; k++) sum += in[k * n + i];
    out[i] = sum;
}

__global__ void divergent_chase(const int *next, float *out) {
    INDEX;
    int at = i, hops = 0;
    while (at % 11 != 0 && hops < 40) at = next[at], hops++;
    out[i] = hops;
}

__global__ void divergent_break(const int *next, float *out, int n) {
    INDEX;
#pragma unroll 1
    for (int k = 0; k < 6; k++) {
        if (next[k * n + i] % 5 == 0) break;
        out[k * n + i] = k;
    }
}

__global__ void divergent_arms(const float *in, const int *next, float *out, int *flags) {
    INDEX;
    if (t % 3 == 0) out[i] = in[2 * i];
    else flags[i] = next[i];
}

__global__ void grid_stride_tail(const float *in, float *out, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        out[i] = 2 * in[i];
}

__global__ void partial_warps(const float *in, float *out) {
    INDEX;
    out[i] = in[i];
}

// Wide accesses to shared memory

template <class T, int Stride, int Group> __device__ void through_shared(const T *in, T *out) {
    __shared__ T s[128 * Stride];
    INDEX;
    s[t * Stride] = in[i];
    __syncthreads();
    out[i] = s[(127 - t) / Group * Stride];
}

__global__ void shared_double(const double *in, double *out) { through_shared<double, 1, 1>(in, out); }
__global__ void shared_double_stride_2(const double *in, double *out) { through_shared<double, 2, 1>(in, out); }
__global__ void shared_double_stride_3(const double *in, double *out) { through_shared<double, 3, 1>(in, out); }
__global__ void shared_double_pairs(const double *in, double *out) { through_shared<double, 1, 2>(in, out); }
__global__ void shared_float2_broadcast(const float2 *in, float2 *out) { through_shared<float2, 1, 32>(in, out); }
__global__ void shared_float4(const float4 *in, float4 *out) { through_shared<float4, 1, 1>(in, out); }
__global__ void shared_float4_stride_2(const float4 *in, float4 *out) { through_shared<float4, 2, 1>(in, out); }
__global__ void shared_float4_quads(const float4 *in, float4 *out) { through_shared<float4, 1, 4>(in, out); }
__global__ void shared_float4_broadcast(const float4 *in, float4 *out) { through_shared<float4, 1, 32>(in, out); }
__global__ void shared_short(const short *in, short *out) { through_shared<short, 3, 1>(in, out); }
__global__ void shared_bytes(const char *in, char *out) { through_shared<char, 8, 1>(in, out); }
__global__ void shared_triples(const Triple *in, Triple *out) { through_shared<Triple, 1, 1>(in, out); }
__global__ void shared_particles(const Particle *in, Particle *out) { through_shared<Particle, 1, 1>(in, out); }

// Textbook kernels

__global__ void reduce_interleaved(const float *in, float *out) {
    __shared__ float s[256];
    INDEX;
    s[t] = in[i];
    __syncthreads();
    for (int step = 1; step < blockDim.x; step *= 2) {
        int at = 2 * step * t;
        if (at < blockDim.x) s[at] += s[at + step];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

__global__ void reduce_doubles(const double *in, double *out) {
    __shared__ double s[256];
    INDEX;
    s[t] = in[i];
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (t < half) s[t] += s[t + half];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

__global__ void transpose_padded(const float *in, float *out, int n) {
    __shared__ float tile[16][17];
    int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[(blockIdx.y * 16 + y) * n + blockIdx.x * 16 + x];
    __syncthreads();
    out[(blockIdx.x * 16 + y) * n + blockIdx.y * 16 + x] = tile[x][y];
}

__global__ void stencil(const float *in, float *out, int n) {
    INDEX;
    if (i > 0 && i < n - 1) out[i] = in[i - 1] + in[i] + in[i + 1];
}

__global__ void matmul_naive(const float *a, const float *b, float *c, int n) {
    int row = blockIdx.y * 16 + threadIdx.y, col = blockIdx.x * 16 + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

__global__ void matmul_tiled(const float *a, const float *b, float *c, int n) {
    __shared__ float as[16][16], bs[16][16];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    float sum = 0;
    for (int t = 0; t < n; t += 16) {
        as[y][x] = a[row * n + t + x];
        bs[y][x] = b[(t + y) * n + col];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += as[y][k] * bs[k][x];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

__global__ void histogram(const int *next, int *bins) {
    __shared__ int own[64];
    INDEX;
    if (t < 64) own[t] = 0;
    __syncthreads();
    atomicAdd(&own[next[i] % 64], 1);
    __syncthreads();
    if (t < 64) atomicAdd(&bins[t], own[t]);
}

// Types

__global__ void halves(const __half *in, __half2 *out) {
    INDEX;
    out[i] = __half2half2(in[3 * i]);
}

__global__ void aligned_pairs(const Pair *in, Pair *out) {
    INDEX;
    Pair p = in[i];
    out[i] = {p.im, p.re};
}

__global__ void vector_members(const float4 *in, float *out) {
    INDEX;
    out[i] = in[i].x + in[i].y + in[i].z + in[i].w;
}

__global__ void vector_member_stores(float2 *out) {
    INDEX;
    out[i].x = t;
    out[i].y = i;
}

__global__ void read_only_path(const float *__restrict__ in, float *__restrict__ out) {
    INDEX;
    out[i] = __ldg(in + 5 * i);
}

// What a compiler leaves out

__global__ void repeated_load(const float *in, float *out) {
    INDEX;
    out[i] = in[i] * in[i];
}

__global__ void tested_then_used(const int *next, int *flags) {
    INDEX;
    if (next[i] % 2) flags[i] = next[i];
}

__global__ void reloaded_after_store(const float *in, float *out, int n) {
    INDEX;
    out[i] = in[i];
    out[n + i] = in[i];
}

__global__ void part_of_a_struct(const Particle *in, float *out) {
    INDEX;
    Particle p = in[i];
    out[i] = p.x * p.mass;
}

__global__ void updated_in_place(float *out) {
    INDEX;
    out[i] += 1;
    out[i] *= 2;
}

__global__ void summed_in_memory(const float *in, float *out, int n) {
    INDEX;
    out[i] = 0;
    for (int k = 0; k < 4; k++) out[i] += in[k * n + i];
}

template <class T> T *zeros(int count) {
    T *memory;
    cudaMalloc(&memory, count * sizeof(T));
    cudaMemset(memory, 0, count * sizeof(T));
    return memory;
}

int main() {
    const int n = 512;
    static int links[8 * n];
    for (int i = 0; i < 8 * n; i++) links[i] = (i * 37 + 11) % 4093;
    float *in = zeros<float>(16 * n), *out = zeros<float>(16 * n);
    int *next = zeros<int>(8 * n), *flags = zeros<int>(n);
    cudaMemcpy(next, links, sizeof links, cudaMemcpyHostToDevice);
    dim3 tiles(4, 4), tile(16, 16);

    divergent_loop<<<4, 128>>>(in, out, n);
    divergent_loop_unrolled<<<4, 128>>>(in, out, n);
    divergent_chase<<<4, 128>>>(next, out);
    divergent_break<<<4, 128>>>(next, out, n);
    divergent_arms<<<4, 128>>>(in, next, out, flags);
    grid_stride_tail<<<3, 96>>>(in, out, 1001);
    partial_warps<<<5, 50>>>(in, out);
    shared_double<<<4, 128>>>((double *)in, (double *)out);
    shared_double_stride_2<<<4, 128>>>((double *)in, (double *)out);
    shared_double_stride_3<<<4, 128>>>((double *)in, (double *)out);
    shared_double_pairs<<<4, 128>>>((double *)in, (double *)out);
    shared_float2_broadcast<<<4, 128>>>((float2 *)in, (float2 *)out);
    shared_float4<<<4, 128>>>((float4 *)in, (float4 *)out);
    shared_float4_stride_2<<<4, 128>>>((float4 *)in, (float4 *)out);
    shared_float4_quads<<<4, 128>>>((float4 *)in, (float4 *)out);
    shared_float4_broadcast<<<4, 128>>>((float4 *)in, (float4 *)out);
    shared_short<<<4, 128>>>((short *)in, (short *)out);
    shared_bytes<<<4, 128>>>((char *)in, (char *)out);
    shared_triples<<<4, 128>>>((Triple *)in, (Triple *)out);
    shared_particles<<<4, 128>>>((Particle *)in, (Particle *)out);
    reduce_interleaved<<<2, 256>>>(in, out);
    reduce_doubles<<<2, 256>>>((double *)in, (double *)out);
    transpose_padded<<<tiles, tile>>>(in, out, 64);
    stencil<<<4, 128>>>(in, out, n);
    matmul_naive<<<tiles, tile>>>(in, in + 8 * n, out, 64);
    matmul_tiled<<<tiles, tile>>>(in, in + 8 * n, out, 64);
    histogram<<<4, 128>>>(next, flags);
    halves<<<4, 128>>>((__half *)in, (__half2 *)out);
    aligned_pairs<<<4, 128>>>((Pair *)in, (Pair *)out);
    vector_members<<<4, 128>>>((float4 *)in, out);
    vector_member_stores<<<4, 128>>>((float2 *)out);
    read_only_path<<<4, 128>>>(in, out);
    repeated_load<<<4, 128>>>(in, out);
    tested_then_used<<<4, 128>>>(next, flags);
    reloaded_after_store<<<4, 128>>>(in, out, n);
    part_of_a_struct<<<4, 128>>>((Particle *)in, out);
    updated_in_place<<<4, 128>>>(out);
    summed_in_memory<<<4, 128>>>(in, out, n);
    return cudaDeviceSynchronize();
}
