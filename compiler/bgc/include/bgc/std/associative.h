// The interface of maps and sets, over an index that finds, adopts and drops nodes.
#pragma once
#include <bgc/std/nodes.h>

#define __BGC_SET_GUIDES(name) \
    __BGC_RANGE_GUIDE(name) template <class Key> name(initializer_list<Key>) -> name<Key>;
#define __BGC_MAP_GUIDES(name)                                                                           \
    template <class It, class Item = __value_of<It>>                                                     \
    name(It, It) -> name<remove_const_t<typename Item::first_type>, typename Item::second_type>;         \
    template <class Key, class T> name(initializer_list<pair<Key, T>>) -> name<remove_const_t<Key>, T>;

namespace std {
template <class Key, class T> using __shown = conditional_t<is_same_v<Key, T>, const T, T>;

template <class Key, class T> __host__ const Key &__key_of(const T &value) {
    if constexpr (is_same_v<Key, T>) return value;
    else return value.first;
}

template <class Key, class T> struct __mapping {};
template <class Key, class T> struct __mapping<Key, pair<const Key, T>> { typedef T mapped_type; };

template <class Index, bool Unique, class Allocator>
class __associative : public Index, public __mapping<typename Index::key_type, typename Index::value_type> {
    typedef typename Index::key_type Key;
    typedef typename Index::value_type T;
    typedef typename Index::Rule Rule;
    typedef typename Index::Node Node;
    __BGC_PLAIN_ALLOCATOR(T)

public:
    typedef typename Index::iterator iterator;
    typedef typename Index::const_iterator const_iterator;

    __host__ __associative() : Index(Rule()) {}
    __host__ explicit __associative(const Rule &rule) : Index(rule) {}
    template <class It> __host__ __associative(It first, It last, const Rule &rule = Rule()) : Index(rule) { insert(first, last); }
    __host__ __associative(initializer_list<T> values, const Rule &rule = Rule()) : Index(rule) { insert(values.begin(), values.end()); }
    __host__ __associative(const __associative &other) : Index(other.rule_) { this->copy_from(other); }
    __host__ __associative(__associative &&other) : Index(other.rule_) { this->swap(other); }
    __host__ __associative &operator=(__associative other) { return this->swap(other), *this; }

    template <class... A> __host__ auto emplace(A &&...arguments) {
        Node *node = new Node(static_cast<A &&>(arguments)...);
        if constexpr (Unique) {
            iterator found = this->find(std::__key_of<Key>(node->value));
            if (found == this->end()) return pair<iterator, bool>(this->adopt(node), true);
            delete node;
            return pair<iterator, bool>(found, false);
        } else {
            return this->adopt(node);
        }
    }
    __host__ auto insert(const T &value) { return emplace(value); }
    __host__ auto insert(T &&value) { return emplace(std::move(value)); }
    __host__ void insert(initializer_list<T> values) { insert(values.begin(), values.end()); }
    __host__ iterator insert(const_iterator, T value) {
        if constexpr (Unique) return emplace(std::move(value)).first;
        else return emplace(std::move(value));
    }
    template <class It> __host__ void insert(It first, It last) {
        for (; first != last; ++first) emplace(*first);
    }

    __host__ size_t count(const Key &key) const {
        if constexpr (Unique) return this->find(key).link != this->sentinel();
        else return std::distance(this->lower_bound(key), this->upper_bound(key));
    }
    __host__ iterator erase(const_iterator place) { return this->drop(place.link); }
    __host__ iterator erase(const_iterator first, const_iterator last) {
        while (first != last) first = erase(first);
        return last;
    }
    __host__ size_t erase(const Key &key) {
        size_t erased = count(key);
        iterator it = this->find(key);
        for (size_t i = 0; i < erased; i++) it = this->drop(it.link);
        return erased;
    }
    __host__ void clear() { erase(this->begin(), this->end()); }

    // Only for maps.
    __host__ auto &operator[](const Key &key) {
        iterator found = this->find(key);
        if (found == this->end()) found = this->adopt(new Node(__second_from(), key));
        return found->second;
    }
    template <class... A> __host__ pair<iterator, bool> try_emplace(const Key &key, A &&...arguments) {
        if (count(key)) return {this->find(key), false};
        return emplace(__second_from(), key, static_cast<A &&>(arguments)...);
    }
    template <class V> __host__ pair<iterator, bool> insert_or_assign(const Key &key, V value) {
        if (!count(key)) return emplace(key, std::move(value));
        return at(key) = std::move(value), pair<iterator, bool>(this->find(key), false);
    }
    __host__ auto &at(const Key &key) const {
        if (!count(key)) throw out_of_range(Index::missing_key());
        return this->find(key)->second;
    }

    __host__ bool operator==(const __associative &other) const {
        if (this->size() != other.size()) return false;
        if constexpr (!Unique) return std::equal(this->begin(), this->end(), other.begin());
        for (const T &value : other) {
            iterator found = this->find(std::__key_of<Key>(value));
            if (found.link == this->sentinel() || !(*found == value)) return false;
        }
        return true;
    }
    __host__ bool operator!=(const __associative &other) const { return !(*this == other); }
    __host__ bool operator<(const __associative &other) const {
        return std::lexicographical_compare(this->begin(), this->end(), other.begin(), other.end());
    }
};
}
