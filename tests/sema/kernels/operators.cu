struct V {
    union {
        struct {
            float x, y, z;
        };
        float d[3];
    };
    __device__ V(float a) : x(a), y(a + 1), z(a + 2) {}
    __device__ float &operator[](int i) { return d[i]; }
    __device__ V &operator++() {
        x++;
        return *this;
    }
    __device__ V operator++(int) {
        V o = *this;
        x++;
        return o;
    }
    __device__ V operator-() const { return V(-x); }
};
__device__ V operator,(V a, V b) { return V(a.x + b.x); }
__global__ void test() {
    V v(1);
    v[1] += 4;
    ++v;
    V w = v++;
    printf("%g %g %g %g\n", v.y, w.x, (-v).z, (v, w).x);
}
