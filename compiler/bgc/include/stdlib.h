#pragma once

__host__ inline void *malloc(size_t size) { return __bgc_malloc(size); }
__host__ inline void free(void *pointer) { __bgc_free(pointer); }
