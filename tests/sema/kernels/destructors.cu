struct T {
    int i;
    __device__ T(int i) : i(i) { printf("+%d", i); }
    __device__ T(const T &o) : i(o.i + 10) { printf("c%d", i); }
    __device__ T(T &&o) : i(o.i + 20) { printf("m%d", i); }
    __device__ ~T() { printf("-%d", i); }
};
__device__ T mk(int i) { return T(i); }
__device__ int use(T t) { return t.i; }
__device__ const T &id(const T &t) { return t; }
struct W {
    T a, b;
    __device__ W() : b(2), a(1) {}
};
__global__ void test() {
    for (int i = 0; i < 3; i++) {
        T t(i);
        if (i == 1) continue;
        if (i == 2) goto out;
        T u = mk(5);
    }
out:
    {
        const T &r = mk(6);
        printf("|");
        use(r);
        id(mk(7)).i;
        W w;
        T arr[2] = {8, 9};
        bool z = false && mk(3).i;
        int q = r.i > 1 ? mk(1).i : mk(2).i;
        T m = static_cast<T &&>(arr[0]);
        switch (q) {
        case 1: {
            T s(4);
            break;
        }
        }
    }
    printf("\n");
}
