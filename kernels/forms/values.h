// What the host passes to a portable program besides its buffers. The host includes this file too.
// @provides launch_values

enum {
    LAUNCH_BUFFERS = 6,
    LAUNCH_OPERANDS = 5, ///< The buffers that have steps.
    LAUNCH_AXES = 17,    ///< A product of matrices has one more than a tensor.
    LAUNCH_NUMBERS = 8,
};

/// Flags of a reduction.
enum { BY_ROWS = 1, READS_TOTALS = 2, WRITES_TOTALS = 4 };
/// No sum of a reduction has more than CHAIN terms, and they are nested three deep.
enum { CHAIN = 16, LANES = 16, TOTAL_BYTES = 16 };

typedef struct launch_axis {
    int64_t size;
    int64_t steps[LAUNCH_OPERANDS]; ///< In bytes.
} launch_axis;

/// With the buffers, this fits in the 1024 bytes of arguments that every OpenCL device takes.
typedef struct launch_values {
    int64_t count, length;
    int64_t parts, part_step;
    int16_t outer_axes, inner_axes; ///< `count` is the product of the first, and `length` of the second.
    int32_t flags;
    int64_t offsets[LAUNCH_BUFFERS];
    int64_t numbers[LAUNCH_NUMBERS]; ///< The kernel's own. A scalar takes two.
    launch_axis axes[LAUNCH_AXES];   ///< Outer and then inner ones, each with the fastest first.
} launch_values;
