template <class T> struct M {
    T *d;
    int n;
    template <class F> __device__ void each(F f) {
        for (int i = 0; i < n; i++) f(d[i], i);
    }
    __device__ T &at(int i);
    static const int K2 = 2;
    static int cnt;
    template <class U> __device__ U cast(int) const;
};
template <class T> __device__ T &M<T>::at(int i) { return d[i]; }
template <class T> template <class U> __device__ U M<T>::cast(int i) const { return U(d[i]); }
template <> __device__ int &M<int>::at(int) { return d[0]; }
template <class T> struct N : M<T> {
    using M<T>::d;
    __device__ T first() { return this->at(1) + d[1] + M<T>::K2 + this->template cast<char>(0); }
};
__global__ void test() {
    float a[3] = {1.5, 2, 3};
    int b[2] = {4, 5};
    N<float> n;
    n.d = a;
    n.n = 3;
    float s = 0;
    n.each([&s](float &v, int i) {
        s += v * i;
        v++;
    });
    M<int> m{b, 2};
    printf("%g %g %d\n", s, n.first(), m.at(1));
}
