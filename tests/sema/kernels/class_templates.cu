template <class T, int N = 4> struct alignas(sizeof(T) * N) Vec {
    T d[N];
    template <class U> __device__ explicit operator Vec<U, N>() const {
        Vec<U, N> r;
        for (int i = 0; i < N; i++) r.d[i] = d[i];
        return r;
    }
    static constexpr int size = N;
    friend __device__ Vec operator+(Vec a, const Vec &b) {
        for (int i = 0; i < N; i++) a.d[i] += b.d[i];
        return a;
    }
};
template <class T> struct Vec<T, 1> {
    T x;
};
template <class T> using V2 = Vec<T, 2>;
template <class T> struct Acc {
    typedef T type;
};
template <> struct Acc<char> {
    using type = int;
};
template <class T, int N> __device__ typename Acc<T>::type sum(const Vec<T, N> &v) {
    typename Acc<T>::type s = 0;
    for (T x : v.d) s += x;
    return s;
}
template <bool B, int N> __device__ int r() {
    if constexpr (N == 0) return B;
    else return N + r<!B, (N >> 1)>();
}
template <class T> __device__ auto mx(T a) -> T { return a; }
template <class T, class... R> __device__ auto mx(T a, R... r) {
    auto m = mx(r...);
    return a > m ? a : m;
}
template <int (*F)(int)> __device__ int ap(int x) { return F(x); }
__device__ int sq(int x) { return x * x; }
enum class Op { A, B };
template <Op O> __device__ int o() { return O == Op::A ? 1 : 2; }
__global__ void test() {
    Vec<char> c{{100, 100, 3}};
    V2<float> f{1.5, 2.5};
    auto i = (V2<int>)(f + f);
    printf("%d %d %zu %d %g %d %d %d\n", sum(c), i.d[1], alignof(Vec<double>), r<true, 9>(),
           mx(1, 2.5, 2u), ap<sq>(3), o<Op::B>(), decltype(c)::size);
}
