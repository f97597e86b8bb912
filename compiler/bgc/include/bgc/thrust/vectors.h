// host_vector and device_vector. As Thrust's own do, they bring the algorithms with them.
#pragma once
#include <bgc/thrust/reordering.h>
#include <iostream>
#include <iterator>
#include <memory>
#include <vector>

namespace thrust {
template <class T> class device_vector;

template <class T, class Allocator>
using __host_items = std::vector<T, std::conditional_t<std::is_same_v<Allocator, std::allocator<bool>>, std::__plain_bools, Allocator>>;

template <class T, class Allocator = std::allocator<T>> struct host_vector : __host_items<T, Allocator> {
    __host__ host_vector() {}
    __host__ explicit host_vector(size_t count, const T &value = T()) : __host_items<T, Allocator>(count, value) {}
    __host__ host_vector(std::initializer_list<T> values) : __host_items<T, Allocator>(values) {}
    template <class It, class = std::__if_iterator<It>> __host__ host_vector(It first, It last) : __host_items<T, Allocator>(std::distance(first, last)) {
        thrust::copy(first, last, this->begin());
    }
    template <class U, class A> __host__ host_vector(const std::vector<U, A> &other) : __host_items<T, Allocator>(other.begin(), other.end()) {}
    template <class U> __host__ host_vector(const device_vector<U> &other) : host_vector(other.begin(), other.end()) {}
};

template <class T> class device_vector {
    __parallel::Buffer<__system<true>, T> memory_;
    size_t size_ = 0, capacity_ = 0;

public:
    typedef T value_type;
    typedef size_t size_type;
    typedef device_reference<T> reference;
    typedef device_ptr<T> iterator, pointer;
    typedef ptrdiff_t difference_type;
    typedef device_ptr<const T> const_iterator, const_pointer;

    __host__ device_vector() {}
    __host__ explicit device_vector(size_t count) { resize(count); }
    __host__ device_vector(size_t count, const T &value) { resize(count, value); }
    template <class It, class = std::__if_iterator<It>> __host__ device_vector(It first, It last) { assign(first, last); }
    __host__ device_vector(std::initializer_list<T> values) { assign(values.begin(), values.end()); }
    template <class U, class A> __host__ device_vector(const std::vector<U, A> &other) { assign(other.begin(), other.end()); }
    template <class U> __host__ device_vector(const device_vector<U> &other) { assign(other.begin(), other.end()); }
    __host__ device_vector(const device_vector &other) { assign(other.begin(), other.end()); }
    __host__ device_vector(device_vector &&other) { swap(other); }

    // These keep the memory if it is large enough, so raw pointers to it stay valid.
    __host__ device_vector &operator=(const device_vector &other) { return assign(other.begin(), other.end()), *this; }
    template <class U, class A> __host__ device_vector &operator=(const std::vector<U, A> &other) { return assign(other.begin(), other.end()), *this; }
    __host__ device_vector &operator=(device_vector &&other) { return swap(other), other.clear(), *this; }
    __host__ void assign(size_t count, const T &value) { clear(), resize(count, value); }
    template <class It, class = std::__if_iterator<It>> __host__ void assign(It first, It last) {
        clear(), set_size(std::distance(first, last));
        if constexpr (std::is_same_v<It, iterator> || std::is_same_v<It, const_iterator>)
            __parallel::transfer(memory_.items, first.get(), size_, cudaMemcpyDeviceToDevice);
        else thrust::copy(first, last, begin());
    }

    __host__ size_t size() const { return size_; }
    __host__ size_t capacity() const { return capacity_; }
    __host__ bool empty() const { return size_ == 0; }
    __host__ iterator data() { return iterator(memory_.items); }
    __host__ const_iterator data() const { return const_iterator(memory_.items); }
    __host__ iterator begin() { return data(); }
    __host__ const_iterator begin() const { return data(); }
    __host__ const_iterator cbegin() const { return data(); }
    __host__ iterator end() { return data() + size_; }
    __host__ const_iterator end() const { return data() + size_; }
    __host__ const_iterator cend() const { return data() + size_; }
    __host__ reverse_iterator<iterator> rbegin() { return make_reverse_iterator(end()); }
    __host__ reverse_iterator<iterator> rend() { return make_reverse_iterator(begin()); }
    __host__ reference operator[](size_t index) const { return {memory_.items + index}; }
    __host__ reference front() const { return (*this)[0]; }
    __host__ reference back() const { return (*this)[size_ - 1]; }

    __host__ void reserve(size_t capacity) {
        if (capacity > capacity_) reallocate(capacity);
    }
    __host__ void shrink_to_fit() { reallocate(size_); }
    __host__ void resize(size_t count) {
        if constexpr (std::is_scalar_v<T>) {
            size_t old_size = set_size(count);
            if (count > old_size) __check(cudaMemset(memory_.items + old_size, 0, (count - old_size) * sizeof(T)));
        } else {
            resize(count, T());
        }
    }
    __host__ void resize(size_t count, const T &value) {
        size_t old_size = set_size(count);
        thrust::fill(begin() + old_size, end(), value);
    }
    __host__ void clear() { size_ = 0; }
    __host__ void push_back(const T &value) { set_size(size_ + 1), back() = value; }
    __host__ void pop_back() { size_--; }
    template <class It, class = std::__if_iterator<It>> __host__ void insert(iterator place, It first, It last) {
        device_vector added(first, last), tail(place, end());
        size_t index = place - begin();
        set_size(size_ + added.size_);
        thrust::copy(tail.begin(), tail.end(), thrust::copy(added.begin(), added.end(), begin() + index));
    }
    __host__ void insert(iterator place, size_t count, const T &value) {
        insert(place, constant_iterator<T>(value), constant_iterator<T>(value) + count);
    }
    __host__ iterator insert(iterator place, const T &value) {
        size_t index = place - begin();
        return insert(place, 1, value), begin() + index;
    }
    __host__ iterator erase(iterator first, iterator last) {
        device_vector tail(last, end());
        size_ = thrust::copy(tail.begin(), tail.end(), first) - begin();
        return first;
    }
    __host__ iterator erase(iterator place) { return erase(place, place + 1); }
    __host__ void swap(device_vector &other) {
        std::swap(memory_.items, other.memory_.items), std::swap(size_, other.size_), std::swap(capacity_, other.capacity_);
    }

    __host__ bool operator==(const device_vector &other) const { return size_ == other.size_ && thrust::equal(begin(), end(), other.begin()); }
    __host__ bool operator!=(const device_vector &other) const { return !(*this == other); }

private:
    // Leaves any new items unwritten, and returns the old size.
    __host__ size_t set_size(size_t count) {
        if (count > capacity_) reallocate(count > 2 * size_ ? count : 2 * size_);
        return std::exchange(size_, count);
    }
    __host__ void reallocate(size_t capacity) {
        __parallel::Buffer<__system<true>, T> memory(capacity);
        __parallel::transfer(memory.items, memory_.items, size_, cudaMemcpyDeviceToDevice);
        std::swap(memory.items, memory_.items);
        capacity_ = capacity;
    }
};

template <class T, class A> __host__ bool operator==(const std::vector<T, A> &a, const device_vector<T> &b) {
    return host_vector<T>(a) == host_vector<T>(b);
}
template <class T, class A> __host__ bool operator==(const device_vector<T> &a, const std::vector<T, A> &b) { return b == a; }

template <class T> __host__ std::ostream &operator<<(std::ostream &stream, const device_reference<T> &item) {
    return stream << (std::remove_const_t<T>)item;
}

template <class T> __host__ device_ptr<T> device_malloc(size_t count) {
    __parallel::Buffer<__system<true>, T> memory(count);
    return device_ptr<T>(std::exchange(memory.items, nullptr));
}
template <class T> __host__ void device_free(device_ptr<T> pointer) { __check(cudaFree(pointer.get())); }
}
