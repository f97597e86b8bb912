// Unions and bit-fields keep C's layout in local, shared and global memory, also when passed by value.
#include "show.h"

struct Packet { unsigned kind : 3; int delta : 9; unsigned long long stamp : 40; bool last : 1; short tail; };
union Pun { double d; float f[2]; unsigned long long u; unsigned char bytes[8]; short halves[4]; };
struct Tagged { char tag; union { int i; float f; char text[6]; }; };

__device__ Pun swapped(Pun p) {
  for (int i = 0; i < 4; i++) { unsigned char held = p.bytes[i]; p.bytes[i] = p.bytes[7 - i]; p.bytes[7 - i] = held; }
  return p;
}

__global__ void run(Packet *packets, long long *out, Pun seed, Tagged tagged) {
  __shared__ Pun puns[4];
  __shared__ Packet staged[4];
  int t = threadIdx.x;
  puns[t] = seed;
  puns[t].halves[t] = -t;
  staged[t] = {unsigned(t + 6), -100 * t, 0xfffffffff0ull + 7 * t, t > 1, short(-t)};
  __syncthreads();
  packets[t] = staged[3 - t];
  packets[t].delta -= 30;
  packets[t].stamp <<= 3;
  tagged.text[t] ^= 1;
  long long *o = out + 6 * t;
  o[0] = swapped(puns[(t + 1) % 4]).u;
  o[1] = packets[t].kind;
  o[2] = packets[t].delta;
  o[3] = packets[t].stamp;
  o[4] = packets[t].last + packets[t].tail;
  o[5] = tagged.i + tagged.tag;
}

int main() {
  Pun seed = {3.14159};
  Tagged tagged = {'x'};
  tagged.f = 1.5f;
  long long *out = zeros<long long>(24);
  run<<<1, 4>>>(zeros<Packet>(4), out, seed, tagged);
  show(out, 4, 6);
}
