// Cooperative groups: the grid, the block, tiles of a warp, and lanes that run together.
#pragma once
#include <bgc/intrinsics/lanes.h>
#include <float.h>
#include <stdint.h>

namespace cooperative_groups {

// Any group. Its kind is a constant once a kernel's calls are inlined.
class thread_group {
 public:
  enum __kind { __lanes, __block, __grid };

  __device__ thread_group(__kind kind, unsigned mask = 0) : __mask(mask), kind_(kind) {}

  __device__ void sync() const {
    if (kind_ == __lanes) __syncwarp(__mask);
    else if (kind_ == __block) __syncthreads();
    else __bgc_grid_sync();
  }
  __device__ unsigned long long thread_rank() const {
    if (kind_ == __lanes) return __lane_rank();
    if (kind_ == __block) return __bgc_thread_rank();
    return __block_rank() * __block_threads() + __bgc_thread_rank();
  }
  __device__ unsigned long long num_threads() const {
    if (kind_ == __lanes) return __bgc_popcount(__mask);
    return kind_ == __block ? __block_threads() : __blocks() * __block_threads();
  }
  __device__ unsigned long long size() const { return num_threads(); }

  unsigned __mask;

 protected:
  __device__ unsigned __lane_rank() const { return __bgc_popcount(__mask & __bgc_lanes_below()); }
  __device__ static unsigned __block_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  __device__ static unsigned long long __blocks() { return (unsigned long long)gridDim.x * (gridDim.y * gridDim.z); }
  __device__ static unsigned long long __block_rank() {
    return blockIdx.x + (unsigned long long)gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  }

 private:
  __kind kind_;
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  __device__ thread_block() : thread_group(__block) {}
  __device__ static void sync() { __syncthreads(); }
  __device__ static arrival_token barrier_arrive() { return {}; }
  __device__ static void barrier_wait(arrival_token) { __syncthreads(); }
  __device__ static unsigned thread_rank() { return __bgc_thread_rank(); }
  __device__ static unsigned num_threads() { return __block_threads(); }
  __device__ static unsigned size() { return __block_threads(); }
  __device__ static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  __device__ static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  __device__ static dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  __device__ static dim3 group_dim() { return dim_threads(); }
};

class grid_group : public thread_group {
 public:
  struct arrival_token {};

  __device__ grid_group() : thread_group(__grid) {}
  __device__ bool is_valid() const { return true; }
  __device__ void sync() const { __bgc_grid_sync(); }
  __device__ arrival_token barrier_arrive() const { return {}; }
  __device__ void barrier_wait(arrival_token) const { __bgc_grid_sync(); }
  __device__ static unsigned long long thread_rank() { return __block_rank() * __block_threads() + __bgc_thread_rank(); }
  __device__ static unsigned long long block_rank() { return __block_rank(); }
  __device__ static unsigned long long num_threads() { return __blocks() * __block_threads(); }
  __device__ static unsigned long long num_blocks() { return __blocks(); }
  __device__ static unsigned long long size() { return num_threads(); }
  __device__ static dim3 block_index() { return thread_block::group_index(); }
  __device__ static dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  __device__ static dim3 group_dim() { return dim_blocks(); }
  __device__ static dim3 dim_threads() {
    return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
  }
  __device__ static dim3 thread_index() {
    return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z);
  }
};

// What tiles and coalesced groups have in common: some lanes of one warp.
class __lane_group : public thread_group {
 public:
  __device__ __lane_group(unsigned mask, unsigned meta_rank, unsigned meta_size)
      : thread_group(__lanes, mask), meta_rank_(meta_rank), meta_size_(meta_size) {}
  __device__ void sync() const { __syncwarp(__mask); }
  __device__ unsigned meta_group_rank() const { return meta_rank_; }
  __device__ unsigned meta_group_size() const { return meta_size_; }
  __device__ int any(int vote) const { return __any_sync(__mask, vote); }
  __device__ int all(int vote) const { return __all_sync(__mask, vote); }

  template <class T> __device__ T __read_lane(T value, unsigned lane) const {
    if constexpr (__bgc_is_class<T>) {
      unsigned words[(sizeof(T) + 3) / 4] = {};
      __bgc_memmove(words, &value, sizeof(T));
      for (unsigned &word : words) word = __bgc_shuffle(__mask, word, lane);
      __bgc_memmove(&value, words, sizeof(T));
      return value;
    } else {
      return (T)__bgc_read_lane(__mask, value, lane);
    }
  }

 private:
  unsigned meta_rank_, meta_size_;
};

