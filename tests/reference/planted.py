"""Bugs as students write them, and correct code that looks like one.

Each kernel is a body for `kernels.program`, with its launch. A bug is on the line marked `// <--`.
"""

from reference.kernels import program

CG = "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;"
PADDED = "struct P { char c; double d; };"


def host(body, helpers=""):
    """`fill` sets `n` integers, and `total` adds them into the first."""
    return f"""{helpers}
    __global__ void fill(int *a, int n) {{ if (threadIdx.x < n) a[threadIdx.x] = 1; }}
    __global__ void total(int *a, int n) {{ for (int i = 1; i < n; i++) a[0] += a[i]; }} // kernel
    int main() {{
        int *d, h[64] = {{}};
        {body}
        cudaDeviceSynchronize();
    }}"""


def in_kernel(source):
    return source.replace("// kernel", "// <--")


# The code, something that the message or hint must say, and the program.
BUGS = {
    # Bounds
    "halo below the tile": ("out-of-bounds", "`s[-1]`", program("""
        __shared__ int s[64]; s[t] = t; __syncthreads();
        a[t] = s[t - 1]; // <--""")),
    "tile with no room for its halo": ("out-of-bounds", "`tile[3][16]`", program("""
        __shared__ int tile[4][16];
        if (t == 63) tile[t / 16][t % 16 + 1] = t; // <--""")),
    "column past the end of its row": ("out-of-bounds warning", "`tile[1][16]`", program("""
        __shared__ int tile[4][16];
        if (t == 31) tile[t / 16][t % 16 + 1] = t; // <--""")),
    "index into the next member": ("out-of-bounds warning", "`v.x[2]`", program("""
        struct { int x[2], y; } v = {};
        if (t == 2) v.x[t] = 1; // <--
        a[t] = v.y;""")),
    "unsigned index below zero": ("out-of-bounds", "unsigned", program("""
        a[t + 64] = a[threadIdx.x - 1]; // <--""")),
    "unsigned column below zero": ("out-of-bounds", "unsigned", program("""
        __shared__ int tile[4][16];
        if (t == 0) tile[1][threadIdx.x - 1] = t; // <--""")),
    "no dynamic shared memory": ("out-of-bounds", "third value", program("""
        extern __shared__ int s[];
        s[t] = t; // <--""")),
    "second array in dynamic shared memory": ("out-of-bounds", "third value", program("""
        extern __shared__ int s[];
        int *rest = s + 64;
        rest[t] = t; // <--""", shared=256)),
    "constant table too short": ("out-of-bounds", "`mask[5]`", program(
        "a[t] = mask[t % 6]; // <--", helpers="__constant__ int mask[5];")),
    "device array too short": ("out-of-bounds", "`counts[10]`", program(
        "atomicAdd(&counts[t % 11], 1); // <--", helpers="__device__ int counts[10];")),
    "local array through a helper": ("out-of-bounds", "`window[3]`", program(
        "int window[3] = {}; a[t] = sum(window, 4);",
        helpers="__device__ int sum(int *p, int n) { int s = 0; while (n--) s += p[n]; return s; } // <--")),
    "vector load over the end": ("out-of-bounds", "thread 0", program(
        "if (!t) a[0] = ((int4 *)a)[256].x; // <--")),
    "array in a struct argument": ("out-of-bounds", "`m.data[16]`", """
        struct Matrix { int n; float *data; };
        __global__ void k(Matrix m) { m.data[threadIdx.x] = 1; } // <--
        int main() { Matrix m; cudaMalloc(&m.data, 16 * sizeof(float)); k<<<1, 32>>>(m); }"""),
    "host loop one too far": ("out-of-bounds", "`h[64]`", host("for (int i = 0; i <= 64; i++) h[i] = i; // <--")),
    "host malloc without sizeof": ("out-of-bounds", "bytes", host(
        "int *p = (int *)malloc(100);\nfor (int i = 0; i < 100; i++) p[i] = i; // <--")),
    "host vector only reserved a little": ("out-of-bounds", "", host(
        "std::vector<int> v(10);\nfor (int i = 0; i < 11; i++) v[i] = i; // <--", "#include <vector>")),
    "copy into a short host array": ("out-of-bounds", "", host(
        "cudaMalloc(&d, 512); cudaMemset(d, 0, 512);\ncudaMemcpy(h, d, 512, cudaMemcpyDeviceToHost); // <--")),
    "copy into a pointer's address": ("out-of-bounds", "not its address", host(
        "int *p = h; cudaMalloc(&d, 256);\ncudaMemcpy(&p, d, 256, cudaMemcpyDeviceToHost); // <--")),
    "bytes counted with no sizeof": ("out-of-bounds", "guard", """
        __global__ void k(int *a) { a[threadIdx.x] = 1; } // <--
        int main() { int *d; cudaMalloc(&d, 30 * 4); k<<<1, 32>>>(d); }"""),
    "sizeof a pointer": ("out-of-bounds", "", in_kernel(host(
        "cudaMalloc(&d, sizeof(d)); cudaMemset(d, 0, sizeof(d)); total<<<1, 1>>>(d, 64);"))),
    # Pointers
    "double after an odd count of ints": ("misaligned", "multiple of 8", program("""
        extern __shared__ int s[];
        double *sums = (double *)(s + 3);
        sums[t] = t; // <--""", shared=1024)),
    "misaligned atomic": ("misaligned", "", program("atomicAdd((int *)((char *)a + 2), 1); // <--")),
    "pointer to a dead local": ("use-after-free", "returned", program(
        "a[t] = *pick(t); // <--", helpers="__device__ __noinline__ int *pick(int t) { int x[2] = {t, t}; return x; }")),
    "kernel after cudaFree": ("use-after-free", "", in_kernel(host(
        "cudaMalloc(&d, 256); cudaFree(d); total<<<1, 1>>>(d, 64);"))),
    "copy after cudaFree": ("use-after-free", "after its last use", host(
        "cudaMalloc(&d, 256); cudaFree(d);\ncudaMemcpy(h, d, 256, cudaMemcpyDeviceToHost); // <--")),
    "managed result printed after cudaFree": ("use-after-free", "", host(
        'cudaMallocManaged(&d, 256); cudaFree(d);\nprintf("%d", d[0]); // <--')),
    "stack array passed to a kernel": ("host-pointer", "`h`", in_kernel(host("total<<<1, 1>>>(h, 64);"))),
    "address of the device pointer": ("host-pointer", "`d`", in_kernel(host(
        "cudaMalloc(&d, 256); total<<<1, 1>>>((int *)&d, 2);"))),
    "shallow copy of a struct": ("host-pointer", "", """
        struct Matrix { int n, *data; };
        __global__ void k(Matrix *m) { m->data[threadIdx.x] = m->n; } // <--
        int main() {
            Matrix m{8, new int[8]}, *d;
            cudaMalloc(&d, sizeof m);
            cudaMemcpy(d, &m, sizeof m, cudaMemcpyHostToDevice);
            k<<<1, 8>>>(d);
        }"""),
    "reference parameter of a kernel": ("host-pointer", "", """
        __global__ void k(int &sum) { sum = 1; } // <--
        int main() { int sum; k<<<1, 1>>>(sum); }"""),
    "device pointer never allocated": ("null-pointer", "", in_kernel(host("d = nullptr; total<<<1, 1>>>(d, 2);"))),
    "result printed from device memory": ("device-pointer", "cudaMemcpy", host(
        'cudaMalloc(&d, 256); fill<<<1, 64>>>(d, 64);\nprintf("%d", *d); // <--')),
    "memset of device memory": ("device-pointer", "", host("cudaMalloc(&d, 256);\nmemset(d, 0, 256); // <--")),
    "rows allocated through a device table": ("device-pointer", "", host(
        "int **rows; cudaMalloc(&rows, 64);\ncudaMalloc(&rows[0], 256); // <--")),
    # Unset values
    "shared histogram not cleared": ("uninitialized", "does not start as zeros", program("""
        __shared__ int bins[8];
        atomicAdd(&bins[t % 8], 1); // <--""")),
    "reduction over slots that the guard skipped": ("uninitialized", "`s[40]`", program("""
        __shared__ int s[64];
        if (t < 40) s[t] = t;
        __syncthreads();
        if (t < 32) a[t] = s[t] + s[t + 32]; // <--""")),
    "accumulator with no start": ("uninitialized", "`sum` is read before", program("""
        float sum;
        for (int i = 0; i < 4; i++) sum += a[i]; // <--
        a[64 + t] = sum;""")),
    "set in one branch only": ("uninitialized", "`v`", program("""
        int v;
        if (t < 40) v = 1;
        a[t] = v; // <--""")),
    "unset argument that is used": ("uninitialized", "`v`", program(
        "int v;\na[t] = twice(v); // <--", helpers="__device__ int twice(int x) { return 2 * x; }")),
    "register tile with no start": ("uninitialized", "`acc[0][0]`", program("""
        float acc[2][2];
        for (int i = 0; i < 4; i++) acc[i / 2][i % 2] += t; // <--""")),
    "member never set": ("uninitialized", "`p.y`", program("""
        float2 p; p.x = t;
        a[t] = p.x + p.y; // <--""")),
    "unset member of a copied struct": ("uninitialized", "`p.y`", program("""
        __shared__ int2 s[64]; s[t].x = t;
        int2 p = s[t];
        a[t] = p.y; // <--""")),
    "unset lanes of a warp sum": ("uninitialized", "", program("""
        int v;
        if (t < 20) v = t;
        v += __shfl_down_sync(~0u, v, 16); // <--""")),
    "counter not cleared": ("uninitialized", "cudaMemset", """
        __global__ void k(int *count) { atomicAdd(count, 1); } // <--
        int main() { int *d; cudaMalloc(&d, 4); k<<<1, 8>>>(d); }"""),
    "memset counted in elements": ("uninitialized", "first 64 of its 256 bytes", in_kernel(host(
        "cudaMalloc(&d, 256); cudaMemset(d, 0, 64); total<<<1, 1>>>(d, 64);"))),
    "too few threads in the kernel before": ("uninitialized", "`a[32]`", in_kernel(host(
        "cudaMalloc(&d, 256); fill<<<1, 32>>>(d, 64); total<<<1, 1>>>(d, 64);"))),
    "image that was never uploaded": ("uninitialized", "`in[0]`", """
        __global__ void k(const char *in, char *out) { out[threadIdx.x] = in[threadIdx.x]; } // <--
        int main() { char *d; cudaMalloc(&d, 128); k<<<1, 64>>>(d, d + 64); }"""),
    "unset vector load": ("uninitialized", "", """
        __global__ void k(float4 *in, float *out) { float4 v = in[0]; *out = v.x; } // <--
        int main() { float4 *in; cudaMalloc(&in, 64); k<<<1, 1>>>(in, (float *)(in + 1)); }"""),
    "unset memory read through __ldg": ("uninitialized", "", """
        __global__ void k(const float *in, float *out) { *out = __ldg(in); } // <--
        int main() { float *in; cudaMalloc(&in, 64); k<<<1, 1>>>(in, in + 1); }"""),
    # Races
    "sum without an atomic": ("race", "atomicAdd", program("a[0] += t; // <--")),
    "maximum without an atomic": ("race", "atomicMax", program("if (t + 1 > a[0]) a[0] = t + 1; // <--")),
    "index that forgets the block": ("race", "blockIdx", program("a[t] = blockIdx.x; // <--", grid=2)),
    "stencil in place": ("race", "second array", program("""
        int i = blockIdx.x + 1;
        if (!t) a[i] = a[i - 1] + a[i + 1] + 1; // <--""", grid=4)),
    "scan in place": ("race", "__syncthreads()", program("""
        __shared__ int s[64]; s[t] = 1; __syncthreads();
        for (int d = 1; d < 64; d *= 2) {
            if (t >= d) s[t] += s[t - d]; // <--
            __syncthreads();
        }""")),
    "tile read before it is loaded": ("race", "__syncthreads()", program("""
        __shared__ int s[64];
        s[t] = t; // <--
        a[t] = s[63 - t];""")),
    "tile overwritten by the next turn": ("race", "after line 9", program("""
        __shared__ int s[64]; int sum = 0;
        for (int turn = 0; turn < 2; turn++) {
            s[t] = 1;
            __syncthreads();
            sum += s[63 - t]; // <--
        }""")),
    "syncwarp where a barrier is needed": ("race", "different warps", program("""
        __shared__ int s[64];
        s[t] = t; __syncwarp(); // <--
        a[t] = s[(t + 32) % 64];""")),
    "fence where a barrier is needed": ("race", "", program("""
        __shared__ int s[64];
        s[t] = t; __threadfence_block(); // <--
        a[t] = s[63 - t];""")),
    "warp reduction with no volatile": ("race", "", program("""
        __shared__ int s[64]; s[t] = t; __syncthreads();
        if (t < 32) { s[t] += s[t + 32]; s[t] += s[t + 16]; } // <--""")),
    "volatile across warps": ("race", "", program("""
        volatile __shared__ int s[64]; s[t] = 0; __syncthreads();
        s[t] = t; a[t] = s[63 - t]; // <--""")),
    "volatile counter across blocks": ("race", "atomicAdd", program("if (!t) *(volatile int *)a += 1; // <--", grid=4)),
    "shared scalar used as a local": ("race", "", program("""
        __shared__ int mine;
        mine = t; // <--
        __syncthreads(); a[t] = mine;""")),
    "first block clears the total": ("race", "before the launch", program("""
        if (!blockIdx.x && !t) a[0] = 0;
        __syncthreads();
        atomicAdd(a, 1); // <--""", grid=2)),
    "partial sums added in the same kernel": ("race", "two launches", program("""
        if (!t) a[blockIdx.x] = 1; // <--
        __syncthreads();
        if (!blockIdx.x && !t) a[9] = a[0] + a[1];""", grid=2)),
    "bits of one word": ("race", "atomicOr", program("a[t / 32] |= 1 << t % 32; // <--")),
    "slot taken without an atomic": ("race", "atomicAdd", program("int at = a[0]++; // <--\na[1 + t] = at;")),
    "lock with no fence": ("race", "__threadfence()", program("""
        if (t) return;
        while (atomicCAS(a, 0, 1));
        a[1] += 1; // <--
        atomicExch(a, 0);""", grid=2)),
    "block fence between blocks": ("race", "__threadfence()", program("""
        if (t) return;
        a[blockIdx.x] = 1; __threadfence_block();
        if (atomicAdd(&a[9], 1) == 1) a[5] = a[0] + a[1]; // <--""", grid=2)),
    "fence after the ticket": ("race", "__threadfence()", program("""
        if (t) return;
        a[blockIdx.x] = 1; int ticket = atomicAdd(&a[9], 1); __threadfence();
        if (ticket == 1) a[5] = a[0] + a[1]; // <--""", grid=2)),
    "atomic test of a cleared bin": ("race", "", program("""
        __shared__ int count; if (!t) count = 0; __syncthreads();
        atomicAdd(&count, 1); // <--
        if (count == 64) atomicAdd(a, 1);""")),
    "block total read before the barrier": ("race", "", program("""
        __shared__ int bins[64]; bins[t] = 0; __syncthreads();
        atomicAdd(&bins[63 - t], 1); // <--
        if (bins[t] > 0) atomicAdd(&a[t], bins[t]);""")),
    "a race beside a compare-and-swap": ("race", "", program("""
        atomicCAS(&owner, 0, t); atomicAdd(a, 1); // <--
        if (!t) a[1] = a[0];""", helpers="__device__ int owner;")),
    "a flag that all set": ("race warning", "same value", program("a[0] = 1; // <--", grid=2)),
    "a shared value that all set and read": ("race warning", "same value", program("""
        __shared__ int base;
        base = 7; // <--
        a[t] = base;""")),
    "visited marks": ("race warning", "same value", program("a[t % 4] = 1; // <--")),
    # Barriers
    "barrier in a loop of uneven length": ("barrier-divergence", "", program("""
        for (int i = t; i < 100; i += 64) __syncthreads(); // <--
        __syncthreads(); // <--""")),
    "barrier in a helper on both sides": ("barrier-divergence", "different call", program(
        "if (t < 32) wait(); else { a[t] = 1; wait(); }", helpers="__device__ void wait() { __syncthreads(); } // <--")),
    "barrier inside the reduction's test": ("barrier-divergence", "without", program("""
        __shared__ int s[64]; s[t] = 1; __syncthreads();
        for (int half = 32; half; half /= 2)
            if (t < half) { s[t] += s[t + half]; __syncthreads(); } // <--
        if (!t) a[0] = s[0];""")),
    "barrier that half the block passes by": ("barrier-divergence warning", "without", program("""
        if (t < 32) __syncthreads(); // <--
        a[t] = t;""")),
    "guard around all of the kernel": ("barrier-divergence warning", "thread 40", program("""
        __shared__ int s[64];
        if (t < 40) { s[t] = t; __syncthreads(); a[t] = s[39 - t]; } // <--""")),
    "barrier in a test, under a guard": ("barrier-divergence", "thread 20", program("""
        if (t < 40) {
            if (t < 20) __syncthreads(); // <--
            a[t] = t;
        }""")),
    "full mask in a branch": ("barrier-divergence warning", "0xffffffff", program("""
        int v = t;
        if (t < 20) v += __shfl_down_sync(~0u, v, 1); // <--
        a[t] = v;""")),
    "mask of half a warp": ("barrier-divergence", "0x0000ffff", program("a[t] = __shfl_sync(0xffff, t, 0); // <--")),
    "lock held across a barrier": ("barrier-divergence", "deadlock", program("""
        while (atomicCAS(a, 0, 1)); // <--
        __syncthreads();
        atomicExch(a, 0);""")),
    "flag set after the barrier": ("barrier-divergence", "deadlock", program("""
        volatile int *flag = a;
        if (t == 40) while (!*flag); // <--
        __syncthreads();
        if (!t) *flag = 1;""")),
    "grid barrier that counts too many": ("barrier-divergence", "deadlock", program("""
        if (!t) { atomicAdd(a, 1); while (atomicAdd(a, 0) < 5); } // <--""", grid=4)),
}  # fmt: skip

