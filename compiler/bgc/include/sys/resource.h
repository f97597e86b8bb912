// Only the times, which are what lessons read. All of a program's time counts as the user's.
#pragma once
#include <sys/time.h>

#define RUSAGE_SELF 0

struct rusage { timeval ru_utime, ru_stime; };

__host__ inline int getrusage(int, rusage *usage) {
    long microseconds = clock();
    return *usage = {{microseconds / 1000000, microseconds % 1000000}, {}}, 0;
}