// A tile of at most one warp.
template <unsigned Size, bool Wide = (Size > 32)> class __tile : public __lane_group {
 public:
  template <class Parent> __device__ __tile(const Parent &parent, unsigned meta_size)
      : __lane_group(0xffffffffu >> (32 - Size) << __bgc_segment_start(Size), parent.thread_rank() / Size, meta_size) {}

  __device__ static unsigned thread_rank() { return __bgc_thread_rank() & (Size - 1); }
  __device__ static constexpr unsigned num_threads() { return Size; }
  __device__ static constexpr unsigned size() { return Size; }

  template <class T> __device__ T shfl(T value, int rank) const {
    return __read_lane(value, __bgc_lane_in_segment(rank, Size));
  }
  template <class T> __device__ T shfl_up(T value, unsigned delta) const {
    return __read_lane(value, __bgc_lane_up(delta & 31u, Size));
  }
  template <class T> __device__ T shfl_down(T value, unsigned delta) const {
    return __read_lane(value, __bgc_lane_or_self(__bgc_lane() + (delta & 31u), Size));
  }
  template <class T> __device__ T shfl_xor(T value, unsigned bits) const {
    return __read_lane(value, __bgc_lane_or_self(__bgc_lane() ^ (bits & 31u), Size));
  }
  __device__ unsigned ballot(int vote) const { return __ballot_sync(__mask, vote) >> __bgc_segment_start(Size); }
  template <class T> __device__ unsigned match_any(T value) const {
    return __match_any_sync(__mask, value) >> __bgc_segment_start(Size);
  }
  template <class T> __device__ unsigned match_all(T value, int &all_equal) const {
    return __match_all_sync(__mask, value, &all_equal) >> __bgc_segment_start(Size);
  }
};

// A tile of several warps, which meet by counting their arrivals in shared memory.
template <unsigned Size> class __tile<Size, true> {
 public:
  static constexpr unsigned __warps = Size / 32;

  template <class Parent> __device__ __tile(const Parent &parent, unsigned meta_size)
      : meta_rank_(parent.thread_rank() / Size), meta_size_(meta_size) {
    parent.sync();
    if (thread_rank() == 0) *arrivals() = 0;
    parent.sync();
  }

  __device__ static unsigned thread_rank() { return __bgc_thread_rank() & (Size - 1); }
  __device__ static constexpr unsigned num_threads() { return Size; }
  __device__ static constexpr unsigned size() { return Size; }
  __device__ unsigned meta_group_rank() const { return meta_rank_; }
  __device__ unsigned meta_group_size() const { return meta_size_; }

  __device__ void sync() const {
    __syncwarp();
    if (__bgc_lane() == 0) {
      __threadfence_block();
      unsigned everyone = (atomicAdd(arrivals(), 1u) / __warps + 1) * __warps;
      while ((int)(atomicAdd(arrivals(), 0u) - everyone) < 0) {}
      __threadfence_block();
    }
    __syncwarp();
  }
  template <class T> __device__ T shfl(T value, unsigned rank) const {
    return __fold(value, rank % 32, rank % Size / 32 + 1, [](T, T later) { return later; });
  }
  __device__ int any(int vote) const {
    return __fold(__any_sync(0xffffffffu, vote), 0, __warps, [](int a, int b) { return a | b; });
  }
  __device__ int all(int vote) const { return !any(!vote); }

  // Combines the values that `lane` holds in the first `count` warps, or in the first if none.
  template <class T, class Combine> __device__ T __fold(T value, unsigned lane, unsigned count, Combine combine) const {
    __shared__ T by_warp[32];
    T *mine = by_warp + __bgc_thread_rank() / Size * __warps;
    if (__bgc_lane() == lane) mine[thread_rank() / 32] = value;
    sync();
    value = mine[0];
    for (unsigned warp = 1; warp < count; warp++) value = combine(value, mine[warp]);
    sync();
    return value;
  }

 private:
  __device__ static unsigned *arrivals() {
    __shared__ unsigned by_tile[1024 / Size];
    return by_tile + __bgc_thread_rank() / Size;
  }
  unsigned meta_rank_, meta_size_;
};

template <unsigned Size, class Parent = void> class thread_block_tile : public __tile<Size> {
  static_assert(Size != 0 && Size <= 1024 && (Size & (Size - 1)) == 0, "a tile's size must be a power of two");

 public:
  __device__ thread_block_tile(const __tile<Size> &tile) : __tile<Size>(tile) {}
};

class coalesced_group : public __lane_group {
 public:
  __device__ coalesced_group(unsigned mask, unsigned meta_rank, unsigned meta_size)
      : __lane_group(mask, meta_rank, meta_size) {}
  template <unsigned Size, class Parent>
  __device__ coalesced_group(const thread_block_tile<Size, Parent> &tile) : __lane_group(tile) {}

  __device__ unsigned thread_rank() const { return __lane_rank(); }
  __device__ unsigned num_threads() const { return __bgc_popcount(__mask); }
  __device__ unsigned size() const { return num_threads(); }

