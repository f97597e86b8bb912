// No include guard: each inclusion follows the NDEBUG of the moment.
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __bgc_assert_fail(#__VA_ARGS__))
#endif
