// The portable language in plain C11. A group is one work-item, and the caller of the entry says which.
#include <float.h>
#include <stdbool.h>
#include <stdint.h>
#include <tgmath.h>

#define PLAIN_C
#define KERNEL void
#ifndef FUNCTION
#define FUNCTION static inline
#endif
#define ROUTINE static __attribute__((noinline, unused))
#define CONSTANT static const
#define GLOBAL
#define LOCAL
#define SHARED
#define BARRIER()
#define GROUP_ID group
#define GROUP_COUNT groups
#define LOCAL_ID 0
#if defined(__GNUC__) && !defined(__clang__)
#define INDEPENDENT _Pragma("GCC ivdep")
#else
#define NO_CONTRACTION _Pragma("STDC FP_CONTRACT OFF")
#endif
