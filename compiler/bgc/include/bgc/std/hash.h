// std::hash, with libstdc++'s values, since they decide the order of an unordered container.
#pragma once
#include <string>

namespace std {
// MurmurHash64A.
__host__ inline size_t __hash_bytes(const char *bytes, size_t size) {
    const size_t multiplier = 0xc6a4a7935bd1e995;
    size_t hash = 0xc70f6907 ^ size * multiplier;
    for (size_t at = 0; at < size; at += 8) {
        size_t word = 0;
        memcpy(&word, bytes + at, size - at < 8 ? size - at : 8);
        if (size - at >= 8) word *= multiplier, word = (word ^ word >> 47) * multiplier;
        hash = (hash ^ word) * multiplier;
    }
    hash = (hash ^ hash >> 47) * multiplier;
    return hash ^ hash >> 47;
}

template <class T> struct hash {
    __host__ size_t operator()(const T &value) const {
        if constexpr (is_same_v<T, string> || is_same_v<T, string_view>) return __hash_bytes(value.data(), value.size());
        else if constexpr (is_floating_point_v<T>) return value ? __hash_bytes((const char *)&value, sizeof value) : 0;
        else return (size_t)value;
    }
};
}
