#pragma once

#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_THREAD_CPUTIME_ID 3
#define CLOCK_MONOTONIC_RAW 4
#define TIME_UTC 1

typedef long time_t;
typedef long clock_t;
typedef int clockid_t;
typedef long suseconds_t;

struct timespec { time_t tv_sec; long tv_nsec; };
struct timeval { time_t tv_sec; suseconds_t tv_usec; };
struct tm { int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst; };

__host__ long __bgc_nanoseconds(clockid_t clock);
__host__ void __bgc_sleep(double seconds);

__host__ inline clock_t clock() { return __bgc_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) / 1000; }

// WebGPU gives kernels no clock. This one goes up at each reading, which serves seeds and waits.
static __device__ unsigned __bgc_clock_readings;
__device__ inline long long clock64() {
    __bgc_warn("in a kernel, bgc's clock counts how often it is read, not cycles: time kernels with cudaEventElapsedTime");
    return (__bgc_atomic_add(&__bgc_clock_readings, 1u) + 1LL) << 12;
}
__device__ inline clock_t clock() { return clock64(); }

__host__ inline int clock_gettime(clockid_t clock, timespec *now) {
    long nanoseconds = __bgc_nanoseconds(clock);
    *now = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    return 0;
}
__host__ inline int clock_getres(clockid_t, timespec *step) { return *step = {0, 1}, 0; }
__host__ inline int timespec_get(timespec *now, int base) { return clock_gettime(CLOCK_REALTIME, now), base; }
__host__ inline time_t time(time_t *copy) {
    time_t now = __bgc_nanoseconds(CLOCK_REALTIME) / 1000000000;
    if (copy) *copy = now;
    return now;
}
__host__ inline double difftime(time_t end, time_t start) { return (double)(end - start); }
__host__ inline int nanosleep(const timespec *span, timespec *) {
    return __bgc_sleep(span->tv_sec + span->tv_nsec * 1e-9), 0;
}

__host__ tm *gmtime(const time_t *moment);
__host__ tm *localtime(const time_t *moment);
__host__ time_t mktime(tm *date);
__host__ size_t strftime(char *to, size_t size, const char *format, const tm *date);
__host__ char *asctime(const tm *date);
__host__ inline tm *gmtime_r(const time_t *moment, tm *date) { return &(*date = *gmtime(moment)); }
__host__ inline tm *localtime_r(const time_t *moment, tm *date) { return &(*date = *localtime(moment)); }
__host__ inline char *ctime(const time_t *moment) { return asctime(localtime(moment)); }
