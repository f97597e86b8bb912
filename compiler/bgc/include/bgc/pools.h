// Bump allocation from a buffer that the host supplies. Every size is rounded up to 16 bytes, so
// that what is handed out suits any type. A pool without room gives null and stays as it was.
#pragma once

struct DevicePool {
  unsigned char *data;
  unsigned offset;
  unsigned size;
};

template <class Offset>
__device__ void *deviceAllocate(void *base, Offset *offset, size_t poolSize, size_t size) {
  size_t rounded = (size + 15) & ~(size_t)15;
  Offset start = __bgc_atomic_add(offset, (Offset)0);
  while (size <= poolSize && (size_t)start <= poolSize - size) {
    size_t end = (size_t)start + rounded < poolSize ? (size_t)start + rounded : poolSize;
    Offset seen = __bgc_atomic_cas(offset, start, (Offset)end);
    if (seen == start) return (unsigned char *)base + start;
    start = seen;
  }
  return nullptr;
}

inline __device__ void *deviceAllocate(DevicePool *pool, size_t size) {
  return deviceAllocate(pool->data, &pool->offset, pool->size, size);
}

// Work runs in the order issued, so an allocation is already in its stream's order.
inline __device__ void *streamOrderedAllocate(DevicePool *pool, size_t size) {
  return deviceAllocate(pool, size);
}
