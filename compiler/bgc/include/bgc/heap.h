// malloc and free in kernels. The heap is cut into units, and starts with a bit for each that says
// whether it is taken. An allocation is a run of units, with its length in a header.
#pragma once

struct __bgc_device_heap {
    unsigned *words;
    size_t bytes;
    unsigned next, taken;

    static constexpr unsigned unit_bytes = 64, unit_words = 16, header_words = 4;

    __device__ unsigned bitmap_units() const { return bytes / unit_bytes / (8 * unit_bytes) + 1; }
    __device__ unsigned units() const { return bytes / unit_bytes - bitmap_units(); }

    // The bits of one word of the bitmap that stand for the units from `first` up to `end`.
    __device__ static unsigned bits(unsigned word, unsigned first, unsigned end) {
        unsigned low = first > word * 32 ? first % 32 : 0, high = end < word * 32 + 32 ? end % 32 : 32;
        return ~0u >> (32 - (high - low)) << low;
    }

    __device__ void release(unsigned first, unsigned end) {
        for (unsigned word = first / 32; first < end && word * 32 < end; word++)
            __bgc_atomic_and(words + word, ~bits(word, first, end));
    }

    // Zero if it took the units, and otherwise the unit after one that is in the way.
    __device__ unsigned claim(unsigned first, unsigned end) {
        for (unsigned word = first / 32; word * 32 < end; word++) {
            unsigned wanted = bits(word, first, end), before = __bgc_atomic_or(words + word, wanted);
            if (before & wanted) {
                __bgc_atomic_and(words + word, ~wanted | before);
                release(first, word * 32);
                return word * 32 + 32 - __bgc_clz(before & wanted);
            }
        }
        return 0;
    }

    // Each caller starts to look where the last one should have ended, so they seldom collide.
    // Its strides can pass over a gap, so it ends by trying each gap from the start.
    __device__ void *search(unsigned count) {
        unsigned total = units(), first = __bgc_atomic_add(&next, count) % total;
        for (unsigned strides = total / count + 1;;) {
            if (first + count > total) {
                if (!strides) return nullptr;
                first = 0;
            }
            unsigned past = claim(first, first + count);
            if (!past) break;
            first = !strides ? past : --strides ? first + count : 0;
        }
        __bgc_fence_device();
        unsigned *header = words + (size_t)(bitmap_units() + first) * unit_words;
        header[0] = first;
        header[1] = count;
        return header + header_words;
    }

    __device__ void *allocate(size_t size) {
        if (size > bytes) return nullptr;
        unsigned count = (size + 4 * header_words + unit_bytes - 1) / unit_bytes;
        void *pointer = nullptr;
        if (__bgc_atomic_add(&taken, count) + count <= units()) pointer = search(count);
        if (!pointer) __bgc_atomic_add(&taken, -count);
        return pointer;
    }

    __device__ void give_back(void *pointer) {
        unsigned *header = (unsigned *)pointer - header_words, first = header[0], count = header[1];
        if (!count || header != words + (size_t)(bitmap_units() + first) * unit_words)
            __bgc_assert_fail("free() is given a pointer from a kernel's malloc(), once");
        header[1] = 0;
        __bgc_fence_device();
        release(first, first + count);
        __bgc_atomic_add(&taken, -count);
    }
};

// cudaDeviceSetLimit overwrites `words` and `bytes`.
__device__ __align__(16) unsigned __bgc_heap_words[2 << 20];
__device__ __bgc_device_heap __bgc_heap = {__bgc_heap_words, sizeof __bgc_heap_words};

__device__ inline void *malloc(size_t size) { return __bgc_heap.allocate(size); }
__device__ inline void free(void *pointer) {
    if (pointer) __bgc_heap.give_back(pointer);
}
