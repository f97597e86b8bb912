#pragma once

inline void *memmove(void *to, const void *from, size_t size) {
    return __bgc_memmove(to, (void *)from, size), to;
}
inline void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }
inline void *memset(void *to, int byte, size_t size) { return __bgc_memset(to, byte, size), to; }
