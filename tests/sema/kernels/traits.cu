template <class T> struct Tr;
template <> struct Tr<float> {
    using V = double;
    static constexpr const char *name = "f";
    static constexpr float eps = 1e-3f;
    static constexpr int dims[2] = {2, 3};
};
template <class T, class = void> struct Z {
    enum { v = 0 };
};
template <class T> struct Z<T *> {
    enum { v = 1 };
};
template <class T> struct Z<const T> {
    enum { v = 2 };
};
template <class T, size_t N> struct Z<T[N]> {
    enum { v = N };
};
template <class R, class... A> struct Z<R(A...)> {
    enum { v = 10 + sizeof...(A) };
};
template <class T> constexpr bool big = sizeof(T) > 4;
template <> constexpr bool big<char> = true;
template <class T> constexpr int rk = 0;
template <class T> constexpr int rk<T *> = 1 + rk<T>;
template <class T> __device__ auto has(T t, int) -> decltype(t.x, 1) { return 1; }
template <class T> __device__ int has(T, ...) { return 0; }
struct X {
    int x;
};
template <class T> __device__ auto has2(T t, long) { return 0; }
__global__ void test() {
    printf("%s %g %d %d%d%d%d %d %d%d %d %d%d\n", Tr<float>::name, Tr<float>::eps,
           Tr<float>::dims[1], Z<int>::v, Z<int *>::v, Z<const int>::v, Z<int[7]>::v,
           Z<int(int, char)>::v, big<int>, big<char>, rk<int **>, has(X{}, 0), has(1, 0));
}
