// What the host tells a program that follows a merge path. The host includes this file too.
// @provides merge_plan

/// A group holds a tile of products at once. A launch has no more groups than that.
#define MERGE_TILE(is_complex) ((is_complex) ? 1024 : 1792)

enum {
    /// The products of a tile for each work-item of a usual block. It is odd, so that items which add that
    /// many each read different banks of shared memory.
    MERGE_FAN = 7,
    MERGE_PIECE_BYTES = 48, ///< The most that a group leaves for the second launch.
};

/// What a launch does.
enum {
    MERGE_WHOLE_ROWS, ///< Follows the path, and cuts no row. It takes one group, or a block of 1.
    MERGE_CUT_ROWS,   ///< Follows the path, and leaves pieces of the rows that it cuts.
    MERGE_JOIN_ROWS,  ///< Adds up those pieces, in one group.
};

typedef struct merge_plan {
    int64_t rows, steps;
    int64_t groups, share; ///< Each group takes `share` steps, but for the last.
    int64_t stage;
} merge_plan;

enum { MERGE_OUT, MERGE_VALUES, MERGE_COLUMNS, MERGE_STARTS, MERGE_X, MERGE_Y, MERGE_PIECES, MERGE_BUFFERS };

/// The last argument of merge_spmv, after its buffers.
typedef struct merge_spmv_values {
    merge_plan plan;
    int64_t offsets[MERGE_PIECES];
    int64_t out_step, x_step, y_step; ///< In bytes.
    int64_t reads_y;
    int64_t alpha[2], beta[2]; ///< The bits of a number.
} merge_spmv_values;
