// What `vector<bool>` and `bitset` give for an element. A copy of it still refers to that element.
#pragma once

namespace std {
class __bit_reference {
    bool *bit_;

public:
    explicit __bit_reference(bool *bit) : bit_(bit) {}
    operator bool() const { return *bit_; }
    bool operator~() const { return !*bit_; }
    __bit_reference &operator=(bool value) { return *bit_ = value, *this; }
    __bit_reference &operator=(const __bit_reference &other) { return *bit_ = *other.bit_, *this; }
    __bit_reference &flip() { return *this = !*bit_; }
};
inline void swap(__bit_reference a, __bit_reference b) {
    bool held = a;
    a = b, b = held;
}
inline void swap(__bit_reference a, bool &b) { std::swap(a, __bit_reference(&b)); }
inline void swap(bool &a, __bit_reference b) { std::swap(b, a); }
}
