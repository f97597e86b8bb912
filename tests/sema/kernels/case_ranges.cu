__global__ void test() {
    for (int i = 0; i < 6; i++) switch (i) {
        case 0 ... 2: printf("a"); break;
        default: printf("b");
        }
    printf("\n");
}
