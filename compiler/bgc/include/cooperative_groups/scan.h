// Prefix sums over a tile or a coalesced group.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

template <class Group, class T, class Combine>
__device__ auto inclusive_scan(const Group &group, T value, Combine combine) {
  decltype(combine(value, value)) result = value;
  for (unsigned distance = 1; distance < group.num_threads(); distance *= 2) {
    auto before = group.shfl_up(result, distance);
    if (group.thread_rank() >= distance) result = combine(result, before);
  }
  return result;
}

// The first thread gets a zero, whatever the operator.
template <class Group, class T, class Combine>
__device__ auto exclusive_scan(const Group &group, T value, Combine combine) {
  auto before = group.shfl_up(inclusive_scan(group, value, combine), 1);
  if (group.thread_rank() == 0) before = {};
  return before;
}

template <class Group, class T> __device__ T inclusive_scan(const Group &group, T value) {
  return inclusive_scan(group, value, plus<T>());
}

template <class Group, class T> __device__ T exclusive_scan(const Group &group, T value) {
  return exclusive_scan(group, value, plus<T>());
}

}  // namespace cooperative_groups
