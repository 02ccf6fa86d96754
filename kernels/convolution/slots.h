// Where the programs that slide a window over images find its geometry. The host includes this file too.
// @provides window_slots

/// The buffers.
enum { WINDOW_OUT, WINDOW_X, WINDOW_WEIGHT, WINDOW_BIAS };

/// In `axes`: those of the output, in which a member is a filter of a group, and then those of a window. A
/// pooling has a group for each channel. The steps of x along the taps are those of one row and one column.
enum { AXIS_ROW, AXIS_COLUMN, AXIS_MEMBER, AXIS_GROUP, AXIS_IMAGE, TAP_ROW, TAP_COLUMN, TAP_CHANNEL };

/// In `numbers`: each is for the rows, and the next for the columns.
enum { WINDOW_SIZE = 0, WINDOW_STRIDE = 2, WINDOW_PADDING = 4, WINDOW_DILATION = 6 };

/// In `flags`.
enum { WINDOW_CHANNELS_LAST = 1, WINDOW_HAS_BIAS = 2 };
