// The total of a variance.
// @provides moments
// @depends scaling

/// In units of 2^exponent, the mean of `count` terms is base + offset, and the sum of their squared distances
/// from it is `squares`. `base` is one of the terms, so the mean's precision follows their spread.
typedef struct moments {
    real base, offset, count, squares;
    int exponent;
} moments;

/// Each part has its own unit, for one may be huge and constant while the other has all the spread.
typedef struct total {
    moments re;
#if IS_COMPLEX
    moments im;
#endif
} total;
