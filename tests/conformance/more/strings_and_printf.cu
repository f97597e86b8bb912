// Device code walks, builds and prints strings from literals, tables, constants and global memory.
#include "show.h"

__constant__ char greeting[] = "hello, warp";
__device__ const char *names[] = {"zero", "one", "two"};
__device__ int length(const char *text) { int n = 0; while (text[n]) n++; return n; }
__device__ char *digits(long long n, char *end) {
  *--end = 0;
  do *--end = "0123456789abcdef"[n % 16]; while (n /= 16);
  return end;
}

__global__ void keep(const char **slot) { *slot = threadIdx.x ? "never" : "kept for later"; }
__global__ void run(char *text, const char **slot, double x) {
  const char *words[] = {"alpha", greeting + 7, text, names[2]};
  char buffer[20];
  for (char *p = text; *p; p++) *p = *p >= 'a' && *p <= 'z' ? *p - 32 : *p;
  for (int i = 0; i < 4; i++) printf("%-6s|%5.3s|%d|%s\n", words[i], names[i % 3], length(words[i]), digits(0xfedcba9876ll << i, buffer + 20));
  printf("%s %c %hd %llu %+.3e %g %#x %5.1f%%\n", *slot, greeting[4], (short)70000, ~0ull, x, x * 1e10, 255, 99.5f);
}

int main() {
  const char **slot = zeros<const char *>(1);
  keep<<<1, 1>>>(slot);
  run<<<1, 1>>>(given({'c', 'u', 'D', 'a', '!', '\0'}), slot, 1.0 / 3);
  cudaDeviceSynchronize();
}
