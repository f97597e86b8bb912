// The iterators of contiguous containers are plain pointers, which cost nothing to compile.
#pragma once
#include <utility>

namespace std {
struct input_iterator_tag {};
struct output_iterator_tag {};
struct forward_iterator_tag : input_iterator_tag {};
struct bidirectional_iterator_tag : forward_iterator_tag {};
struct random_access_iterator_tag : bidirectional_iterator_tag {};

template <class Category, class T, class Distance = ptrdiff_t, class Pointer = T *, class Reference = T &> struct iterator {
    typedef Category iterator_category;
    typedef T value_type;
    typedef Distance difference_type;
    typedef Pointer pointer;
    typedef Reference reference;
};

template <class It> struct iterator_traits {
    typedef typename It::value_type value_type;
    typedef typename It::iterator_category iterator_category;
    typedef ptrdiff_t difference_type;
    typedef decltype(*declval<It &>()) reference;
    typedef remove_reference_t<reference> *pointer;
};
template <class T> struct iterator_traits<T *> {
    typedef remove_cv_t<T> value_type;
    typedef random_access_iterator_tag iterator_category;
    typedef ptrdiff_t difference_type;
    typedef T &reference;
    typedef T *pointer;
};
template <class It> using __value_of = typename iterator_traits<It>::value_type;
template <class It, class Tag>
constexpr bool __is_at_least = __bgc_is_base_of<Tag, typename iterator_traits<It>::iterator_category>;
// Keeps `vector<int>(5, 1)` from being taken for a range.
template <class It> using __if_iterator = enable_if_t<!is_arithmetic_v<It> && !__bgc_is_enum<It>>;
// Lets a container's type of item be deduced from a range.
#define __BGC_RANGE_GUIDE(name) template <class It, class = __if_iterator<It>> name(It, It) -> name<__value_of<It>>;

template <class It> constexpr ptrdiff_t distance(It first, It last) {
    if constexpr (__is_at_least<It, random_access_iterator_tag>) return last - first;
    else {
        ptrdiff_t count = 0;
        for (; first != last; ++first) count++;
        return count;
    }
}
template <class It> constexpr void advance(It &it, ptrdiff_t count) {
    if constexpr (__is_at_least<It, random_access_iterator_tag>) it += count;
    else {
        for (; count > 0; count--) ++it;
        if constexpr (__is_at_least<It, bidirectional_iterator_tag>)
            for (; count < 0; count++) --it;
    }
}
template <class It> constexpr It next(It it, ptrdiff_t count = 1) { return std::advance(it, count), it; }
template <class It> constexpr It prev(It it, ptrdiff_t count = 1) { return std::advance(it, -count), it; }

template <class C> constexpr auto begin(C &items) -> decltype(items.begin()) { return items.begin(); }
template <class C> constexpr auto end(C &items) -> decltype(items.end()) { return items.end(); }
template <class C> constexpr auto size(const C &items) -> decltype(items.size()) { return items.size(); }
template <class C> constexpr auto data(C &items) -> decltype(items.data()) { return items.data(); }
template <class C> constexpr auto cbegin(const C &items) -> decltype(items.begin()) { return items.begin(); }
template <class C> constexpr auto cend(const C &items) -> decltype(items.end()) { return items.end(); }
template <class C> constexpr auto rbegin(C &items) -> decltype(items.rbegin()) { return items.rbegin(); }
template <class C> constexpr auto rend(C &items) -> decltype(items.rend()) { return items.rend(); }
template <class C> constexpr auto empty(const C &items) -> decltype(items.empty()) { return items.empty(); }
template <class T, size_t N> constexpr T *begin(T (&items)[N]) { return items; }
template <class T, size_t N> constexpr T *end(T (&items)[N]) { return items + N; }
template <class T, size_t N> constexpr size_t size(const T (&)[N]) { return N; }
template <class T, size_t N> constexpr T *data(T (&items)[N]) { return items; }

// What follows for a random-access iterator from `*`, `+=` and its difference from an `Other`.
#define __BGC_RANDOM_ACCESS(Self) __BGC_RANDOM_ACCESS_WITH(Self, Self)
#define __BGC_RANDOM_ACCESS_WITH(Self, Other)                                      \
    typedef std::random_access_iterator_tag iterator_category;                     \
    typedef ptrdiff_t difference_type;                                             \
    Self &operator-=(ptrdiff_t count) { return *this += -count; }                  \
    Self &operator++() { return *this += 1; }                                      \
    Self &operator--() { return *this += -1; }                                     \
    Self operator++(int) { return (*this += 1) + -1; }                             \
    Self operator--(int) { return (*this += -1) + 1; }                             \
    Self operator+(ptrdiff_t count) const { Self moved = *this; return moved += count; } \
    Self operator-(ptrdiff_t count) const { return *this + -count; }               \
    reference operator[](ptrdiff_t index) const { return *(*this + index); }       \
    bool operator==(const Other &other) const { return *this - other == 0; }       \
    bool operator!=(const Other &other) const { return *this - other != 0; }       \
    bool operator<(const Other &other) const { return *this - other < 0; }         \
    bool operator>(const Other &other) const { return *this - other > 0; }         \
    bool operator<=(const Other &other) const { return *this - other <= 0; }       \
    bool operator>=(const Other &other) const { return *this - other >= 0; }

template <class It> class reverse_iterator {
    It base_;

public:
    typedef __value_of<It> value_type;
    typedef typename iterator_traits<It>::iterator_category iterator_category;
    typedef typename iterator_traits<It>::reference reference;
    typedef ptrdiff_t difference_type;

    reverse_iterator() : base_() {}
    explicit reverse_iterator(It base) : base_(base) {}
    template <class Other> reverse_iterator(const reverse_iterator<Other> &other) : base_(other.base()) {}
    It base() const { return base_; }
    reference operator*() const { return *std::prev(base_); }
    auto operator->() const { return &**this; }
    reference operator[](ptrdiff_t index) const { return base_[-1 - index]; }
    reverse_iterator &operator++() { return --base_, *this; }
    reverse_iterator &operator--() { return ++base_, *this; }
    reverse_iterator operator++(int) { return reverse_iterator(base_--); }
    reverse_iterator operator--(int) { return reverse_iterator(base_++); }
    reverse_iterator &operator+=(ptrdiff_t count) { return base_ -= count, *this; }
    reverse_iterator &operator-=(ptrdiff_t count) { return base_ += count, *this; }
    reverse_iterator operator+(ptrdiff_t count) const { return reverse_iterator(base_ - count); }
    reverse_iterator operator-(ptrdiff_t count) const { return reverse_iterator(base_ + count); }
    template <class Other> ptrdiff_t operator-(const reverse_iterator<Other> &other) const { return other.base() - base_; }
    template <class Other> bool operator==(const reverse_iterator<Other> &other) const { return base_ == other.base(); }
    template <class Other> bool operator!=(const reverse_iterator<Other> &other) const { return base_ != other.base(); }
    template <class Other> bool operator<(const reverse_iterator<Other> &other) const { return other.base() < base_; }
    template <class Other> bool operator>(const reverse_iterator<Other> &other) const { return base_ < other.base(); }
    template <class Other> bool operator<=(const reverse_iterator<Other> &other) const { return other.base() <= base_; }
    template <class Other> bool operator>=(const reverse_iterator<Other> &other) const { return base_ <= other.base(); }
};
template <class It> reverse_iterator<It> make_reverse_iterator(It base) { return reverse_iterator<It>(base); }

// What every container has, given `value_type`, its two iterators, `begin`, `end` and `size`.
#define __BGC_ITERABLE                                                                     \
    typedef size_t size_type;                                                              \
    typedef ptrdiff_t difference_type;                                                     \
    typedef std::reverse_iterator<iterator> reverse_iterator;                              \
    typedef std::reverse_iterator<const_iterator> const_reverse_iterator;                  \
    constexpr bool empty() const { return size() == 0; }                                   \
    const_iterator cbegin() const { return begin(); }                                      \
    const_iterator cend() const { return end(); }                                          \
    reverse_iterator rbegin() { return reverse_iterator(end()); }                          \
    reverse_iterator rend() { return reverse_iterator(begin()); }                          \
    const_reverse_iterator rbegin() const { return const_reverse_iterator(end()); }        \
    const_reverse_iterator rend() const { return const_reverse_iterator(begin()); }        \
    const_reverse_iterator crbegin() const { return rbegin(); }                            \
    const_reverse_iterator crend() const { return rend(); }
#define __BGC_CONTAINER                        \
    typedef value_type &reference;             \
    typedef const value_type &const_reference; \
    __BGC_ITERABLE

// The same for a container whose `size()` items lie side by side at `items`.
#define __BGC_CONTIGUOUS(space, items)                                                      \
    typedef value_type *iterator;                                                          \
    typedef const value_type *const_iterator;                                              \
    typedef value_type *pointer;                                                           \
    space value_type *data() { return items; }                                             \
    space const value_type *data() const { return items; }                                 \
    space iterator begin() { return items; }                                               \
    space const_iterator begin() const { return items; }                                   \
    space iterator end() { return items + size(); }                                        \
    space const_iterator end() const { return items + size(); }                            \
    space value_type &operator[](size_t index) { return items[index]; }                    \
    space const value_type &operator[](size_t index) const { return items[index]; }        \
    space value_type &at(size_t index) { return check_index(index), items[index]; }        \
    space const value_type &at(size_t index) const { return check_index(index), items[index]; } \
    space value_type &front() { return items[0]; }                                         \
    space const value_type &front() const { return items[0]; }                             \
    space value_type &back() { return items[size() - 1]; }                                 \
    space const value_type &back() const { return items[size() - 1]; }                     \
    __BGC_CONTAINER

#define __BGC_COMPARE_CONTAINERS(head, Container)                                  \
    head bool operator==(const Container &a, const Container &b) {                 \
        return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin()); \
    }                                                                              \
    head bool operator<(const Container &a, const Container &b) {                  \
        return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end()); \
    }                                                                              \
    __BGC_DERIVED_COMPARISONS(__BGC_JOIN(head), __BGC_JOIN(Container), __BGC_JOIN(Container))

// An output iterator is its own target: assigning to it does the writing.
#define __BGC_OUTPUT_ITERATOR(Self)                \
    typedef void value_type;                       \
    typedef output_iterator_tag iterator_category; \
    Self &operator*() { return *this; }            \
    Self &operator++() { return *this; }           \
    Self &operator++(int) { return *this; }

// One that hands each value to `add`, and moves those that it may.
#define __BGC_INSERTER(Self, add)                                                              \
    Self &operator=(const typename C::value_type &value) { return add(value), *this; }         \
    Self &operator=(typename C::value_type &&value) { return add(std::move(value)), *this; }   \
    __BGC_OUTPUT_ITERATOR(Self)

template <class C> struct back_insert_iterator {
    C *container;
    __BGC_INSERTER(back_insert_iterator, container->push_back)
};
template <class C> back_insert_iterator<C> back_inserter(C &container) { return {&container}; }

template <class C> struct insert_iterator {
    C *container;
    typename C::iterator place;
    template <class T> void add(T &&value) { place = std::next(container->insert(place, static_cast<T &&>(value))); }
    __BGC_INSERTER(insert_iterator, add)
};
template <class C> insert_iterator<C> inserter(C &container, typename C::iterator place) { return {&container, place}; }
}
