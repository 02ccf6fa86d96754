// Constants and polynomials. tools/dev/tables.py computes them from families/support.py.
// clang-format off
//
// The decimal logarithm of 2.
// @provides LOG_10_OF_2
// @depends same_bits

#define LOG_10_OF_2 0.3010299956639812
// clang-format on
