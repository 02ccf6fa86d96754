// What the programs that follow indices and their host code agree on.
// @provides indexed_values

/// Buffers. Where a program meets an index that is out of range, it stores it in the last.
enum { INDEXED_OUT, INDEXED_IN, INDEXED_INDICES, INDEXED_ORDER, INDEXED_STRAY = 5 };
/// Places in `numbers`, after a scalar: the range of the indices, their size, and the bytes that 1 stands
/// for.
enum { INDEXED_LEAST = 2, INDEXED_MOST, INDEXED_BYTES, INDEXED_STEP };