  template <class T> __device__ T shfl(T value, unsigned rank) const { return __read_lane(value, lane_of(rank)); }
  template <class T> __device__ T shfl_up(T value, unsigned delta) const { return shfl(value, thread_rank() - delta); }
  template <class T> __device__ T shfl_down(T value, unsigned delta) const { return shfl(value, thread_rank() + delta); }
  __device__ unsigned ballot(int vote) const { return ranks_of(__ballot_sync(__mask, vote)); }
  template <class T> __device__ unsigned match_any(T value) const { return ranks_of(__match_any_sync(__mask, value)); }
  template <class T> __device__ unsigned match_all(T value, int &all_equal) const {
    return ranks_of(__match_all_sync(__mask, value, &all_equal));
  }

 private:
  // The caller's own lane, for a rank outside the group.
  __device__ unsigned lane_of(unsigned rank) const {
    unsigned lane = 0;
    for (unsigned step = 16; step > 0; step /= 2)
      lane += __bgc_popcount(__mask & ((1u << (lane + step)) - 1)) <= rank ? step : 0;
    return rank < num_threads() ? lane : __bgc_lane();
  }
  __device__ unsigned ranks_of(unsigned lanes) const {
    unsigned ranks = 0;
    for (unsigned rest = lanes; rest != 0; rest &= rest - 1)
      ranks |= 1u << __bgc_popcount(__mask & ((rest & -rest) - 1));
    return ranks;
  }
};

// Scratch space that tiles need only on older hardware.
template <unsigned MaxThreads = 1024> struct block_tile_memory {};

__device__ inline grid_group this_grid() { return grid_group(); }
__device__ inline thread_block this_thread_block() { return thread_block(); }
template <unsigned MaxThreads> __device__ thread_block this_thread_block(block_tile_memory<MaxThreads> &) {
  return thread_block();
}
__device__ inline coalesced_group coalesced_threads() { return coalesced_group(__activemask(), 0, 1); }

template <unsigned Size, class Parent> __device__ thread_block_tile<Size> tiled_partition(const Parent &parent) {
  return __tile<Size>(parent, (parent.num_threads() + Size - 1) / Size);
}
__device__ inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

__device__ inline coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
  if (size == 0 || size > 32 || (size & (size - 1)) != 0) __bgc_trap();
  unsigned rank = parent.thread_rank(), threads = parent.num_threads(), first = rank & ~(size - 1);
  unsigned count = __bgc_min(size, threads - first);
  unsigned mask = 0xffffffffu >> (32 - count) << __bgc_segment_start(size);
  if (parent.__mask != 0) {
    unsigned rest = __bgc_skip_lanes(parent.__mask, first);
    mask = rest & ~__bgc_skip_lanes(rest, count);
  }
  return coalesced_group(mask, rank / size, (threads + size - 1) / size);
}

__device__ inline coalesced_group binary_partition(const __lane_group &parent, bool side) {
  unsigned chosen = __ballot_sync(parent.__mask, side);
  if (chosen == 0 || chosen == parent.__mask) return coalesced_group(parent.__mask, 0, 1);
  return coalesced_group(side ? chosen : parent.__mask & ~chosen, side, 2);
}

template <class Label> __device__ coalesced_group labeled_partition(const __lane_group &parent, Label label) {
  unsigned peers = __match_any_sync(parent.__mask, label), leader = peers & -peers;
  unsigned leaders = __ballot_sync(parent.__mask, leader == 1u << __bgc_lane());
  return coalesced_group(peers, __bgc_popcount(leaders & (leader - 1)), __bgc_popcount(leaders));
}

template <class Group> __device__ void sync(const Group &group) { group.sync(); }
template <class Group> __device__ void synchronize(const Group &group) { group.sync(); }
template <class Group> __device__ auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> __device__ auto group_size(const Group &group) { return group.num_threads(); }

template <class Group, class Function, class... Arguments>
__device__ void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
  if (group.thread_rank() == 0) function(arguments...);
}

template <class Group, class Function, class... Arguments>
__device__ auto invoke_one_broadcast(const Group &group, Function &&function, Arguments &&...arguments) {
  decltype(function(arguments...)) result = {};
  if (group.thread_rank() == 0) result = function(arguments...);
  return group.shfl(result, 0);
}

// The operators of reductions and scans. `less` and `greater` give the lesser and the greater value.
template <class T> struct plus { __device__ T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { __device__ T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { __device__ T operator()(T a, T b) const { return a < b ? b : a; } };
template <class T> struct bit_and { __device__ T operator()(T a, T b) const { return a & b; } };
template <class T> struct bit_or { __device__ T operator()(T a, T b) const { return a | b; } };
template <class T> struct bit_xor { __device__ T operator()(T a, T b) const { return a ^ b; } };

}  // namespace cooperative_groups
