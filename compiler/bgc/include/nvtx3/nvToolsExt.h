// As with no profiler attached, ranges and marks do nothing.
#pragma once

typedef uint64_t nvtxRangeId_t;

__host__ inline int nvtxRangePushA(const char *) { return -2; }
__host__ inline int nvtxRangePop() { return -2; }
__host__ inline nvtxRangeId_t nvtxRangeStartA(const char *) { return 0; }
__host__ inline void nvtxRangeEnd(nvtxRangeId_t) {}
__host__ inline void nvtxMarkA(const char *) {}

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE sizeof(nvtxEventAttributes_t)
enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII };
struct nvtxEventAttributes_t {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t messageType;
    struct { const char *ascii; } message;
};
__host__ inline int nvtxRangePushEx(const nvtxEventAttributes_t *) { return -2; }
__host__ inline nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t *) { return 0; }
__host__ inline void nvtxMarkEx(const nvtxEventAttributes_t *) {}

#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxMark nvtxMarkA
