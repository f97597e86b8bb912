// The standard exceptions.
#pragma once

namespace std {
struct exception {
    __host__ virtual ~exception() {}
    __host__ virtual const char *what() const { return "std::exception"; }
};

struct bad_alloc : exception {
    __host__ const char *what() const override { return "std::bad_alloc"; }
};

struct bad_array_new_length : bad_alloc {
    __host__ const char *what() const override { return "std::bad_array_new_length"; }
};

struct nothrow_t {};
constexpr nothrow_t nothrow = {};

class __described : public exception {
    char *message_;

public:
    __host__ explicit __described(const char *message) : message_(strdup(message)) {}
    __host__ __described(const __described &other) : message_(strdup(other.message_)) {}
    __host__ __described &operator=(const __described &other) {
        char *copy = strdup(other.message_);
        free(message_);
        message_ = copy;
        return *this;
    }
    __host__ ~__described() override { free(message_); }
    __host__ const char *what() const override { return message_; }
};

#define __BGC_EXCEPTION(name, base)                                                               \
    struct name : base {                                                                          \
        __host__ explicit name(const char *message) : base(message) {}                            \
        template <class String, class = decltype(((String *)0)->c_str())>                         \
        __host__ explicit name(const String &message) : base(message.c_str()) {}                  \
    };
__BGC_EXCEPTION(logic_error, __described)
__BGC_EXCEPTION(invalid_argument, logic_error)
__BGC_EXCEPTION(domain_error, logic_error)
__BGC_EXCEPTION(length_error, logic_error)
__BGC_EXCEPTION(out_of_range, logic_error)
__BGC_EXCEPTION(runtime_error, __described)
__BGC_EXCEPTION(range_error, runtime_error)
__BGC_EXCEPTION(overflow_error, runtime_error)
__BGC_EXCEPTION(underflow_error, runtime_error)
#undef __BGC_EXCEPTION

__host__ inline void terminate() { abort(); }

// Where nothing can catch it, an exception need not be made, which saves compiling its class.
template <class Exception> __host__ void __raise(const char *name, const char *what) {
    if constexpr (__bgc_catches) throw Exception(what);
    else __bgc_terminate(name, what);
}

// `format` has libstdc++'s words, since programs print them.
__host__ inline void __throw_out_of_range(const char *format, size_t index, size_t size) {
    char message[160];
    snprintf(message, sizeof message, format, index, size);
    __raise<out_of_range>("std::out_of_range", message);
}

__host__ inline void *__allocate(size_t count, size_t size) {
    void *memory = count <= (size_t)-1 / size ? malloc(count * size) : nullptr;
    if (memory) return memory;
    if constexpr (__bgc_catches) throw bad_alloc();
    else return __bgc_terminate("std::bad_alloc", "std::bad_alloc"), nullptr;
}

template <class T> struct allocator {
    typedef T value_type;
    __host__ T *allocate(size_t count) { return (T *)__allocate(count, sizeof(T)); }
    __host__ void deallocate(T *items, size_t) { free(items); }
};
// For a container that has the parameter only so that templates can match it.
#define __BGC_PLAIN_ALLOCATOR(T) \
    static_assert(is_same_v<Allocator, allocator<T>>, "bgc supports a custom allocator only in std::vector");
}
