// The type that numbers are summed in: 64 bits for integers.
// @provides total
// @depends number

#if IS_SIGNED
typedef int64_t total;
#elif IS_INTEGER
typedef uint64_t total;
#else
typedef number total;
#endif
