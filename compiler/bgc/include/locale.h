// Only the "C" locale is installed, as in most containers.
#pragma once

#define LC_CTYPE 0
#define LC_NUMERIC 1
#define LC_TIME 2
#define LC_COLLATE 3
#define LC_MONETARY 4
#define LC_ALL 6

__host__ inline char *setlocale(int, const char *name) {
    return !name || !*name || !strcmp(name, "C") || !strcmp(name, "POSIX") ? (char *)"C" : nullptr;
}
