#include <stdlib.h>
struct Base {
    __device__ virtual int id() { return 1; }
    __device__ virtual ~Base() {}
};
struct Own : Base {
    long more[2];
    __device__ int id() override { return 2; }
    __device__ static void *operator new(size_t size) { return malloc(size); }
    __device__ static void operator delete(void *p, size_t size) { printf("freed %d ", (int)size), free(p); }
};

__global__ void test() {
    for (int i = 0; i < 2; i++) {
        Base *made = i ? new Own : new Base;
        printf("%d ", made->id());
        delete made;
    }
}
