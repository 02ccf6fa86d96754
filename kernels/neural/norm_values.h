// What the launchers of the normalisations pass to their programs. The host includes this file too.
// @provides norm_values

/// Indices into launch_values.numbers.
enum {
    NORM_EPSILON = 0, ///< A scalar. For layer_norm and rms_norm, its square root.
    NORM_HAS_WEIGHT = 2,
    NORM_HAS_BIAS,
    NORM_ROUNDS,   ///< How often the mean is taken: 2 for layer_norm, 0 for rms_norm.
    NORM_CHANNELS, ///< Of batch_norm.
};

/// The rows of batch_norm's table, which has a column for each channel.
enum { ROW_SCALE, ROW_MEAN, ROW_FACTOR, ROW_WEIGHT, ROW_BIAS, TABLE_ROWS };
