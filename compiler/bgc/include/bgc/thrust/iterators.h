// Thrust's pointers and iterators.
#pragma once
#include <bgc/std/core.h>
#include <float.h>
#include <stdint.h>
#include <thrust/version.h>
#include <tuple>

namespace thrust {
using std::advance;
using std::distance;
using std::get;
using std::make_pair;
using std::make_reverse_iterator;
using std::make_tuple;
using std::pair;
using std::reverse_iterator;
using std::tie;
using std::tuple;

template <class It> using iterator_traits = std::iterator_traits<It>;
template <class It> struct iterator_value { typedef std::__value_of<It> type; };
template <class It> struct iterator_difference { typedef ptrdiff_t type; };

struct system_error : std::runtime_error {
    __host__ explicit system_error(cudaError_t error) : std::runtime_error(cudaGetErrorString(error)) {}
};
__host__ inline void __check(cudaError_t error) {
    if (error != cudaSuccess) throw system_error(error);
}

template <class T> class device_ptr;

// One item of device memory, which the host reads and writes by copying it.
template <class T> struct device_reference {
    typedef std::remove_const_t<T> Value;
    T *address;

    __host__ operator Value() const {
        Value value;
        return __check(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDeviceToHost)), value;
    }
    __device__ operator Value() const { return *address; }
    __host__ const device_reference &operator=(const Value &value) const {
        return __check(cudaMemcpy(address, &value, sizeof value, cudaMemcpyHostToDevice)), *this;
    }
    __device__ const device_reference &operator=(const Value &value) const { return *address = value, *this; }
    const device_reference &operator=(const device_reference &other) const { return *this = (Value)other; }
    device_ptr<T> operator&() const { return device_ptr<T>(address); }

#define __BGC_UPDATE(op) \
    const device_reference &operator op##=(const Value &value) const { return *this = (Value)*this op value; }
    __BGC_UPDATE(+) __BGC_UPDATE(-) __BGC_UPDATE(*) __BGC_UPDATE(/) __BGC_UPDATE(%) __BGC_UPDATE(&) __BGC_UPDATE(|) __BGC_UPDATE(^)
#undef __BGC_UPDATE
    const device_reference &operator++() const { return *this += 1; }
    const device_reference &operator--() const { return *this -= 1; }
    Value operator++(int) const { return (Value)(*this += 1) - 1; }
    Value operator--(int) const { return (Value)(*this -= 1) + 1; }
};

template <class T> void swap(device_reference<T> a, device_reference<T> b) {
    T held = a;
    a = b, b = held;
}

template <class T> class device_ptr {
    T *address_;

public:
    typedef std::remove_const_t<T> value_type;
    typedef device_reference<T> reference;

    device_ptr() : address_(nullptr) {}
    explicit device_ptr(T *address) : address_(address) {}
    template <class U> device_ptr(const device_ptr<U> &other) : address_(other.get()) {}
    T *get() const { return address_; }
    explicit operator bool() const { return address_ != nullptr; }
    reference operator*() const { return {address_}; }
    device_ptr &operator+=(ptrdiff_t count) { return address_ += count, *this; }
    ptrdiff_t operator-(const device_ptr &other) const { return address_ - other.address_; }
    __BGC_RANDOM_ACCESS(device_ptr)
};
template <class T> device_ptr<T> operator+(ptrdiff_t count, device_ptr<T> pointer) { return pointer + count; }
template <class T> device_ptr<T> device_pointer_cast(T *address) { return device_ptr<T>(address); }
template <class T> T *raw_pointer_cast(device_ptr<T> pointer) { return pointer.get(); }
template <class T> T *raw_pointer_cast(T *pointer) { return pointer; }
template <class T> T &raw_reference_cast(device_reference<T> item) { return *item.address; }

