// What the host tells a program of scaled_product_sum_norm. The host includes this file too.
// @provides fused_values

/// The buffers. The first launch of two writes its totals to FUSED_OUT, and the second has them as
/// FUSED_VALUES.
enum { FUSED_OUT, FUSED_VALUES, FUSED_INDICES, FUSED_STARTS, FUSED_X, FUSED_Y };
/// In `numbers`. The size is the number of bands, or of the steps of a merge path, which has a share too.
enum { FUSED_ALPHA = 0, FUSED_BETA = 2, FUSED_X_STEP = 4, FUSED_Y_STEP, FUSED_SIZE, FUSED_SHARE };
/// In `flags`. `count` and `length` are the matrix's rows and columns, and `parts` the first launch's groups.
enum { FUSED_WRITES_TOTALS = 1, FUSED_READS_TOTALS = 2, FUSED_ROOT = 4, FUSED_INT32 = 8 };

enum { FUSED_TOTAL_BYTES = 24 };
/// The rows of a banded matrix that a work-item takes at once.
#define FUSED_STRIP(block) ((block) == 1 ? 128 : 2)
