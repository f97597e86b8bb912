// Bump allocation from a buffer that the host supplies. What is handed out is aligned for any type
// that fits in it. A pool without room gives null and stays as it was.
#pragma once

struct DevicePool {
  unsigned char *data;
  unsigned offset;
  unsigned size;
};

// A source may use this one without declaring it.
__device__ DevicePool g_pool;

template <class Offset>
__device__ void *deviceAllocate(void *base, Offset *offset, size_t poolSize, size_t size) {
  size_t align = size >= 16 ? 16 : size >= 8 ? 8 : size >= 4 ? 4 : size >= 2 ? 2 : 1;
  Offset used = __bgc_atomic_add(offset, (Offset)0);
  while (true) {
    size_t start = ((size_t)used + align - 1) & ~(align - 1);
    if (size > poolSize || start > poolSize - size) return nullptr;
    Offset seen = __bgc_atomic_cas(offset, used, (Offset)(start + size));
    if (seen == used) return (unsigned char *)base + start;
    used = seen;
  }
}

inline __device__ void *deviceAllocate(DevicePool *pool, size_t size) {
  return deviceAllocate(pool->data, &pool->offset, pool->size, size);
}

// Work runs in the order issued, so an allocation is already in its stream's order.
inline __device__ void *streamOrderedAllocate(DevicePool *pool, size_t size) {
  return deviceAllocate(pool, size);
}

template <class Offset>
__device__ void *streamOrderedAllocate(void *base, Offset *offset, size_t poolSize, size_t size) {
  return deviceAllocate(base, offset, poolSize, size);
}
