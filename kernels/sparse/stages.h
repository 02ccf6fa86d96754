// What the three sparse programs and their host code agree on.
// @provides sparse_stages

/// A launch's `flags` has its stage, then a bit for each buffer that is bound, then one for each of int32.
enum { SPARSE_STAGE = 0xff, SPARSE_BOUND = 1 << 8, SPARSE_NARROW = 1 << 16 };
/// What one work-item takes, where it counts, searches or merges.
enum { SPARSE_CHUNK = 32 };
/// How entries are stored. With LAYOUT_SEGMENTS, as in csr, an array says where each row starts.
enum { LAYOUT_SEGMENTS, LAYOUT_ELL, LAYOUT_BANDED, LAYOUT_ROWS, LAYOUT_DENSE };
/// Axes: the rows of a result, the entries of a row, and the result's columns. The size of the second is the
/// matrix's number of columns.
enum { ROW_AXIS, ENTRY_AXIS, COLUMN_AXIS };

// keys.h

enum { KEYS_RESET, KEYS_CHECK, KEYS_RUNS, KEYS_MERGE, KEYS_RANK, KEYS_SELECT, KEYS_PICK, KEYS_SUBTRACT };
/// Buffers. KEYS_ORDER has the keys' positions from the least to the greatest; unbound, they are in order.
enum { KEYS_TO, KEYS_MAJOR, KEYS_MINOR, KEYS_ORDER, KEYS_PLACES, KEYS_UNSORTED };
/// Places in `numbers`.
enum { KEYS_COUNT, KEYS_DISTANCE, KEYS_WANTED };

// entries.h

enum { ENTRIES_LIST, ENTRIES_PICK, ENTRIES_PAD, ENTRIES_CLEAR, ENTRIES_PLACE };
/// Buffers. The first two have values.
enum { ENTRIES_TO, ENTRIES_FROM, ENTRIES_INDICES, ENTRIES_PLACES, ENTRIES_ROWS, ENTRIES_COLUMNS };
/// Places in `numbers`.
enum { ENTRIES_LAYOUT, ENTRIES_WIDTH };

// sums.h

/// The stage is what each entry adds: its product with x, itself if it is on the diagonal, its modulus, or
/// itself.
enum { SUMS_OF_PRODUCTS, SUMS_OF_DIAGONAL, SUMS_OF_MODULI, SUMS_OF_VALUES };
/// Buffers. LAYOUT_ELL has no starts, and in their place may have sums to go on from.
enum { SUMS_OUT, SUMS_VALUES, SUMS_X, SUMS_Y, SUMS_STARTS, SUMS_CARRIED = SUMS_STARTS, SUMS_COLUMNS };
/// Places in `numbers`. Unless it is 0, SUMS_ORDER is how far from the starts the entries' order lies.
enum { SUMS_ALPHA = 0, SUMS_BETA = 2, SUMS_LAYOUT = 4, SUMS_WIDTH, SUMS_ORDER };
