// Reductions over a tile or a coalesced group.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

namespace cooperative_groups {

template <unsigned Size, class Parent, class T, class Combine>
__device__ auto reduce(const thread_block_tile<Size, Parent> &tile, T value, Combine combine)
    -> decltype(combine(value, value)) {
  decltype(combine(value, value)) result = value;
  if constexpr (Size > 32) {
    result = tile.__fold(reduce(tiled_partition<32>(tile), result, combine), 0, Size / 32, combine);
  } else {
    for (unsigned distance = Size / 2; distance > 0; distance /= 2)
      result = combine(result, tile.shfl_xor(result, distance));
  }
  return result;
}

template <class T, class Combine> __device__ auto reduce(const coalesced_group &group, T value, Combine combine) {
  return group.shfl(inclusive_scan(group, value, combine), group.num_threads() - 1);
}

}  // namespace cooperative_groups
