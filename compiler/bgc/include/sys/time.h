#pragma once

struct timezone { int tz_minuteswest, tz_dsttime; };

__host__ inline int gettimeofday(timeval *now, void *) {
    long microseconds = __bgc_nanoseconds(CLOCK_REALTIME) / 1000;
    *now = {microseconds / 1000000, microseconds % 1000000};
    return 0;
}

__host__ inline void timersub(const timeval *end, const timeval *start, timeval *difference) {
    bool borrow = end->tv_usec < start->tv_usec;
    *difference = {end->tv_sec - start->tv_sec - borrow, end->tv_usec - start->tv_usec + borrow * 1000000};
}
