// The pipeline primitives. A copy is done at once, so there is never one to wait for.
#pragma once

// `size` is 4, 8 or 16, and the last `zeros` bytes are cleared instead of copied.
__device__ inline void __pipeline_memcpy_async(void *shared, const void *global, size_t size, size_t zeros = 0) {
  for (unsigned word = 0; word < (size - zeros) / 4; word++) ((unsigned *)shared)[word] = ((const unsigned *)global)[word];
  for (size_t byte = (size - zeros) & ~3ul; byte < size; byte++)
    ((char *)shared)[byte] = byte < size - zeros ? ((const char *)global)[byte] : 0;
}
__device__ inline void __pipeline_commit() {}
__device__ inline void __pipeline_wait_prior(size_t) {}
