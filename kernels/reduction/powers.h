// The total of a norm.
// @provides powers
// @depends number

/// The sum of the terms' powers is sum unit^ord. It is 0 only where the terms change nothing.
typedef struct total {
    real unit, sum, ord;
} total;
