// Under NDEBUG, the preprocessor replaces this macro.
#pragma once

#define assert(...) ((__VA_ARGS__) ? (void)0 : __bgc_assert_fail(#__VA_ARGS__))
