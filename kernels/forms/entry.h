// How a portable program is entered, and how its work is shared out.
// @provides entry
// @depends launch_values

#ifndef INDEPENDENT
#define INDEPENDENT
#endif
#ifndef UNROLLED
#define UNROLLED
#endif
#ifndef ENTRY_NAME
#define ENTRY_NAME opreg_main
#endif

#ifdef PLAIN_C
KERNEL ENTRY_NAME(void *const *arguments, int64_t group, int64_t groups);
#define ENTRY KERNEL ENTRY_NAME(void *const *arguments, int64_t group, int64_t groups)
#define BUFFER(number) ((char *)arguments[number])
#define VALUES ((const launch_values *)arguments[LAUNCH_BUFFERS])
#else
#define ENTRY                                                                                                \
    KERNEL ENTRY_NAME(GLOBAL char *buffer0, GLOBAL char *buffer1, GLOBAL char *buffer2,                      \
                      GLOBAL char *buffer3, GLOBAL char *buffer4, GLOBAL char *buffer5,                      \
                      const launch_values values)
#define BUFFER(number) buffer##number
#define VALUES (&values)
#endif

#define ITEM_ID ((int64_t)GROUP_ID * BLOCK + (int64_t)LOCAL_ID)
#define ITEM_COUNT ((int64_t)GROUP_COUNT * BLOCK)

/// An address in each buffer. The output's is the first.
typedef struct place {
    GLOBAL char *in[LAUNCH_BUFFERS];
} place;

#define START_OF(number) (BUFFER(number) + VALUES->offsets[number])
// clang-format off
#define ORIGIN {{START_OF(0), START_OF(1), START_OF(2), START_OF(3), START_OF(4), START_OF(5)}}
// clang-format on

/// The element of `type` at a place, in one buffer.
#define AT(type, where, buffer) (*(GLOBAL type *)(where).in[buffer])

typedef struct span {
    int64_t begin, end;
} span;

FUNCTION int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/// One of `parts` ranges that `count` things are cut into. The last ones may be empty.
FUNCTION span share_of(int64_t count, int64_t part, int64_t parts) {
    int64_t each = (count + parts - 1) / parts;
    span share = {lesser(part * each, count), lesser(part * each + each, count)};
    return share;
}
