template <class T> struct Cx {
    T r, i;
    __host__ __device__ constexpr Cx(T r = 0, T i = 0) : r(r), i(i) {}
    template <class U> __host__ __device__ Cx(const Cx<U> &o) : r(o.r), i(o.i) {}
};
template <class T> __host__ __device__ Cx<T> operator*(Cx<T> a, Cx<T> b) {
    return Cx<T>(a.r * b.r - a.i * b.i, a.r * b.i + a.i * b.r);
}
template <class T, class U>
__host__ __device__ auto operator+(Cx<T> a, Cx<U> b) -> Cx<decltype(a.r + b.r)> {
    return {a.r + b.r, a.i + b.i};
}
template <class L, class R> struct Add {
    const L &l;
    const R &r;
    __device__ float operator[](int i) const { return l[i] + r[i]; }
};
struct Ar {
    float d[2];
    __device__ float operator[](int i) const { return d[i]; }
    template <class E> __device__ Ar &operator=(const E &e) {
        for (int i = 0; i < 2; i++) d[i] = e[i];
        return *this;
    }
};
template <class L> __device__ Add<L, Ar> operator-(const L &l, const Ar &r) { return {l, r}; }
struct Fx {
    int v;
    __device__ explicit Fx(float f) : v(f * 256) {}
    __device__ operator float() const { return v / 256.f; }
    __device__ bool operator<(Fx o) const { return v > o.v; }
    __device__ Fx operator<<(int n) const {
        Fx r = *this;
        r.v <<= n;
        return r;
    }
    __device__ bool operator!() const { return !v; }
};
__global__ void test() {
    Cx<float> a(1, 2);
    Cx<double> b = a;
    auto c = a * a + b;
    Ar x{{1, 2}}, y;
    y = x - x - x;
    Fx f(1.5f), g(2.f);
    printf("%g %g %zu %g %g %d %g %d\n", c.r, c.i, sizeof c, y[1], f * 2 + g, f < g,
           (float)(f << 1), !f);
}
