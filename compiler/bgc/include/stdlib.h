#pragma once

#include <bgc/heap.h>
#include <bgc/random_numbers.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

__host__ inline void *malloc(size_t size) { return __bgc_malloc(size); }
__host__ inline void free(void *pointer) { __bgc_free(pointer); }
__host__ size_t malloc_usable_size(void *pointer);
__host__ inline void *realloc(void *old, size_t size) {
    void *pointer = size || !old ? malloc(size) : nullptr;
    if (pointer && old) __bgc_memmove(pointer, old, __bgc_min(size, malloc_usable_size(old)));
    if (pointer || !size) free(old);
    return pointer;
}
__host__ inline void *calloc(size_t count, size_t size) {
    if (size && count > (size_t)-1 / size) return nullptr;
    void *pointer = malloc(count * size);
    if (pointer) __bgc_memset(pointer, 0, count * size);
    return pointer;
}
// It lasts until the program ends.
__host__ inline void *alloca(size_t size) { return malloc(size); }
// An allocation starts at offset zero, which has every alignment.
__host__ inline void *aligned_alloc(size_t, size_t size) { return malloc(size); }
__host__ inline void *memalign(size_t, size_t size) { return malloc(size); }
__host__ inline int posix_memalign(void **pointer, size_t, size_t size) {
    return (*pointer = malloc(size)) ? 0 : 12;
}

// Ends the program, for a request that only shows itself unsupported at run time.
__host__ void __bgc_unsupported_call(const char *message);
// Warns that a call will not give CUDA's numbers.
__host__ void __bgc_approximate_call(const char *message);
__host__ void abort();
__host__ void _Exit(int status);

struct __bgc_exit_handlers {
    void (*handlers[32])();
    int count, older_statics[32];  // A handler runs once the objects built after it are gone.
    __host__ void run() {
        while (count) __bgc_destroy_statics(older_statics[count - 1]), handlers[--count]();
    }
    __host__ ~__bgc_exit_handlers() { run(); }
};
// Set by atexit, so that a program that only calls exit pays nothing for the handlers.
static void (*__bgc_before_exit)();
static __bgc_exit_handlers __bgc_at_exit;
__host__ inline void __bgc_run_exit_handlers() { __bgc_at_exit.run(); }
__host__ inline int atexit(void (*handler)()) {
    if (__bgc_at_exit.count == 32) return -1;
    __bgc_at_exit.older_statics[__bgc_at_exit.count] = __bgc_statics_alive;
    __bgc_at_exit.handlers[__bgc_at_exit.count++] = handler;
    __bgc_before_exit = __bgc_run_exit_handlers;
    return 0;
}
// The compiler calls it after `main`, if there are static objects to destroy.
__host__ inline void __bgc_finish() {
    if (__bgc_before_exit) __bgc_before_exit();
    __bgc_destroy_statics(0);
}
__host__ inline void exit(int status) {
    __bgc_finish();
    _Exit(status);
}

__host__ char *getenv(const char *name);
__host__ int setenv(const char *name, const char *value, int overwrite);
__host__ int unsetenv(const char *name);
__host__ int system(const char *command);

__host__ long strtol(const char *text, char **end, int base);
__host__ unsigned long strtoul(const char *text, char **end, int base);
__host__ double strtod(const char *text, char **end);
__host__ float strtof(const char *text, char **end);
__host__ inline long long strtoll(const char *text, char **end, int base) { return strtol(text, end, base); }
__host__ inline unsigned long long strtoull(const char *text, char **end, int base) {
    return strtoul(text, end, base);
}
__host__ inline long double strtold(const char *text, char **end) { return strtod(text, end); }
__host__ inline int atoi(const char *text) { return (int)strtol(text, nullptr, 10); }
__host__ inline long atol(const char *text) { return strtol(text, nullptr, 10); }
__host__ inline long long atoll(const char *text) { return strtol(text, nullptr, 10); }
__host__ inline double atof(const char *text) { return strtod(text, nullptr); }

struct div_t { int quot, rem; };
struct ldiv_t { long quot, rem; };
__host__ inline div_t div(int a, int b) { return {a / b, a % b}; }
__host__ inline ldiv_t ldiv(long a, long b) { return {a / b, a % b}; }
__host__ inline ldiv_t div(long a, long b) { return ldiv(a, b); }
__host__ inline ldiv_t div(long long a, long long b) { return ldiv(a, b); }

typedef int (*__bgc_comparison)(const void *, const void *);

__host__ inline void __bgc_merge_sort(char *items, size_t count, size_t size, __bgc_comparison compare,
                                      char *scratch) {
    if (count < 2) return;
    char *left = items, *middle = items + count / 2 * size, *right = middle, *end = items + count * size;
    __bgc_merge_sort(left, count / 2, size, compare, scratch);
    __bgc_merge_sort(right, count - count / 2, size, compare, scratch);
    char *merged = scratch;
    bool are_words = size == sizeof(int) && (size_t)items % sizeof(int) == 0;
    for (; left < middle; merged += size) {
        size_t from_left = right == end || compare(left, right) <= 0 ? size : 0;
        char *next = from_left ? left : right;
        if (are_words) *(int *)merged = *(int *)next;
        else __bgc_memmove(merged, next, size);
        left += from_left, right += size - from_left;
    }
    __bgc_memmove(items, scratch, merged - scratch);
}

// Stable, as glibc's is, so that equal items come out in the same order.
__host__ inline void qsort(void *items, size_t count, size_t size, __bgc_comparison compare) {
    char *scratch = (char *)malloc(count * size);
    __bgc_merge_sort((char *)items, count, size, compare, scratch);
    free(scratch);
}

__host__ inline void *bsearch(const void *key, const void *items, size_t count, size_t size,
                              __bgc_comparison compare) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        char *item = (char *)items + middle * size;
        int order = compare(key, item);
        if (order == 0) return item;
        if (order < 0) high = middle;
        else low = middle + 1;
    }
    return nullptr;
}
