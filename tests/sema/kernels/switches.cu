__global__ void test() {
    int r = 0;
    for (int i = 0; i < 4; i++) {
        switch (i) {
        default: r += 100;
        case 1: {
            r += 1;
            if (i) continue;
        }
        case 2:
            for (;;) {
                r += 10;
                break;
            }
            break;
        case 3:
            switch (r & 1) {
            case 0: r *= 2; break;
            case 1: r *= 3;
            }
        }
        r += 1000;
    }
    int i = 0;
top:
    if (i < 3) {
        int j = 0;
    inner:
        r += j;
        if (++j <= i) goto inner;
        i++;
        goto top;
    }
    long long v = 1LL << 40;
    switch (v) {
    case 1LL << 40: r++;
    }
    char c = 'b';
    switch (c)
    case 'b':
        r++;
    if (r)
        if (!r) r = 0;
        else r++;
    printf("%d\n", r);
}
