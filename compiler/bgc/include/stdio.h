#pragma once

__host__ int printf(const char *format, ...);
template <class... Arguments> __device__ int printf(const char *format, Arguments... arguments) {
    return __bgc_printf(format, arguments...), (int)sizeof...(Arguments);
}
