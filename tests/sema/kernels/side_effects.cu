__device__ int side(int &x) { return ++x; }
__device__ int &ref(int *a, int &i) { return a[i++]; }
__global__ void test() {
    int x = 0, a[4] = {1, 2, 3, 4}, i = 0;
    ref(a, i) += 10;
    ref(a, i)++;
    ++ref(a, i);
    int y = side(x) && side(x) || side(x);
    int z = x > 5 ? side(x) : x < 0 ? side(x) : -side(x);
    for (int j = 0; side(j), j < 5; j++) x += j;
    while (side(x) % 4)
        if (x & 1) continue;
    do {
        if (side(x) < 20) continue;
        break;
    } while (side(y) < 9);
    int s = sizeof(side(x));
    printf("%d %d %d %d %d %d %d %d\n", x, y, z, i, a[0], a[1], a[2], s);
}
