// The index of the unordered containers. Each bucket's nodes are neighbours in the ring, and are
// placed as libstdc++ places them, so that a loop over a container prints in the same order.
#pragma once
#include <bgc/std/associative.h>
#include <bgc/std/hash.h>

namespace std {
struct __hashed : __link {
    size_t hash;
};

// The bucket counts that libstdc++ goes through as a table grows by itself.
static const unsigned __bucket_counts[] = {
    13,    29,     59,     127,    257,     541,     1109,    2357,     5087,     10273,    20753,   42043,
    85229, 172933, 351061, 712697, 1447153, 2938679, 5967347, 12117689, 24607243, 49969847, 101473717};

struct __buckets {
    __hashed **first = nullptr;
    size_t count = 0;

    // A node goes before its bucket's others, or else before every node.
    __host__ __link *place_for(__hashed *node, __link *end) {
        __hashed *old = std::exchange(first[node->hash % count], node);
        return old ? old : end->after;
    }
    __host__ __hashed *next_in_bucket(__hashed *node, __link *end) const {
        __hashed *next = node->after == end ? nullptr : static_cast<__hashed *>(node->after);
        return next && next->hash % count == node->hash % count ? next : nullptr;
    }
    __host__ void reset(size_t new_count) {
        free(first);
        first = (__hashed **)memset(__allocate(new_count, sizeof *first), 0, new_count * sizeof *first);
        count = new_count;
    }
    __host__ void make_room(size_t size, __link *end) {
        if (size <= count) return;
        const unsigned *larger = std::begin(__bucket_counts);
        while (*larger < size && larger + 1 != std::end(__bucket_counts)) larger++;
        if (*larger == count) return;
        reset(*larger);
        __link *link = end->after;
        end->before = end->after = end;
        while (link != end) {
            __hashed *node = static_cast<__hashed *>(link);
            link = link->after;
            node->insert_before(place_for(node, end));
        }
    }
};

template <class Key, class T, class Hash, class Same> class __hash_table : public __ring<__hashed, T, __shown<Key, T>> {
    typedef __ring<__hashed, T, __shown<Key, T>> Ring;
    __buckets buckets_;

public:
    typedef Key key_type;
    typedef size_t Rule;  // The constructor's argument is a count of buckets.
    typedef typename Ring::Node Node;
    typedef typename Ring::iterator iterator;

    __host__ explicit __hash_table(size_t count) { reserve(count); }
    __host__ ~__hash_table() { free(buckets_.first); }

    __host__ void reserve(size_t count) { buckets_.make_room(count, this->sentinel()); }
    __host__ iterator find(const Key &key) const {
        __hashed *node = buckets_.count ? buckets_.first[Hash()(key) % buckets_.count] : nullptr;
        while (node && !Same()(key, std::__key_of<Key>(static_cast<Node *>(node)->value)))
            node = buckets_.next_in_bucket(node, this->sentinel());
        return iterator(node ? node : this->sentinel());
    }
    __host__ void swap(__hash_table &other) { this->swap_nodes(other), std::swap(buckets_, other.buckets_); }

protected:
    static constexpr size_t rule_ = 0;

    __host__ static const char *missing_key() { return "unordered_map::at"; }
    __host__ iterator adopt(Node *node) {
        reserve(this->size() + 1);
        node->hash = Hash()(std::__key_of<Key>(node->value));
        return this->add(node, buckets_.place_for(node, this->sentinel()));
    }
    __host__ iterator drop(__link *link) {
        __hashed *node = static_cast<__hashed *>(link), *&first = buckets_.first[node->hash % buckets_.count];
        if (first == node) first = buckets_.next_in_bucket(node, this->sentinel());
        return this->destroy(link);
    }
    __host__ void copy_from(const __hash_table &other) {
        reserve(other.buckets_.count);
        for (auto it = other.rbegin(); it != other.rend(); ++it) adopt(new Node(*it));
    }
};
}
