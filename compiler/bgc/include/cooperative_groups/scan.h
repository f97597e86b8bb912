// Prefix sums over a tile or a coalesced group.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

// Both scans. The first thread's exclusive result is a zero, whatever the operator.
template <class T> struct __scanned { T inclusive, exclusive; };

// Groups of any size up to `Most` take the same steps, so that a warp of several stays together.
template <unsigned Most, class T, class Group, class Combine>
__device__ __scanned<T> __scan_lanes(const Group &group, T value, Combine combine) {
#pragma unroll
  for (unsigned distance = 1; distance < Most; distance *= 2) {
    T before = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = combine(value, before);
  }
  T before = group.shfl_up(value, 1);
  return {value, group.thread_rank() == 0 ? T() : before};
}

template <class T, class Combine> __device__ __scanned<T> __scan(const coalesced_group &group, T value, Combine combine) {
  return __scan_lanes<32>(group, value, combine);
}

template <class T, unsigned Size, class Parent, class Combine>
__device__ __scanned<T> __scan(const thread_block_tile<Size, Parent> &tile, T value, Combine combine) {
  if constexpr (Size <= 32) {
    return __scan_lanes<Size>(tile, value, combine);
  } else {
    __scanned<T> own = __scan_lanes<32>(tiled_partition<32>(tile), value, combine);
    unsigned warp = tile.thread_rank() / 32;
    T before = tile.__fold(own.inclusive, 31, warp, combine);
    if (warp == 0) return own;
    return {combine(before, own.inclusive), __bgc_lane() == 0 ? before : combine(before, own.exclusive)};
  }
}

template <class Group, class T, class Combine>
__device__ auto inclusive_scan(const Group &group, T value, Combine combine) {
  return __scan<decltype(combine(value, value))>(group, value, combine).inclusive;
}

template <class Group, class T, class Combine>
__device__ auto exclusive_scan(const Group &group, T value, Combine combine) {
  return __scan<decltype(combine(value, value))>(group, value, combine).exclusive;
}

template <class Group, class T> __device__ T inclusive_scan(const Group &group, T value) {
  return inclusive_scan(group, value, plus<T>());
}

template <class Group, class T> __device__ T exclusive_scan(const Group &group, T value) {
  return exclusive_scan(group, value, plus<T>());
}

}  // namespace cooperative_groups
