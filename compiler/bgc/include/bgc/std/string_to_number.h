// std::stoi and its kin, for <string>.
#pragma once
#include <errno.h>

namespace std {
// `errno` becomes `before` again, unless the parsing set it.
__host__ inline void __check_number(const char *caller, const string &text, const char *end, size_t *used, int before, bool fits) {
    fits &= errno != ERANGE;
    if (!errno) errno = before;
    if (end == text.c_str()) throw invalid_argument(caller);
    if (!fits) throw out_of_range(caller);
    if (used) *used = end - text.c_str();
}

#define __BGC_TO_INTEGER(name, T, parse)                                                \
    __host__ inline T name(const string &text, size_t *used = nullptr, int base = 10) { \
        char *end;                                                                      \
        int before = std::exchange(errno, 0);                                           \
        auto value = parse(text.c_str(), &end, base);                                   \
        __check_number(#name, text, end, used, before, (T)value == value);              \
        return (T)value;                                                                \
    }
__BGC_TO_INTEGER(stoi, int, strtol)
__BGC_TO_INTEGER(stol, long, strtol)
__BGC_TO_INTEGER(stoll, long long, strtol)
__BGC_TO_INTEGER(stoul, unsigned long, strtoul)
__BGC_TO_INTEGER(stoull, unsigned long long, strtoul)
#undef __BGC_TO_INTEGER

#define __BGC_TO_FLOATING(name, T, parse)                                \
    __host__ inline T name(const string &text, size_t *used = nullptr) { \
        char *end;                                                       \
        int before = std::exchange(errno, 0);                            \
        T value = parse(text.c_str(), &end);                             \
        __check_number(#name, text, end, used, before, true);            \
        return value;                                                    \
    }
__BGC_TO_FLOATING(stof, float, strtof)
__BGC_TO_FLOATING(stod, double, strtod)
#undef __BGC_TO_FLOATING
}
