// A group's copy. Each thread does its share at once, so waiting for it is a barrier.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

template <class Group, class T> __device__ void __copy_elements(const Group &group, T *to, const T *from, unsigned count) {
  for (unsigned i = group.thread_rank(); i < count; i += group.num_threads()) to[i] = from[i];
}

template <class Group> __device__ void memcpy_async(const Group &group, void *to, const void *from, size_t bytes) {
  __copy_elements(group, (unsigned char *)to, (const unsigned char *)from, bytes);
}

template <class Group, class T> __device__ void memcpy_async(const Group &group, T *to, const T *from, size_t bytes) {
  size_t count = bytes / sizeof(T);
  __copy_elements(group, to, from, count);
  if (bytes % sizeof(T) != 0) memcpy_async(group, (void *)(to + count), (const void *)(from + count), bytes % sizeof(T));
}

template <class Group, class T>
__device__ void memcpy_async(const Group &group, T *to, size_t to_count, const T *from, size_t from_count) {
  __copy_elements(group, to, from, to_count < from_count ? to_count : from_count);
}

template <class Group> __device__ void wait(const Group &group) { group.sync(); }
template <unsigned Pending, class Group> __device__ void wait_prior(const Group &group) { group.sync(); }

}  // namespace cooperative_groups
