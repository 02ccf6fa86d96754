// What a stand-in driver and the kernels that it loads agree on.
#ifndef TESTS_STANDIN_KERNEL_H
#define TESTS_STANDIN_KERNEL_H

enum { STANDIN_MOST_ARGS = 16 };

typedef struct standin_sizes {
    unsigned x, y, z;
} standin_sizes;

/// The work-item that is running.
typedef struct standin_item {
    standin_sizes item, group, block, grid;
    int warp;
    void (*barrier)(void);
    /// Gives the bits of the lane whose number differs from this one's by `mask`.
    unsigned long long (*shuffle)(unsigned long long bits, int mask);
} standin_item;

/// A module has one for each kernel, called standin_NAME.
typedef struct standin_kernel {
    void (*run)(const standin_item *item, void **args);
    int largest_block;
    int arg_count;
    int arg_bytes[STANDIN_MOST_ARGS];
} standin_kernel;

#endif
