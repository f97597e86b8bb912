// `vector<bool>`, which has libstdc++'s proxies but spends a byte on each element.
#pragma once
#include <bgc/std/bit_reference.h>

namespace std {
template <class Reference> struct __bit_iterator {
    typedef bool value_type;
    typedef Reference reference;

    char *byte;

    operator __bit_iterator<bool>() const { return {byte}; }
    reference operator*() const { return __bit_reference((bool *)byte); }
    __bit_iterator &operator+=(ptrdiff_t count) { return byte += count, *this; }
    ptrdiff_t operator-(const __bit_iterator<bool> &other) const { return byte - other.byte; }
    friend __bit_iterator operator+(ptrdiff_t count, __bit_iterator it) { return it += count; }
    __BGC_RANDOM_ACCESS_WITH(__bit_iterator, __bit_iterator<bool>)
};

// Being no template, it gives a vector of plain `bool`s, as Thrust's are.
struct __plain_bools : allocator<bool> {};

template <template <class...> class Allocator, class... Rest> class vector<bool, Allocator<bool, Rest...>> {
    vector<char> bytes_;

public:
    typedef bool value_type, const_reference;
    typedef __bit_reference reference;
    typedef __bit_iterator<reference> iterator;
    typedef __bit_iterator<bool> const_iterator;

    __host__ vector() {}
    __host__ explicit vector(size_t count) : bytes_(count) {}
    __host__ vector(size_t count, bool value) : bytes_(count, value) {}
    __host__ vector(initializer_list<bool> values) : bytes_(values.begin(), values.end()) {}
    template <class It, class = __if_iterator<It>> __host__ vector(It first, It last) {
        for (; first != last; ++first) emplace_back(*first);
    }
    __host__ void assign(size_t count, bool value) { bytes_.assign(count, value); }
    __host__ void assign(initializer_list<bool> values) { *this = vector(values); }
    template <class It, class = __if_iterator<It>> __host__ void assign(It first, It last) { *this = vector(first, last); }

    __host__ size_t size() const { return bytes_.size(); }
    __host__ size_t capacity() const { return (bytes_.capacity() + 63) / 64 * 64; }
    __host__ iterator begin() { return {bytes_.begin()}; }
    __host__ iterator end() { return {bytes_.end()}; }
    __host__ const_iterator begin() const { return {(char *)bytes_.begin()}; }
    __host__ const_iterator end() const { return {(char *)bytes_.end()}; }
    __BGC_ITERABLE
    __host__ reference operator[](size_t index) { return reference((bool *)&bytes_[index]); }
    __host__ bool operator[](size_t index) const { return bytes_[index]; }
    __host__ reference at(size_t index) { return (*this)[checked(index)]; }
    __host__ bool at(size_t index) const { return (*this)[checked(index)]; }
    __host__ reference front() { return (*this)[0]; }
    __host__ bool front() const { return (*this)[0]; }
    __host__ reference back() { return (*this)[size() - 1]; }
    __host__ bool back() const { return (*this)[size() - 1]; }
    __host__ bool *data() const {
        return __bgc_unsupported("std::vector<bool> packs its bits, and so has no data(): use std::vector<char>"), nullptr;
    }

    __host__ void reserve(size_t capacity) { bytes_.reserve(capacity); }
    __host__ void shrink_to_fit() { bytes_.shrink_to_fit(); }
    __host__ void resize(size_t count, bool value = false) { bytes_.resize(count, value); }
    __host__ void clear() { bytes_.clear(); }
    __host__ void push_back(bool value) { bytes_.push_back(value); }
    __host__ reference emplace_back(bool value = false) { return push_back(value), back(); }
    __host__ void pop_back() { bytes_.pop_back(); }
    __host__ iterator emplace(const_iterator place, bool value = false) { return insert(place, 1, value); }
    __host__ iterator insert(const_iterator place, bool value) { return insert(place, 1, value); }
    __host__ iterator insert(const_iterator place, size_t count, bool value) { return {bytes_.insert(place.byte, count, value)}; }
    template <class It, class = __if_iterator<It>> __host__ iterator insert(const_iterator place, It first, It last) {
        vector added(first, last);
        return {bytes_.insert(place.byte, added.bytes_.begin(), added.bytes_.end())};
    }
    __host__ iterator insert(const_iterator place, initializer_list<bool> values) { return insert(place, values.begin(), values.end()); }
    __host__ iterator erase(const_iterator place) { return {bytes_.erase(place.byte)}; }
    __host__ iterator erase(const_iterator first, const_iterator last) { return {bytes_.erase(first.byte, last.byte)}; }
    __host__ void flip() {
        for (char &byte : bytes_) byte = !byte;
    }
    __host__ void swap(vector &other) { bytes_.swap(other.bytes_); }

private:
    __host__ size_t checked(size_t index) const {
        const char *format = "vector<bool>::_M_range_check: __n (which is %zu) >= this->size() (which is %zu)";
        if (index >= size()) __throw_out_of_range(format, index, size());
        return index;
    }
};
}
