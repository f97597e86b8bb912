// std::string_view, for <string>.
#pragma once

namespace std {
class ostream;

class string_view {
    const char *items_ = nullptr;
    size_t size_ = 0;

public:
    typedef const char value_type;
    static constexpr size_t npos = string::npos;

    constexpr string_view() {}
    constexpr string_view(const char *text, size_t count) : items_(text), size_(count) {}
    constexpr string_view(const char *text) : items_(text) {
        while (text[size_]) size_++;
    }
    __host__ string_view(const string &text) : items_(text.data()), size_(text.size()) {}

    __host__ operator __text() const { return __text(items_, size_); }
    constexpr size_t size() const { return size_; }
    constexpr size_t length() const { return size_; }
    __BGC_CONTIGUOUS(constexpr, items_)
    constexpr void remove_prefix(size_t count) { items_ += count, size_ -= count; }
    constexpr void remove_suffix(size_t count) { size_ -= count; }
    __host__ string_view substr(size_t start = 0, size_t count = npos) const {
        if (start > size_) __throw_out_of_range("basic_string_view::substr: __pos (which is %zu) > __size (which is %zu)", start, size_);
        return {items_ + start, std::min(count, size_ - start)};
    }
    __host__ int compare(__text other) const { return __text(items_, size_).compare(other); }
    __BGC_SEARCHES

    // As a friend it is no candidate for every other `<<`.
    friend __host__ ostream &operator<<(ostream &stream, string_view text) { return stream.field(text.data(), text.size()); }

private:
    __host__ void check_index(size_t index) const {
        if (index >= size_) __throw_out_of_range("basic_string_view::at: __pos (which is %zu) >= this->size() (which is %zu)", index, size_);
    }
};

inline namespace literals {
inline namespace string_view_literals {
constexpr string_view operator""sv(const char *text, size_t count) { return {text, count}; }
}
}
}
