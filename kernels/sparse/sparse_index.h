// The type of a sparse matrix's indices. VARIANT is the bytes of one.
// @provides sparse_index

#if VARIANT == 4
typedef int32_t sparse_index;
#else
typedef int64_t sparse_index;
#endif
