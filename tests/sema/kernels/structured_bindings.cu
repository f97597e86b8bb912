struct It {
    int i;
    __device__ It &operator++() {
        ++i;
        return *this;
    }
    __device__ int operator*() { return i; }
    __device__ bool operator!=(It o) { return i != o.i; }
};
namespace z {
struct R {
    int n;
};
__device__ It begin(R) { return {0}; }
__device__ It end(R r) { return {r.n}; }
} // namespace z
struct Pr {
    int a;
    float b;
};
__device__ Pr two() { return {1, 2}; }
template <class T> __device__ decltype(auto) fst(T &t) { return (t.a); }
__device__ auto sel(bool b) {
    if (b) return 1.5f;
    return 2.f;
}
template <class T> struct Both { T first, second; };
__device__ int unseen(Both<int> &both) { // Nothing has needed the class's members yet.
    auto &[first, second] = both;
    return first - second;
}
__global__ void test() {
    int s = 0;
    for (auto i : z::R{4}) s += i;
    auto [a, b] = two();
    int m[2] = {3, 4};
    auto [c, d] = m;
    auto &[e, f] = m;
    e = 9;
    Pr p = two();
    fst(p) = 8;
    const auto *q = &p;
    auto &&r = two();
    r.a++;
    decltype(p.b) w = 1;
    for (char ch : "ab") s += ch;
    printf("%d %d %g %d %d %d %d %g %g\n", s, a, b, c, m[0], q->a, r.a, w / 2, sel(0));
    Both<int> both{5, 3};
    printf("%d\n", unseen(both));
}
