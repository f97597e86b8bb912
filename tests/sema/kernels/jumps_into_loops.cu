__global__ void test() {
    int n = 11, s = 0, i = 0;
    switch (n % 4) {
    case 0: do { s += i++;
        case 3: s += i++;
        case 2: s += i++;
        case 1: s += i++;
        } while (i < n);
    }
    int j = 0;
    if (s > 0) goto in;
    for (j = 5; j < 8; j++) {
        s *= 2;
    in:
        s += j;
    }
    printf("%d\n", s);
}
