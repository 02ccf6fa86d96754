// Where attention's launcher puts what. The host includes this file too.
// @provides attention_values
// @depends launch_values

/// The buffers.
enum { ATTENTION_OUT, ATTENTION_QUERY, ATTENTION_KEY, ATTENTION_VALUE, ATTENTION_MASK };

/// The last two of `axes`. The outer ones are the queries, and then the batch.
enum { KEYS_AXIS = LAUNCH_AXES - 2, FEATURES_AXIS };

/// The `numbers`.
enum {
    ATTENTION_SCALE = 0,
    CAUSAL_QUERIES = 2, ///< The queries in a matrix; 0 where the call is not causal.
    MASK_KIND,
    VALUE_COLUMNS,
    OUT_COLUMN_STEP,
    VALUE_COLUMN_STEP,
};

/// An added mask has the dtype of the others, and a wide one is float32 beside a half type.
enum { NO_MASK, BOOL_MASK, ADDED_MASK, WIDE_MASK };
