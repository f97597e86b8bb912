#include <type_traits>
template <class T, typename std::enable_if<std::is_integral<T>::value, int>::type = 0>
__device__ int f(T) {
    return 1;
}
template <class T, std::enable_if_t<std::is_floating_point_v<T>, int> = 0> __device__ int f(T) {
    return 2;
}
template <class, class = void> struct hx : std::false_type {};
template <class T> struct hx<T, std::void_t<decltype(std::declval<T>().x)>> : std::true_type {};
struct P {
    int x;
};
__global__ void test() { printf("%d %d %d %d\n", f(1), f(1.f), hx<P>::value, hx<int>::value); }
