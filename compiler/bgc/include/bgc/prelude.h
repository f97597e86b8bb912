// What every source sees without an #include: what nvcc gives it, and printf.
#pragma once

#include <bgc/basic_types.h>
#include <bgc/vector_types.h>

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <bgc/runtime/errors.h>
#include <bgc/runtime/streams.h>
#include <bgc/runtime/memory.h>
#include <bgc/runtime/copies.h>
#include <bgc/runtime/device.h>
#include <bgc/runtime/kernels.h>
#include <bgc/runtime/in_kernels.h>

#if __has_include(<bgc/math.h>)
#include <bgc/math.h>
#endif
#if __has_include(<bgc/intrinsics.h>)
#include <bgc/intrinsics.h>
#endif
#if __has_include(<bgc/atomics.h>)
#include <bgc/atomics.h>
#endif
#if __has_include(<bgc/warp.h>)
#include <bgc/warp.h>
#endif
#if __has_include(<bgc/textures.h>)
#include <bgc/textures.h>
#endif
#if __has_include(<bgc/language.h>)
#include <bgc/language.h>
#endif
#if __has_include(<bgc/pools.h>)
#include <bgc/pools.h>
#endif
