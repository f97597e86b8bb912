"""The kernels with which a graph steers itself, and moves what a buffer copy cannot."""

from __future__ import annotations

from functools import cache

from bgc.api.module import Module, compile

SOURCE_NAME = "<graph>"
_SOURCE = """
// Passes on the workgroup counts of a conditional body's dispatches, or zeros. A body that is
// skipped cannot change its flag, so a loop of these stays ended once it has ended.
__global__ void gate(const void *flag, unsigned flag_bytes, const unsigned *outer, unsigned *state,
                     const unsigned *wanted, unsigned *groups, unsigned count) {
  bool open = false;
  for (unsigned i = 0; i < flag_bytes; i++) open |= ((const unsigned char *)flag)[i] != 0;
  if (outer && !outer[0]) open = false;
  state[0] = open;
  state[1] += open;
  for (unsigned i = 0; i < count; i++) groups[i] = open ? wanted[i] : 0;
}

// The source repeats after `period` elements, so that this also fills.
template <class T> __device__ void spread(T *to, const T *from, unsigned count, unsigned period) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) to[i] = from[i % period];
}
__global__ void copy_words(void *to, const void *from, unsigned count, unsigned period) {
  spread((unsigned *)to, (const unsigned *)from, count, period);
}
__global__ void copy_bytes(void *to, const void *from, unsigned count, unsigned period) {
  spread((unsigned char *)to, (const unsigned char *)from, count, period);
}
"""


@cache
def graph_kernels() -> Module:
    return compile(_SOURCE, name=SOURCE_NAME)
