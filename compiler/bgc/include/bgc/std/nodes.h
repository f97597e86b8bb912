// What the node-based containers share: a ring of links through a sentinel, which is `end()`.
#pragma once
#include <bgc/std/core.h>

namespace std {
struct __link {
    __link *before, *after;

    __host__ void insert_before(__link *place) {
        before = place->before, after = place;
        before->after = place->before = this;
    }
    __host__ void unlink() { before->after = after, after->before = before; }
};

template <class Base, class T> struct __node : Base {
    T value;
    template <class... A> __host__ explicit __node(A &&...arguments) : value(static_cast<A &&>(arguments)...) {}
};

template <class Node, class T> struct __node_iterator {
    typedef remove_const_t<T> value_type;
    typedef bidirectional_iterator_tag iterator_category;

    __link *link;

    __host__ explicit __node_iterator(__link *at = nullptr) : link(at) {}
    template <class U> __host__ __node_iterator(const __node_iterator<Node, U> &other) : link(other.link) {}
    __host__ T &operator*() const { return static_cast<Node *>(link)->value; }
    __host__ T *operator->() const { return &static_cast<Node *>(link)->value; }
    __host__ __node_iterator &operator++() { return link = link->after, *this; }
    __host__ __node_iterator &operator--() { return link = link->before, *this; }
    __host__ __node_iterator operator++(int) { return link = link->after, __node_iterator(link->before); }
    __host__ __node_iterator operator--(int) { return link = link->before, __node_iterator(link->after); }
    __host__ bool operator==(const __node_iterator &other) const { return link == other.link; }
    __host__ bool operator!=(const __node_iterator &other) const { return link != other.link; }
};

// Owns the nodes. `Item` is `T` as iterators show it: const in a set.
template <class Base, class T, class Item = T> class __ring {
public:
    typedef __node<Base, T> Node;
    typedef T value_type;
    typedef __node_iterator<Node, Item> iterator;
    typedef __node_iterator<Node, const T> const_iterator;

    __host__ __ring() { end_.before = end_.after = &end_; }
    __ring(const __ring &) = delete;
    __host__ ~__ring() { destroy_all(); }

    __host__ size_t size() const { return size_; }
    __host__ iterator begin() { return iterator(end_.after); }
    __host__ iterator end() { return iterator(&end_); }
    __host__ const_iterator begin() const { return const_iterator(end_.after); }
    __host__ const_iterator end() const { return const_iterator(sentinel()); }
    __BGC_CONTAINER

protected:
    __link end_;
    size_t size_ = 0;

    __host__ __link *sentinel() const { return const_cast<__link *>(&end_); }
    __host__ iterator add(Node *node, __link *place) { return node->insert_before(place), size_++, iterator(node); }
    __host__ iterator destroy(__link *link) {
        iterator next(link->after);
        link->unlink(), size_--;
        delete static_cast<Node *>(link);
        return next;
    }
    __host__ void destroy_all() {
        while (size_) destroy(end_.after);
    }
    __host__ void swap_nodes(__ring &other) {
        __link held;
        held.insert_before(&end_), end_.unlink();
        end_.insert_before(&other.end_), other.end_.unlink();
        other.end_.insert_before(&held), held.unlink();
        std::swap(size_, other.size_);
    }
};
}
