"""Times host code and the CPU reference against the same work under `g++ -O2`, on one core.

python benchmarks/cpu.py [CASE...]
"""

import argparse
import io
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import bgc
from bgc.program import Streams, run_program

REPEATS = 3
HEADER = "#include <cstdio>\n#include <cstdlib>\n"
MATRICES = """
    const int n = 512;
    float *a = (float *)ALLOCATE(4 * n * n), *b = (float *)ALLOCATE(4 * n * n);
    float *c = (float *)ALLOCATE(4 * n * n);
    for (int i = 0; i < n * n; i++) a[i] = i % 7, b[i] = i % 5;
"""
VECTOR = """
    const int n = 1 << 22;
    float *a = (float *)ALLOCATE(4 * n), *c = (float *)ALLOCATE(4 * n);
    for (int i = 0; i < n; i++) a[i] = i % 7, c[i] = 1;
"""

HOST = {
    "rand fill": """int main() {
        int *c = (int *)malloc(4 << 24);
        for (int i = 0; i < 1 << 24; i++) c[i] = rand();
        printf("%d", c[12345]);
    }""",
    "check loop": f"""int main() {{ {MATRICES}
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {{
                float sum = 0;
                for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
                c[i * n + j] = sum;
            }}
        printf("%g", c[12345]);
    }}""",
    "small methods": """
    struct Vec {
        float x, y, z;
        Vec operator+(const Vec &o) const { return {x + o.x, y + o.y, z + o.z}; }
        Vec operator*(float s) const { return {x * s, y * s, z * s}; }
    };
    struct Array {
        Vec *data;
        int count;
        Vec &operator[](int i) { return data[i]; }
        int size() const { return count; }
    };
    void step(Array &p, Array &v) { for (int i = 0; i < p.size(); i++) p[i] = p[i] + v[i] * 0.5f; }
    int main() {
        Array p{new Vec[4096](), 4096}, v{new Vec[4096](), 4096};
        for (int i = 0; i < 4096; i++) v[i] = {1.f * i, 2, 3};
        for (int turn = 0; turn < 10000; turn++) step(p, v);
        printf("%g", p[123].x);
    }""",
}

# Each is a kernel with its launch, then the same work as loops.
KERNELS = {
    "saxpy": (
        VECTOR,
        """(float *a, float *c, int n) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) c[i] = 2 * a[i] + c[i];
        }""",
        "k<<<n / 256, 256>>>(a, c, n);",
        "for (int i = 0; i < n; i++) c[i] = 2 * a[i] + c[i];",
    ),
    "tiled matmul": (
        MATRICES,
        """(float *a, float *b, float *c, int n) {
            __shared__ float as[16][16], bs[16][16];
            int x = threadIdx.x, y = threadIdx.y;
            int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
            float sum = 0;
            for (int t = 0; t < n; t += 16) {
                as[y][x] = a[row * n + t + x];
                bs[y][x] = b[(t + y) * n + col];
                __syncthreads();
                for (int i = 0; i < 16; i++) sum += as[y][i] * bs[i][x];
                __syncthreads();
            }
            c[row * n + col] = sum;
        }""",
        "k<<<dim3(32, 32), dim3(16, 16)>>>(a, b, c, n);",
        """for (int r = 0; r < n; r += 16) for (int q = 0; q < n; q += 16) {
            float as[16][16], bs[16][16], sum[16][16] = {};
            for (int t = 0; t < n; t += 16) {
                for (int y = 0; y < 16; y++) for (int x = 0; x < 16; x++)
                    as[y][x] = a[(r + y) * n + t + x], bs[y][x] = b[(t + y) * n + q + x];
                for (int y = 0; y < 16; y++) for (int x = 0; x < 16; x++)
                    for (int i = 0; i < 16; i++) sum[y][x] += as[y][i] * bs[i][x];
            }
            for (int y = 0; y < 16; y++) for (int x = 0; x < 16; x++)
                c[(r + y) * n + q + x] = sum[y][x];
        }""",
    ),
    "reduction": (
        VECTOR,
        """(float *a, float *c) {
            __shared__ float s[256];
            int t = threadIdx.x;
            s[t] = a[blockIdx.x * 256 + t];
            __syncthreads();
            for (int half = 128; half > 0; half /= 2) {
                if (t < half) s[t] += s[t + half];
                __syncthreads();
            }
            if (t == 0) c[blockIdx.x] = s[0];
        }""",
        "k<<<n / 256, 256>>>(a, c);",
        """for (int block = 0; block < n / 256; block++) {
            float s[256];
            for (int t = 0; t < 256; t++) s[t] = a[block * 256 + t];
            for (int half = 128; half > 0; half /= 2)
                for (int t = 0; t < 256; t++) if (t < half) s[t] += s[t + half];
            c[block] = s[0];
        }""",
    ),
}


def native(source):
    """The output, and the least processor time of a few runs."""
    with tempfile.TemporaryDirectory() as scratch:
        executable = Path(scratch, "a.out")
        flags = ["-O2", "-fno-tree-vectorize", "-DALLOCATE=malloc", "-x", "c++", "-"]
        subprocess.run(["g++", *flags, "-o", executable], input=source.encode(), check=True)

        def spent():
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

        return fastest(lambda: subprocess.check_output([executable]), spent)


def ours(source, check):
    managed = "void *ALLOCATE(size_t size) { void *p; cudaMallocManaged(&p, size); return p; }\n"
    module = bgc.compile(managed + source, backend="reference", check=check)

    def run():
        output = bytearray()
        streams = Streams(output.extend, output.extend, io.BytesIO().read)
        run_program(module.ir, module.options, ["a.out"], streams)
        return bytes(output)

    return fastest(run, time.process_time)


def fastest(run, clock):
    times = []
    for _ in range(REPEATS):
        start = clock()
        output = run()
        times.append(clock() - start)
    return output, min(times)


def compare(name, cpp, cuda, checks):
    expected, baseline = native(HEADER + cpp)
    for check in checks:
        output, seconds = ours(HEADER + cuda, check)
        if output != expected:
            raise SystemExit(f"{name}: bgc printed {output}, and g++ {expected}")
        label = f"{name}, checked" if check else name
        print(
            f"| {label} | {1e3 * baseline:.0f} | {1e3 * seconds:.0f} | {seconds / baseline:.1f} |"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"from {[*HOST, *KERNELS]}")
    chosen = parser.parse_args().cases or [*HOST, *KERNELS]
    print("| Case | g++ (ms) | bgc (ms) | Ratio |\n|---|---|---|---|")
    for name in chosen:
        if name in HOST:
            compare(name, HOST[name], HOST[name], [False])
            continue
        setup, kernel, launch, loops = KERNELS[name]
        end = 'printf("%g", c[12345]); }'
        cuda = f"__global__ void k{kernel} int main() {{ {setup} {launch} cudaDeviceSynchronize();"
        compare(name, f"int main() {{ {setup} {loops} {end}", cuda + end, [False, True])


if __name__ == "__main__":
    main()
