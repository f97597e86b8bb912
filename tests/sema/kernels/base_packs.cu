struct A {
    __device__ int operator()(int) const { return 1; }
};
struct B {
    __device__ int operator()(float) const { return 2; }
};
template <class... T> struct O : T... {
    using T::operator()...;
};
__global__ void test() {
    O<A, B> o;
    printf("%d %d\n", o(1), o(1.f));
}
