// What the programs that order elements and their host code agree on.
// @provides sort_stages

/// Places in `numbers`: an opreg_order, a line's length, how many of its first entries are wanted, the length
/// of the runs that a stage merges, and the work-items that share two runs.
enum { ORDER_SIGN, ORDER_INFINITY, ORDER_FLIP, ORDER_NAN, SORT_LENGTH, SORT_WANTED, SORT_WIDTH, SORT_TEAM };
/// The stage is the launch's `flags`. Short runs are sorted, runs are merged in pairs until one is left, and
/// then either output is written, or both.
enum { SORT_RUNS = 0, SORT_WRITES_VALUES = 1, SORT_WRITES_INDICES = 2, SORT_MERGE = 4 };
/// The entries of a first run, and those that a work-item merges.
enum { SORT_RUN = 16, SORT_ENTRY_BYTES = 16 };
/// Buffers.
enum { SORT_VALUES, SORT_IN, SORT_INDICES, SORT_FROM, SORT_TO };
