// Destructors run in reverse order on every way out of a scope, with objects that point at each other.
#include "show.h"

struct Trace { unsigned *hash; __device__ void note(int n) const { *hash = *hash * 31 + n; } };
struct Guard {
  const Trace &trace;
  int id;
  Guard *outer;
  __device__ Guard(const Trace &trace, int id, Guard *outer = nullptr) : trace(trace), id(id), outer(outer) { trace.note(id); }
  __device__ ~Guard() { trace.note(-id - depth()); }
  __device__ int depth() const { int n = 0; for (const Guard *g = outer; g; g = g->outer) n++; return n; }
};
template <class T, int N> class Stack {
  T items[N];
  int count = 0;
 public:
  __device__ void push(const T &item) { if (count < N) items[count++] = item; }
  __device__ T pop() { return items[--count]; }
  __device__ explicit operator bool() const { return count; }
};

__device__ int search(const Trace &trace, int t) {
  Guard a(trace, 1);
  for (int i = 0; i < 4; i++) {
    Guard b(trace, 10 + i, &a);
    if (i == t) continue;
    Guard c(trace, 20 + i, i & 1 ? &a : &b);
    if (i + t == 4) return i;
    if (i * t == 6) break;
  }
  return Guard(trace, 7, &a).depth();
}

__global__ void run(unsigned *out) {
  int t = threadIdx.x;
  out[3 * t + 1] = search({out + 3 * t}, t);
  Stack<short2, 5> stack;
  for (int i = 0; i < t + 2; i++) stack.push(make_short2(i, -t));
  while (stack) { short2 top = stack.pop(); out[3 * t + 2] = out[3 * t + 2] * 7 + top.x - top.y; }
}

int main() {
  unsigned *out = zeros<unsigned>(18);
  run<<<1, 6>>>(out);
  show(out, 6, 3);
}
