#include <cstdio>
#include <cstdlib>
#include <new>

struct Loud {
    int value;
    Loud(int value = 0) : value(value) { printf("+%d ", value); }
    ~Loud() { printf("-%d ", value); }
};
struct Pooled {
    static inline int left = 1;
    int value;
    Pooled(const Loud &from) : value(from.value) {}
    static void *operator new(size_t size) noexcept { return left-- > 0 ? malloc(size) : nullptr; }
};

int main() {
    volatile size_t huge = 1ULL << 50;
    printf("%d ", !new (std::nothrow) int[huge]());
    printf("%d ", !new (std::nothrow) Loud[huge]);
    delete[] new (std::nothrow) Loud[2]{1, 2};
    for (int i = 3; i < 5; i++) {
        Pooled *made = new Pooled(Loud(i));
        printf("%d ", made ? made->value : -1);
    }
}
