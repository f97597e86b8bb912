// Cases where finding the wrong declaration still compiles.
namespace flags {
enum Bit { four = 4 };
__device__ Bit operator+(Bit, Bit) { return Bit(1); }
struct Owner {
    enum Mode { two = 2 };
    friend __device__ int operator-(Mode) { return 42; }
};
}

__device__ int width(long) { return 8; }
struct Tag { __device__ operator long() const { return 0; } };
template <class T> __device__ int width_of(T value) { return width(value); }
__device__ int width(int) { return 4; }
__device__ int width(Tag) { return 0; }

constexpr int size = 1;
template <class T> struct Base { static constexpr int size = 2; };
template <class T> struct Dependent : Base<T> {
    __device__ int sizes() { return 10 * size + this->size; }
};
template <class T> struct Fixed : Base<int> {
    __device__ int sizes() { return size; }
};

struct Parent {
    __device__ int pick(int) { return 1; }
    __device__ int pick(double) { return 2; }
};
struct Child : Parent {
    using Parent::pick;
    __device__ int pick(double) { return 3; }
    __device__ int kind() { return 1; }
    __device__ int kind() volatile { return 2; }
};

namespace tools { constexpr int count = 1, other = 10; }
struct Counter {
    int count = 2;
    __device__ int total() {
        using namespace tools;
        return count + other;
    }
};

__device__ int next(int(x)) { return x + 1; }

__global__ void test() {
    printf("%d %d\n", flags::four + flags::four, -flags::Owner::two);
    printf("%d %d %d\n", width_of(1), width(1), width_of(Tag()));
    printf("%d %d\n", Dependent<int>().sizes(), Fixed<int>().sizes());
    printf("%d\n", Counter().total());
    Child plain;
    volatile Child changing;
    printf("%d %d %d %d %d\n", plain.pick(1), plain.pick(1.0), plain.kind(), changing.kind(), next(1));
}
