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
__host__ inline void timeradd(const timeval *a, const timeval *b, timeval *sum) {
    long microseconds = a->tv_usec + b->tv_usec;
    *sum = {a->tv_sec + b->tv_sec + microseconds / 1000000, microseconds % 1000000};
}
#define timerclear(time) ((time)->tv_sec = (time)->tv_usec = 0)
#define timercmp(a, b, op) ((a)->tv_sec == (b)->tv_sec ? (a)->tv_usec op(b)->tv_usec : (a)->tv_sec op(b)->tv_sec)
