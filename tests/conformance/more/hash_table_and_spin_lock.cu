// A table of 64-bit keys is filled by compare-and-swap, and a list is built under a lock from the device heap.
#include "show.h"

struct Entry { unsigned long long key; unsigned count; };
struct Link { int value; Link *next; };
__device__ Link *head;
__device__ int lock;

__global__ void fill(Entry *table) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long long key = (i % 23 + 1) * 0x9e3779b97f4a7c15ull;
  for (unsigned slot = key >> 59;; slot = (slot + 1) % 32) {
    unsigned long long old = atomicCAS(&table[slot].key, 0, key);
    if (old == 0 || old == key) { atomicAdd(&table[slot].count, 1); break; }
  }
  if (i % 16) return;
  Link *link = new Link{i};
  while (atomicCAS(&lock, 0, 1)) {}
  __threadfence();
  link->next = *(Link *volatile *)&head;
  *(Link *volatile *)&head = link;
  __threadfence();
  atomicExch(&lock, 0);
}
__global__ void total(const Entry *table, unsigned long long *out) {
  for (int i = 0; i < 32; i++) out[0] += table[i].key * table[i].count;
  while (Link *link = head) { out[1] += link->value; head = link->next; delete link; }
}

int main() {
  Entry *table = zeros<Entry>(32);
  unsigned long long *out = zeros<unsigned long long>(2);
  fill<<<3, 64>>>(table);
  total<<<1, 1>>>(table, out);
  show(out, 1, 2);
}
