// Constants and polynomials. tools/dev/tables.py computes them from families/student.py.
// clang-format off
//
// Of the even powers of v in sqrt((v / 2) / sinh(v / 2)).
// @provides student_terms
// @depends same_bits

CONSTANT double student_terms[11] = {
    1.0, -0.020833333333333332, 0.000390625, -7.879670965608466e-06, 1.6967665791721782e-07,
    -3.805064191721906e-09, 8.748377596315407e-11, -2.044523359411974e-12, 4.833351797967704e-14,
    -1.152434101767386e-15, 2.76605204359937e-17
};
// clang-format on
