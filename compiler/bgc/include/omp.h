// OpenMP's clock, which lessons use without its threads. The pragmas are ignored.
#pragma once

__host__ inline double omp_get_wtime() { return __bgc_nanoseconds(CLOCK_MONOTONIC) * 1e-9; }
__host__ inline double omp_get_wtick() { return 1e-9; }
__host__ inline int omp_get_num_procs() { return 1; }
__host__ inline int omp_get_max_threads() { return 1; }
__host__ inline void omp_set_num_threads(int) {}
__host__ inline void omp_set_dynamic(int) {}

// Code that shares out work by these would do one thread's part, so it is refused if it can run.
__host__ int omp_get_thread_num();
__host__ int omp_get_num_threads();
