// What the compiler itself calls.
#pragma once

__host__ inline void __bgc_terminate(const char *type, const char *what) {
    fprintf(stderr, "terminate called after throwing an instance of '%s'\n", type);
    if (what) fprintf(stderr, "  what():  %s\n", what);
    abort();
}

#define __builtin_offsetof(type, member) ((size_t)&((type *)0)->member)