CORRECT = {
    "rows walked through a flat pointer": program("""
        __shared__ int tile[4][16]; (&tile[0][0])[t] = t; __syncthreads();
        a[t] = tile[t % 4][t / 4];"""),
    "pointer before the start": program("int *p = a - 10; p[10 + t] = t;"),
    "guard that short-circuits": program("int i = 1000 + t; if (i < 1024 && a[i] == 0) a[t] = 1;"),
    "array at the end of a struct": program("struct B { int n, rest[1]; }; ((B *)a)->rest[t] = t;"),
    "struct with padding copied twice": program(
        "__shared__ P s[64]; P p; p.c = 1; p.d = t; s[t] = p; __syncthreads(); P q = s[63 - t]; a[t] = q.c + q.d;", helpers=PADDED),
    "padding copied by memcpy": program("P p, q; p.c = 1; p.d = t; memcpy(&q, &p, sizeof p); a[t] = q.d;", helpers=PADDED),
    "padding copied as words": program("""
        __shared__ P s[64], copy[64]; s[t].c = 1; s[t].d = t; __syncthreads();
        for (int i = t; i < sizeof s / 4; i += 64) ((int *)copy)[i] = ((int *)s)[i];
        __syncthreads(); a[t] = copy[t].d;""", helpers=PADDED),
    "padding copied byte by byte": PADDED + """
        __global__ void make(P *p) { P own; own.c = 1; own.d = 2; p[threadIdx.x] = own; }
        __global__ void copy(char *to, const char *from) { to[threadIdx.x] = from[threadIdx.x]; }
        __global__ void use(P *p) { p[threadIdx.x].d += p[threadIdx.x].c; }
        int main() {
            P *p; cudaMalloc(&p, 128);
            make<<<1, 4>>>(p); copy<<<1, 64>>>((char *)(p + 4), (char *)p); use<<<1, 8>>>(p);
        }""",
    "struct passed and returned with an unset member": program(
        "int2 p; p.x = t; a[t] = same(p).x;", helpers="__device__ int2 same(int2 p) { return p; }"),
    "struct copied member by member": program(
        "S p, q; p.used = t; q = p; a[t] = q.used;",
        helpers="struct M { __device__ M &operator=(const M &) { return *this; } }; struct S { M m; int used, spare; };"),
    "unset argument that is ignored": program("int tag; a[t] = kind(tag);", helpers="__device__ int kind(int) { return 1; }"),
    "set through a pointer": program("float s, c; sincosf(t, &s, &c); int v; set(v); a[t] = s + c + v;", helpers="__device__ void set(int &v) { v = 1; }"),
    "union read through its other member": program("union { float f; int i; } u; u.f = t; a[t] = u.i;"),
    "bytes set, then read as a word": program("__shared__ __align__(4) char s[64]; s[t] = t; __syncthreads(); if (t < 16) a[t] = ((int *)s)[t];"),
    "exchange into unset memory": program("__shared__ int s[64]; atomicExch(&s[t], t); a[t] = s[t];"),
    "unset value swapped away": program("int best; bool found = false; if (t % 2) best = t, found = true; a[t] = found ? best : 0;"),
    "warp sum that ignores lanes past the end": program("""
        int v = t; for (int d = 16; d; d /= 2) { int o = __shfl_down_sync(~0u, v, d); if (t % 32 + d < 8) v += o; }
        a[t] = v;""", block=40),
    "mask from a ballot": program("unsigned m = __ballot_sync(~0u, t % 3); if (t % 3) a[t] = __shfl_sync(m, t, __ffs(m) - 1);"),
    "warp call on both sides of a branch": program("if (t % 2) { a[t] = 1; __syncwarp(); } else { __syncwarp(); a[64 + t] = a[t + 1]; }"),
    "return before a warp call": program("if (t >= 40) return; a[t] = __shfl_sync(~0u, t, 0);"),
    "barrier in a branch that a whole block takes": program("if (blockIdx.x) { __syncthreads(); a[t] = 1; }", grid=2),
    "two locks, taken in order": program("""
        int first = min(t % 5, (t * 7 + 3) % 5), second = max(t % 5, (t * 7 + 3) % 5);
        if (first == second) return;
        while (atomicCAS(a + first, 0, 1));
        while (atomicCAS(a + second, 0, 1));
        atomicExch(a + second, 0); atomicExch(a + first, 0);""", grid=2, block=40),
    "threads that retire from a reduction": program("""
        __shared__ int s[64]; s[t] = 1; __syncthreads();
        for (int half = 32; half; half /= 2) { if (t >= half) return; s[t] += s[t + half]; __syncthreads(); }
        a[0] = s[0];"""),
    "return from a helper's caller": program("if (done(t)) { a[t] = 0; return; } __syncthreads(); a[t] = 1;", helpers="__device__ bool done(int t) { return t > 40; }"),
    "barrier orders global memory in a block": program("a[t] = t; __syncthreads(); a[64 + t] = a[63 - t];"),
    "loop until no thread changes": program("""
        __shared__ int changed; int v = t % 4;
        do { __syncthreads(); if (!t) changed = 0; __syncthreads(); if (v) v--, atomicOr(&changed, 1); __syncthreads(); } while (changed);"""),
    "lock with fences": program("""
        for (bool done = false; !done;) if (!atomicCAS(a, 0, 1)) {
            __threadfence(); a[1] += 1; __threadfence(); atomicExch(a, 0); done = true; }""", grid=2),
    "lock in shared memory": program("""
        __shared__ int lock, sum; if (!t) lock = sum = 0; __syncthreads();
        while (atomicCAS(&lock, 0, 1));
        __threadfence_block(); sum += t; __threadfence_block(); atomicExch(&lock, 0);"""),
    "volatile flag with a fence": program("""
        volatile int *flag = a;
        if (blockIdx.x == 1 && !t) { a[1] = 5; __threadfence(); *flag = 1; }
        if (blockIdx.x == 0 && !t) { while (!*flag); __threadfence(); a[2] = a[1]; }""", grid=2),
    "grid barrier from atomics": program("""
        a[64 + 64 * blockIdx.x + t] = t; __threadfence(); __syncthreads();
        if (!t) { atomicAdd(a, 1); while (atomicAdd(a, 0) < gridDim.x); }
        __syncthreads();
        a[512 + 64 * blockIdx.x + t] = a[64 + 64 * ((blockIdx.x + 1) % 3) + t];""", grid=3),
    "chain of blocks": program("""
        if (t) return;
        int b = blockIdx.x; while (atomicAdd(a, 0) != b);
        a[b + 2] = a[b + 1] + a[1] + 1; __threadfence(); atomicAdd(a, 1);""", grid=5),
    "last block resets the ticket": program("""
        __shared__ bool last;
        if (!t) { a[1 + blockIdx.x] = 1; __threadfence(); last = atomicInc((unsigned *)a, 99) == gridDim.x - 1; }
        __syncthreads();
        if (last && !t) { a[9] = a[1] + a[2] + a[3]; a[0] = 0; }""", grid=3),
    "float maximum by compare-and-swap": program("""
        int old = *a;
        while (__int_as_float(old) < t) { int seen = atomicCAS(a, old, __float_as_int(t)); if (seen == old) break; old = seen; }""", grid=2),
    "hash table probed before its atomic": program("""
        for (int at = t % 7;; at++) { int key = a[at]; if (!key) key = atomicCAS(&a[at], 0, t + 1); if (!key) break; }"""),
    "queue filled through an atomic index": program("if (t % 3) a[1 + atomicAdd(a, 1)] = t;", grid=3),
    "long wait for a slow thread": program("""
        volatile int *flag = a;
        if (!t) { for (int i = 0; i < 100000; i++) flag[1] = i; *flag = 1; }
        if (t == 40) while (!*flag);"""),
    "wait with a limit": program("volatile int *flag = a; for (int i = 0; i < 300000 && !*flag; i++); a[1 + t] = 1;", block=2),
    "tile of a group": program("""
        __shared__ int s[64]; auto tile = cg::tiled_partition<16>(cg::this_thread_block());
        s[t] = t; tile.sync(); a[t] = s[t ^ 8];""", helpers=CG),
    "shorts side by side": program("__shared__ short s[64]; s[t] = t; __syncthreads(); ((short *)a)[t] = s[63 - t];"),
    "members written by different threads": program("if (t % 2) ((int2 *)a)[t / 2].x = 1; else ((int2 *)a)[t / 2].y = 2;"),
    "next kernel reads what the last wrote": host("cudaMalloc(&d, 256); fill<<<1, 64>>>(d, 64); total<<<1, 1>>>(d, 64);"),
    "set by a copy on the device": host("""
        int *e; cudaMalloc(&d, 256); cudaMalloc(&e, 256); fill<<<1, 32>>>(e, 64);
        cudaMemcpy(d, e, 256, cudaMemcpyDeviceToDevice); total<<<1, 1>>>(d, 32);"""),
    "whole buffer copied back, and part used": host("cudaMalloc(&d, 256); fill<<<1, 8>>>(d, 8); cudaMemcpy(h, d, 256, cudaMemcpyDeviceToHost);"),
}  # fmt: skip
