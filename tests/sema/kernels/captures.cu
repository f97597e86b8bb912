struct Cn {
    int n = 0;
    __device__ int operator()() { return ++n; }
};
template <class F> __device__ int tw(F f) {
    f();
    return f();
}
template <class F> __device__ int tr(F &f) {
    f();
    return f();
}
template <class... A> __device__ int packed(A... a) {
    auto copies = [=] { return (0 + ... + a); };
    auto doubles = [&] { [&] { ((a *= 2), ...); }(); };
    auto mixed = [&, a...] { return (0 + ... + a) + (int)sizeof...(a); };
    doubles();
    return copies() * 10000 + mixed() * 100 + [&a...] { return (0 + ... + a); }();
}
struct Later : Cn {
    __device__ int next() { return [&] { return Cn::operator()(); }(); }
};
__global__ void test() {
    int x = 1;
    auto a = [x]() mutable { return x++; };
    a();
    x = 10;
    auto b = a;
    auto c = [&x, y = x * 2](int k = 3) { return x += y + k; };
    c();
    int arr[2] = {1, 2};
    auto d = [=] { return arr[1]; };
    arr[1] = 5;
    auto e = [&] { return [&](int i) -> int & { return arr[i]; }; };
    e()(0) = 7;
    int (*p)(int) = [](int v) { return -v; };
    Cn n;
    int r1 = tw(n), r2 = tr(n);
    const int q = [&] {
        int s = 0;
        for (int v : arr) s += v;
        return s;
    }();
    int a1 = a(), b1 = b();
    printf("%d %d %d %d %d %d %d %d %d %d\n", a1, b1, x, d(), arr[0], p(3), r1, r2, n.n, q);

    // A constant has one address, and stays a constant where it is captured.
    const int M = 3;
    auto where = [&] { int row[M]; return [&] { return &M; }() + (sizeof row - 12); };
    auto copied = [=] { const int *own = &(M); return *own + (x & M); };
    auto named = [M] { static_assert(M == 3, ""); return M; };
    auto hidden = [M = M + 1]() mutable { return ++M; };
    printf("%d %d %d %d\n", where() == &M, copied(), named(), hidden());
    printf("%d %d %d\n", packed(1, 2.0f, 'a' - 94), packed(), Later().next());

    auto count = [] { static int calls; return ++calls; };
    count(), printf("%d\n", (+count)());
}
