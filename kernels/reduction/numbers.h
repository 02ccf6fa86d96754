// What the programs of the reductions and their host code agree on.
// @provides reduction_numbers

/// Places in `numbers`: a real number, which takes two, and a flag. The flag makes sum divide by that number,
/// max become min, any become all, var become std, and vector_norm count.
enum { REDUCTION_PARAMETER = 0, REDUCTION_FLAG = 2 };

/// The largest `total` of each kind of program.
enum { NORM_BYTES = 24, PRODUCT_BYTES = 40, MOMENTS_BYTES = 80 };

/// A running sum's chunk, and its buffers. The stage is the launch's `flags`, from those of a reduction: one
/// that WRITES_TOTALS gives only each chunk's sum, and one that READS_TOTALS works on those.
enum { SCAN_CHUNK = 16 };
enum { SCAN_OUT, SCAN_IN, SCAN_SUMS };
