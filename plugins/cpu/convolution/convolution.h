// A convolution as products of matrices whose windows are never written out, and the plan that cuts it up.
//
// A block of the output reads a patch: a copy of its part of x, with the padding. One table then gives the
// place of each term, in the patch and among the filters, for every pixel of the block.
#ifndef CPU_CONVOLUTION_CONVOLUTION_H
#define CPU_CONVOLUTION_CONVOLUTION_H

#include "cpu.h"

#include <opreg/kit/window.h>

enum {
    /// The rows of a strip share each panel of b while that is in the first-level cache.
    MOST_STRIP_ROWS = 96,
    /// Sums are cut into runs of about this many terms, and of no more than the second, to keep their error
    /// small.
    USUAL_RUN = 192,
    LONGEST_RUN = 256,
};

/// What the lanes of a vector hold.
typedef enum convolution_way {
    BY_PIXELS,  ///< Neighbouring pixels of one filter's output. x and the output are in planes.
    BY_FILTERS, ///< The filters of a group, at one pixel.
    BY_GROUPS,  ///< Groups of one channel and one filter, at one pixel. All channels are interleaved.
} convolution_way;

/// Elements from the start of a row of a, and from that of a panel of b, to one term.
typedef struct term_offsets {
    int64_t a, b;
} term_offsets;

/// Some rows of c = a b. By pixels, a has filters and b windows; by filters, the reverse.
typedef struct strip {
    int64_t rows, width, depth;
    const term_offsets *terms;
    const void *a[MOST_STRIP_ROWS];
    const void *b; ///< It is read on to the end of a vector.
    void *c;
    int64_t panel_step, c_step; ///< Elements between panels of b, and between rows of c.
    /// What is added to the products: a number for each row, or a matrix, or neither.
    const void *row_bias, *addend;
    int64_t addend_step;
    bool fetches; ///< b may lie beyond the second-level cache.
} strip;

/// The height or the width of a patch. Tap t of window i is in the phase t % phases, at the place
/// i * advance + t / phases * shift.
typedef struct patch_axis {
    int64_t phases, shift, advance;
    int64_t pace;             ///< Places of x between those of a phase. Phase p starts at tap p.
    int64_t phase_step, step; ///< In elements.
} patch_axis;

typedef struct patch {
    patch_axis down, across;
    int64_t channel_step;
    int64_t elements; ///< 0 where x is read in place.
} patch;

/// Pixels of the output.
typedef struct rectangle {
    int64_t top, left, rows, columns;
} rectangle;

typedef struct convolution convolution;

/// Fills a patch from `channels` planes. It may write a vector past the end.
typedef void gather_function(const convolution *c, const patch *p, rectangle block, const void *x,
                             int64_t channels, void *to);
/// Transposes `count` filters into rows of `width`, with zeros up to a whole vector. Each filter is read as
/// runs of `taps`, and the rows get the first term of each run, then the second, and so on.
typedef void pack_function(const void *filters, int64_t count, int64_t terms, int64_t taps, int64_t width,
                           void *to);
/// Transposes a matrix whose columns are `stride` apart, and whose rows are `from_step`.
typedef void turn_function(const void *from, int64_t from_step, int64_t stride, int64_t rows, int64_t columns,
                           void *to, int64_t to_step);
/// By groups: rows of the output, counted through all images. `zeros` has one for each channel.
typedef void depthwise_function(const convolution *c, const void *zeros, int64_t begin, int64_t end);

/// What each instruction set supplies, for float32 and float64.
typedef struct convolution_kernels {
    int64_t size, lanes;
    int64_t tile_rows, panel_width;
    void (*multiply)(const strip *work);
    gather_function *gather_planes;
    turn_function *turn;
    pack_function *pack;
    depthwise_function *depthwise;
} convolution_kernels;

/// Each image of x and of the output is contiguous, in the kernels' dtype.
struct convolution {
    const convolution_kernels *kernels;
    convolution_way way;
    bool interleaved, interleaved_out; ///< The channels of x, and of the output, are adjacent.
    int64_t images, groups;
    int64_t channels, members, terms; ///< The channels and the filters of a group, and a filter's weights.
    opreg_window_axis down, across;
    const char *x, *bias;
    char *out;
    int64_t x_step, out_step; ///< Elements between images.
    /// By pixels, with `filter_steps`. Otherwise packed, with terms in the order of row, column and channel.
    const char *filters;
    int64_t filter_steps[OPREG_IMAGE_RANK];
};

typedef struct convolution_plan {
    patch patch;
    bool flat;                    ///< A strip runs on from one row of a block to the next.
    int64_t chunk;                ///< The channels in a patch.
    int64_t row_unit, block_rows; ///< Blocks start at multiples of the first, and are at most the second.
    int64_t column_unit, column_blocks;
    int64_t pixel_parts, filter_parts; ///< How threads share the work.
} convolution_plan;

/// For a convolution whose kernels and sizes are set. It says how its images lie so far.
convolution_way cpu_convolution_way(const convolution *c, bool constant_filters);
convolution_plan cpu_convolution_plan(const opreg_context *ctx, const convolution *c);
/// The threads that the work pays for.
int64_t cpu_convolution_parts(const opreg_context *ctx, const convolution *c);
opreg_status cpu_convolution_run(opreg_context *ctx, const convolution *c);

/// The elements of packed filters.
int64_t cpu_convolution_packed_size(const convolution *c);
/// `filters` are contiguous, with each one's channels adjacent or else its taps.
void cpu_convolution_pack(const opreg_context *ctx, const convolution *c, const char *filters,
                          bool interleaved, char *to);

/// The places in each phase, for `count` windows.
static inline int64_t patch_length(const patch_axis *layout, const opreg_window_axis *axis, int64_t count) {
    return (count - 1) * layout->advance + (axis->taps - 1) / layout->phases * layout->shift + 1;
}

/// By filters, a patch of such an x is interleaved. In planes, each term would take a line of the cache.
static inline bool has_many_channels(const convolution *c) {
    return c->channels >= 2 * c->kernels->lanes;
}

static inline bool has_interleaved_patch(const convolution *c) {
    return c->interleaved || (c->way == BY_FILTERS && has_many_channels(c));
}

/// The filters that are packed side by side.
static inline int64_t packed_width(const convolution *c) {
    const int64_t lanes = c->kernels->lanes;
    if (c->way == BY_GROUPS)
        return cpu_groups(c->groups, lanes) * lanes;
    return cpu_min(cpu_groups(c->members, lanes) * lanes, c->kernels->panel_width);
}

#endif