template <class T> struct counting_iterator {
    typedef T value_type;
    typedef T reference;
    T value;

    explicit counting_iterator(T start = T()) : value(start) {}
    T operator*() const { return value; }
    counting_iterator &operator+=(ptrdiff_t count) { return value += (T)count, *this; }
    ptrdiff_t operator-(const counting_iterator &other) const { return (ptrdiff_t)value - (ptrdiff_t)other.value; }
    __BGC_RANDOM_ACCESS(counting_iterator)
};
template <class T> counting_iterator<T> make_counting_iterator(T start) { return counting_iterator<T>(start); }

// An iterator that moves as its member `position` does.
#define __BGC_FOLLOWS(Self)                                                         \
    Self &operator+=(ptrdiff_t count) { return position += count, *this; }          \
    ptrdiff_t operator-(const Self &other) const { return position - other.position; } \
    __BGC_RANDOM_ACCESS(Self)

template <class T> struct constant_iterator {
    typedef T value_type;
    typedef T reference;
    T value;
    ptrdiff_t position = 0;

    explicit constant_iterator(T constant = T()) : value(constant) {}
    T operator*() const { return value; }
    __BGC_FOLLOWS(constant_iterator)
};
template <class T> constant_iterator<T> make_constant_iterator(T value) { return constant_iterator<T>(value); }

template <class = void> struct discard_iterator {
    typedef std::__ignored value_type;
    typedef std::__ignored reference;
    ptrdiff_t position = 0;

    reference operator*() const { return {}; }
    __BGC_FOLLOWS(discard_iterator)
};
inline discard_iterator<> make_discard_iterator() { return discard_iterator<>(); }

template <class F, class It> struct transform_iterator {
    typedef std::decay_t<std::invoke_result_t<F &, std::__value_of<It> &>> value_type;
    typedef value_type reference;
    It position;
    mutable F f;

    transform_iterator(It base, F function) : position(base), f(function) {}
    reference operator*() const {
        std::__value_of<It> value = *position;
        return f(value);
    }
    __BGC_FOLLOWS(transform_iterator)
};
template <class It, class F> transform_iterator<F, It> make_transform_iterator(It base, F f) { return {base, f}; }

// Writes `f` of what it is given.
template <class F, class It> struct transform_output_iterator {
    typedef void value_type;
    struct reference {
        It place;
        mutable F f;
        template <class T> void operator=(const T &value) const { *place = f(value); }
    };
    It position;
    F f;

    transform_output_iterator(It base, F function) : position(base), f(function) {}
    reference operator*() const { return {position, f}; }
    __BGC_FOLLOWS(transform_output_iterator)
};
template <class It, class F> transform_output_iterator<F, It> make_transform_output_iterator(It base, F f) { return {base, f}; }

template <class Items, class Indices> struct permutation_iterator {
    typedef std::__value_of<Items> value_type;
    typedef typename std::iterator_traits<Items>::reference reference;
    Items items;
    Indices position;

    permutation_iterator(Items source, Indices indices) : items(source), position(indices) {}
    reference operator*() const { return items[(std::__value_of<Indices>)*position]; }
    __BGC_FOLLOWS(permutation_iterator)
};
template <class Items, class Indices> permutation_iterator<Items, Indices> make_permutation_iterator(Items items, Indices indices) {
    return {items, indices};
}
#undef __BGC_FOLLOWS

template <class Tuple> struct zip_iterator;
template <class... It> struct zip_iterator<tuple<It...>> {
    typedef tuple<std::__value_of<It>...> value_type;
    typedef tuple<typename std::iterator_traits<It>::reference...> reference;
    tuple<It...> bases;

    zip_iterator(tuple<It...> iterators) : bases(iterators) {}
    tuple<It...> get_iterator_tuple() const { return bases; }
    reference operator*() const { return read(std::index_sequence_for<It...>()); }
    zip_iterator &operator+=(ptrdiff_t count) { return move(count, std::index_sequence_for<It...>()), *this; }
    ptrdiff_t operator-(const zip_iterator &other) const { return bases.head_ - other.bases.head_; }
    __BGC_RANDOM_ACCESS(zip_iterator)

private:
    template <size_t... I> reference read(std::index_sequence<I...>) const { return reference(*std::get<I>(bases)...); }
    template <size_t... I> void move(ptrdiff_t count, std::index_sequence<I...>) { ((std::get<I>(bases) += count), ...); }
};
template <class... It> zip_iterator<tuple<It...>> make_zip_iterator(tuple<It...> bases) { return bases; }
template <class A, class B, class... It> zip_iterator<tuple<A, B, It...>> make_zip_iterator(A a, B b, It... rest) {
    return tuple<A, B, It...>(a, b, rest...);
}

