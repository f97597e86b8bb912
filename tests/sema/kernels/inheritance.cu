struct A {
    int a;
    __device__ A(int a = 1) : a(a) {}
    __device__ int f() const { return a; }

protected:
    __device__ int p() { return 7; }
};
struct B {
    double b = 2;
    __device__ int f(int x) const { return x; }
};
struct E {};
struct C : E, A, B {
    using A::f;
    using B::f;
    char c = 'c';
    __device__ C() : A(5) {}
    __device__ int q() { return p() + A::f(); }
};
struct F : A {
    using A::A;
    int z = 9;
};
struct G : A {
    int y;
};
__device__ int viaB(const B *b) { return b->b; }
__device__ int slice(A a) { return a.a; }
__global__ void test() {
    C c;
    F f(3);
    G g{{2}, 4};
    B *b = &c;
    printf("%d %d %d %d %d %d %zu %d %d\n", c.f(), c.f(8), c.q(), viaB(&c), slice(f), f.z,
           sizeof(C), (int)((char *)b - (char *)&c), static_cast<C *>(b)->c + g.y);
}
