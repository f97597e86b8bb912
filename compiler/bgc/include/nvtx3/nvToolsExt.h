// As with no profiler attached, ranges and marks do nothing.
#pragma once

typedef uint64_t nvtxRangeId_t;

__host__ inline int nvtxRangePushA(const char *) { return -2; }
__host__ inline int nvtxRangePop() { return -2; }
__host__ inline nvtxRangeId_t nvtxRangeStartA(const char *) { return 0; }
__host__ inline void nvtxRangeEnd(nvtxRangeId_t) {}
__host__ inline void nvtxMarkA(const char *) {}
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxMark nvtxMarkA
