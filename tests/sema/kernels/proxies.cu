#include <initializer_list>
struct R {
    int a, b, s;
    struct I {
        int v, s;
        __device__ int operator*() const { return v; }
        __device__ I &operator++() {
            v += s;
            return *this;
        }
        __device__ bool operator!=(int e) const { return v < e; }
    };
    __device__ I begin() const { return {a, s}; }
    __device__ int end() const { return b; }
};
struct Px {
    float *p;
    __device__ Px &operator=(float v) {
        *p = v * 2;
        return *this;
    }
    __device__ operator float() const { return *p; }
};
struct M {
    float d[4];
    __device__ Px operator()(int r, int c) { return {d + r * 2 + c}; }
    __device__ float *operator[](int r) { return d + r * 2; }
};
struct Sp {
    M *m;
    __device__ M *operator->() { return m; }
    __device__ M &operator*() { return *m; }
};
__global__ void test() {
    int t = 0;
    for (int i : R{1, 10, 3}) t += i;
    for (auto x : {1, 2, 3}) t += x;
    M m{};
    m(1, 0) = 4;
    Sp s{&m};
    (*s)[0][1] = m(1, 0) + 1;
    struct P {
        int a;
        float b;
    } ps[2] = {{1, 2}, {3, 4}};
    for (auto &[a, b] : ps) b += a;
    printf("%d %g %g\n", t, s->d[1], ps[1].b);
}
