// What nonzero's program and its host code agree on.
// @provides nonzero_stages

/// The stage is the launch's `flags`. Chunks of the input are counted, the counts are summed in blocks and
/// then the blocks, each chunk lists its positions, and those become indices.
enum { NONZERO_COUNT, NONZERO_SCAN, NONZERO_LIST, NONZERO_UNRAVEL };
enum { NONZERO_BLOCK = 256 };
/// Buffers.
enum { NONZERO_OUT, NONZERO_IN, NONZERO_COUNTS, NONZERO_SUMS };
