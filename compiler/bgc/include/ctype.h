// The "C" locale. A test gives its bit in glibc's table, but for `isdigit`, which g++ works out itself.
#pragma once

__host__ inline int isdigit(int c) { return c >= '0' && c <= '9'; }
__host__ inline int islower(int c) { return (c >= 'a' && c <= 'z') << 9; }
__host__ inline int isupper(int c) { return (c >= 'A' && c <= 'Z') << 8; }
__host__ inline int isalpha(int c) { return (islower(c) || isupper(c)) << 10; }
__host__ inline int isalnum(int c) { return (isalpha(c) || isdigit(c)) << 3; }
__host__ inline int isxdigit(int c) { return (isdigit(c) || ((c | 32) >= 'a' && (c | 32) <= 'f')) << 12; }
__host__ inline int isblank(int c) { return c == ' ' || c == '\t'; }
__host__ inline int isspace(int c) { return (c == ' ' || (c >= '\t' && c <= '\r')) << 13; }
__host__ inline int isprint(int c) { return (c >= ' ' && c <= '~') << 14; }
__host__ inline int isgraph(int c) { return (c > ' ' && c <= '~') << 15; }
__host__ inline int ispunct(int c) { return (isgraph(c) && !isalnum(c)) << 2; }
__host__ inline int iscntrl(int c) { return ((c >= 0 && c < ' ') || c == 127) << 1; }
__host__ inline int tolower(int c) { return isupper(c) ? c + 32 : c; }
__host__ inline int toupper(int c) { return islower(c) ? c - 32 : c; }
