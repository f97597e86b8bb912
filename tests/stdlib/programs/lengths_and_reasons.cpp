#include <cerrno>
#include <cstdio>
#include <new>
#include <numeric>
#include <type_traits>

struct Counted {
    int value = 1;
    ~Counted() {}
};

template <class T, class Count> void allocate(Count given) {
    volatile Count count = given;
    try {
        T *volatile items = new T[count];
        delete[] items;
        puts("allocated");
    } catch (const std::bad_alloc &error) {
        puts(error.what());
    }
}

int main() {
    allocate<int>(-1);
    allocate<int>(0);
    allocate<int>((1UL << 62) + 1);
    allocate<int>(1UL << 60);
    allocate<Counted>(-1);
    allocate<Counted>(3);
    allocate<double[4]>(-2L);

    volatile int negative = -1;
    printf("%d\n", new (std::nothrow) Counted[negative] == nullptr);

    short a = 12, b = -18;
    printf("%d %zu %zu\n", std::gcd(a, b), sizeof std::gcd(a, b), sizeof std::lcm(a, a));
    printf("%d\n", std::is_same_v<decltype(std::lcm(a, 'c')), int>);

    errno = ENOENT;
    printf("[%m] [%-28m] [%.7m] %%m %d %.1fms\n", 3, 2.5);
}
