// Barriers, fences and lanes.
#pragma once

constexpr int warpSize = 32;

__device__ inline void __syncthreads() { __bgc_barrier(); }
__device__ inline int __syncthreads_count(int vote) { return __bgc_barrier_count(vote != 0); }
__device__ inline int __syncthreads_or(int vote) { return __bgc_barrier_count(vote != 0) != 0; }
__device__ inline int __syncthreads_and(int vote) { return __bgc_barrier_count(vote == 0) == 0; }

__device__ inline void __threadfence_block() { __bgc_fence_block(); }
__device__ inline void __threadfence() { __bgc_fence_device(); }
__device__ inline void __threadfence_system() { __bgc_fence_device(); }

// CUDA allows a sleep to last no time at all.
__device__ inline void __nanosleep(unsigned) {}

__device__ inline unsigned __bgc_thread_rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ inline unsigned __bgc_lane() { return __bgc_thread_rank() & 31u; }
__device__ inline unsigned __bgc_lanes_below() { return (1u << __bgc_lane()) - 1u; }

__device__ inline void __syncwarp(unsigned mask = 0xffffffffu) { __bgc_warp_sync(mask); }
__device__ inline unsigned __activemask() { return __bgc_active_mask(); }
