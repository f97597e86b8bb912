// As in CUDA, device code has only memcpy and memset; here it has memmove too.
#pragma once

inline void *memmove(void *to, const void *from, size_t size) {
    return __bgc_memmove(to, (void *)from, size), to;
}
inline void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }
inline void *memset(void *to, int byte, size_t size) { return __bgc_memset(to, byte, size), to; }
__host__ inline void bzero(void *to, size_t size) { memset(to, 0, size); }

__host__ inline int memcmp(const void *left, const void *right, size_t size) {
    const unsigned char *a = (const unsigned char *)left, *b = (const unsigned char *)right;
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i]) return a[i] - b[i];
    return 0;
}
__host__ inline void *memchr(const void *bytes, int byte, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (((const char *)bytes)[i] == (char)byte) return (char *)bytes + i;
    return nullptr;
}

__host__ inline size_t strnlen(const char *text, size_t most) {
    size_t length = 0;
    while (length < most && text[length]) length++;
    return length;
}
__host__ inline size_t strlen(const char *text) { return strnlen(text, (size_t)-1); }

__host__ inline char *strcpy(char *to, const char *from) { return (char *)memcpy(to, from, strlen(from) + 1); }
__host__ inline char *strncpy(char *to, const char *from, size_t size) {
    size_t length = strnlen(from, size);
    memcpy(to, from, length);
    memset(to + length, 0, size - length);
    return to;
}
__host__ inline char *strncat(char *to, const char *from, size_t most) {
    size_t start = strlen(to), length = strnlen(from, most);
    memcpy(to + start, from, length);
    to[start + length] = 0;
    return to;
}
__host__ inline char *strcat(char *to, const char *from) { return strncat(to, from, (size_t)-1); }
__host__ inline char *strndup(const char *text, size_t most) {
    char *copy = (char *)calloc(strnlen(text, most) + 1, 1);
    return copy ? strncat(copy, text, most) : nullptr;
}
__host__ inline char *strdup(const char *text) { return strndup(text, (size_t)-1); }

__host__ inline int __bgc_compare_text(const char *left, const char *right, size_t most, bool fold_case) {
    for (size_t i = 0; i < most; i++) {
        int a = (unsigned char)left[i], b = (unsigned char)right[i];
        if (fold_case) a = tolower(a), b = tolower(b);
        if (a != b || !a) return a - b;
    }
    return 0;
}
__host__ inline int strncmp(const char *a, const char *b, size_t n) { return __bgc_compare_text(a, b, n, false); }
__host__ inline int strncasecmp(const char *a, const char *b, size_t n) { return __bgc_compare_text(a, b, n, true); }
__host__ inline int strcmp(const char *a, const char *b) { return strncmp(a, b, (size_t)-1); }
__host__ inline int strcasecmp(const char *a, const char *b) { return strncasecmp(a, b, (size_t)-1); }

__host__ inline char *strchr(const char *text, int wanted) {
    for (; *text != (char)wanted; text++)
        if (!*text) return nullptr;
    return (char *)text;
}
__host__ inline char *strrchr(const char *text, int wanted) {
    for (size_t i = strlen(text) + 1; i--;)
        if (text[i] == (char)wanted) return (char *)text + i;
    return nullptr;
}
__host__ inline char *strstr(const char *text, const char *wanted) {
    for (size_t length = strlen(wanted); strncmp(text, wanted, length); text++)
        if (!*text) return nullptr;
    return (char *)text;
}
__host__ inline size_t strspn(const char *text, const char *set) {
    size_t length = 0;
    while (text[length] && strchr(set, text[length])) length++;
    return length;
}
__host__ inline size_t strcspn(const char *text, const char *set) {
    size_t length = 0;
    while (!strchr(set, text[length])) length++;
    return length;
}
__host__ inline char *strpbrk(const char *text, const char *set) {
    text += strcspn(text, set);
    return *text ? (char *)text : nullptr;
}

__host__ inline char *strtok_r(char *text, const char *separators, char **rest) {
    char *start = text ? text : *rest;
    start += strspn(start, separators);
    char *end = start + strcspn(start, separators);
    *rest = *end ? end + 1 : end;
    *end = 0;
    return start == end ? nullptr : start;
}
static char *__bgc_strtok_rest;
__host__ inline char *strtok(char *text, const char *separators) {
    return strtok_r(text, separators, &__bgc_strtok_rest);
}

__host__ char *strerror(int number);
