// The total of logsumexp.
// @provides exponentials
// @depends number

/// The sum of the terms' exponentials is sum exp(largest).
typedef struct total {
    real largest, sum;
} total;