template <class F> struct zip_function {
    mutable F f;
    template <class Tuple> auto operator()(Tuple &&items) const { return std::apply(f, items); }
};
template <class F> zip_function<F> make_zip_function(F f) { return {f}; }

// Which memory an argument reaches, if any, and the same iterator over plain pointers, for kernels.
template <class T, class = void> constexpr bool __is_iterator = false;
template <class T> constexpr bool __is_iterator<T, std::void_t<typename T::iterator_category>> = true;

template <class It> struct __unwrap {
    static constexpr bool on_device = false, on_host = std::is_pointer_v<It> || __is_iterator<It>;
    static It raw(It it) { return it; }
};
template <class It> auto __raw(It it) { return __unwrap<It>::raw(it); }

template <class It> struct __anywhere {
    static constexpr bool on_device = false, on_host = false;
    static It raw(It it) { return it; }
};
template <class T> struct __unwrap<counting_iterator<T>> : __anywhere<counting_iterator<T>> {};
template <class T> struct __unwrap<constant_iterator<T>> : __anywhere<constant_iterator<T>> {};
template <class T> struct __unwrap<discard_iterator<T>> : __anywhere<discard_iterator<T>> {};

template <class T> struct __unwrap<device_ptr<T>> {
    static constexpr bool on_device = true, on_host = false;
    static T *raw(device_ptr<T> it) { return it.get(); }
};
template <class It> struct __unwrap<reverse_iterator<It>> {
    static constexpr bool on_device = __unwrap<It>::on_device, on_host = __unwrap<It>::on_host;
    static auto raw(reverse_iterator<It> it) { return make_reverse_iterator(__raw(it.base())); }
};
template <class F, class It> struct __unwrap<transform_iterator<F, It>> {
    static constexpr bool on_device = __unwrap<It>::on_device, on_host = __unwrap<It>::on_host;
    static auto raw(transform_iterator<F, It> it) { return make_transform_iterator(__raw(it.position), it.f); }
};
template <class F, class It> struct __unwrap<transform_output_iterator<F, It>> {
    static constexpr bool on_device = __unwrap<It>::on_device, on_host = __unwrap<It>::on_host;
    static auto raw(transform_output_iterator<F, It> it) { return make_transform_output_iterator(__raw(it.position), it.f); }
};
template <class Items, class Indices> struct __unwrap<permutation_iterator<Items, Indices>> {
    static constexpr bool on_device = __unwrap<Items>::on_device || __unwrap<Indices>::on_device;
    static constexpr bool on_host = __unwrap<Items>::on_host || __unwrap<Indices>::on_host;
    static auto raw(permutation_iterator<Items, Indices> it) { return make_permutation_iterator(__raw(it.items), __raw(it.position)); }
};
template <class... It> struct __unwrap<zip_iterator<tuple<It...>>> {
    static constexpr bool on_device = (__unwrap<It>::on_device || ...), on_host = (__unwrap<It>::on_host || ...);
    static auto raw(zip_iterator<tuple<It...>> it) { return raw(it.bases, std::index_sequence_for<It...>()); }
    template <size_t... I> static auto raw(tuple<It...> bases, std::index_sequence<I...>) {
        return make_zip_iterator(std::make_tuple(__raw(std::get<I>(bases))...));
    }
};
}
