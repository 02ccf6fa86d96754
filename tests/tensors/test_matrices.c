// Sparse tensors that are made of the caller's arrays, filled band by band, or managed.
#include "support/allocations.h"
#include "support/describe.h"
#include "support/matrices.h"

static matrix_memory memory;

static opreg_status make(int format, const opreg_tensor *parts, opreg_sparse *made) {
    opreg_sparse ell, coo;
    switch (format) {
    case CSR:
        return opreg_sparse_csr(3, 4, &parts[0], &parts[1], &parts[2], made);
    case COO:
        return opreg_sparse_coo(3, 4, &parts[0], &parts[1], &parts[2], made);
    case ELL:
        return opreg_sparse_ell(3, 4, &parts[0], &parts[1], made);
    case BANDED:
        return opreg_sparse_banded(3, 4, &parts[0], &parts[1], made);
    default:
        *made = (opreg_sparse){0};
        OPREG_TRY(opreg_sparse_ell(3, 4, &parts[0], &parts[1], &ell));
        OPREG_TRY(opreg_sparse_coo(3, 4, &parts[2], &parts[3], &parts[4], &coo));
        return opreg_sparse_hybrid(&ell, &coo, made);
    }
}

/// Asserts the product of a matrix of 3 by 4 with [1, 10, 100, 1000].
static void assert_product(const opreg_sparse *a, float first, float second, float third) {
    float got[3];
    opreg_tensor x = TENSOR(((float[]){1, 10, 100, 1000}), OPREG_FLOAT32, 4),
                 out = TENSOR(got, OPREG_FLOAT32, 3);
    assert_ok(opreg_ops_spmv(ctx, a, &x, NULL, opreg_scalar_int(1), opreg_scalar_int(0), &out));
    ck_assert_mem_eq(got, ((float[]){first, second, third}), sizeof got);
}

START_TEST(a_matrix_of_the_callers_arrays_is_validated_and_not_copied) {
    const opreg_sparse given = example_matrix(_i / 2, _i % 2 ? OPREG_INT64 : OPREG_INT32, &memory);
    opreg_sparse a;
    assert_ok(make(_i / 2, given.parts, &a));
    ck_assert_ptr_eq(a.parts[1].memory, given.parts[1].memory);
    ck_assert_str_eq(a.format, given.format);
    ck_assert_uint_eq(a.flags, OPREG_VALIDATED);
    assert_product(&a, 201, 0, 30);
    opreg_tensor_set(&given.parts[0], _i / 2 == BANDED ? 3 : 0, opreg_scalar_int(5));
    assert_product(&a, 205, 0, 30);

    opreg_tensor_set(&given.parts[1], 0, opreg_scalar_int(9));
    assert_fails(make(_i / 2, given.parts, &a), OPREG_INVALID_ARGUMENT, "[0] is 9, and must be from");
    assert_blank(a);
}
END_TEST

START_TEST(counted_parts_last_as_long_as_the_matrix) {
    const opreg_sparse given = example_matrix(ELL, OPREG_INT32, &memory);
    opreg_tensor values = {0};
    opreg_sparse a, other;
    assert_ok(opreg_ops_copy(ctx, &given.parts[0], &values));
    assert_ok(opreg_sparse_ell(3, 4, &values, &given.parts[1], &a));
    const long live = live_allocations;
    opreg_tensor_release(&values);
    ck_assert_int_eq(live_allocations, live);
    assert_fails(opreg_sparse_hybrid(&a, &a, &other), OPREG_WRONG_TYPE, "these are ell and ell");
    opreg_sparse coo = example_matrix(COO, OPREG_INT32, &(matrix_memory){0});
    coo.shape[1] = 5;
    assert_fails(opreg_sparse_hybrid(&a, &coo, &other), OPREG_INVALID_ARGUMENT, "have [3, 4] and [3, 5]");
    assert_fails(opreg_sparse_ell(3, 4, &given.parts[0], NULL, &other), OPREG_INVALID_ARGUMENT,
                 "part 1 is blank");
    opreg_sparse_release(&a);
    ck_assert_int_eq(live_allocations, live - 1);
}
END_TEST

static opreg_status insert(opreg_sparse *a, int64_t offset, float first, float second, float third) {
    const opreg_tensor band = TENSOR(((float[]){first, second, third}), OPREG_FLOAT32, 3);
    return opreg_banded_insert(a, offset, &band);
}

START_TEST(bands_are_added_and_replaced_with_or_without_room) {
    opreg_sparse a;
    assert_ok(opreg_banded_create(OPREG_FLOAT32, OPREG_INT32, 3, 4, _i, &a));
    assert_product(&a, 0, 0, 0);
    const void *room = a.parts[OPREG_BANDED_VALUES].memory;
    assert_ok(insert(&a, 2, 2, 0, NAN));
    assert_ok(insert(&a, 0, 7, 7, 7));
    assert_ok(insert(&a, -1, NAN, 0, 3));
    assert_ok(insert(&a, 0, 1, 0, 0));
    ck_assert(_i < 3 || a.parts[OPREG_BANDED_VALUES].memory == room);
    ck_assert_int_eq(a.parts[OPREG_BANDED_OFFSETS].shape[0], 3);
    assert_product(&a, 201, 0, 30);
    opreg_sparse_release(&a);
}
END_TEST

START_TEST(inserting_changes_no_memory_that_another_sees) {
    const opreg_sparse given = example_matrix(BANDED, OPREG_INT64, &memory);
    opreg_tensor_set(&given.parts[OPREG_BANDED_OFFSETS], 0, opreg_scalar_int(0));
    opreg_sparse a = given, shared;
    assert_ok(insert(&a, 0, 4, 0, 0));
    assert_product(&given, 201, 0, 300);
    assert_product(&a, 204, 0, 0);

    assert_ok(opreg_sparse_banded(3, 4, &a.parts[0], &a.parts[1], &shared));
    assert_ok(insert(&a, 2, 0, 1, 0));
    assert_product(&shared, 204, 0, 0);
    opreg_sparse_release(&shared);

    opreg_tensor reversed = TENSOR(a.parts[0].memory, OPREG_FLOAT32, 3);
    reversed.offset = 5 * sizeof(float);
    reversed.strides[0] = -1;
    assert_ok(opreg_banded_insert(&a, 0, &reversed));
    assert_product(&a, 0, 1000, 400);
    opreg_sparse_release(&a);
}
END_TEST

START_TEST(a_band_that_does_not_suit_leaves_the_matrix_as_it_was) {
    opreg_sparse a = example_matrix(BANDED, OPREG_INT32, &memory), csr = {.format = "csr"};
    const opreg_tensor doubles = TENSOR((double[3]){0}, OPREG_FLOAT64, 3),
                       longer = TENSOR((float[4]){0}, OPREG_FLOAT32, 4);
    assert_fails(insert(&a, 5, 1, 1, 1), OPREG_INVALID_ARGUMENT, "its offset is 5, and must be from -3 to 4");
    assert_fails(opreg_banded_insert(&a, 1, &doubles), OPREG_WRONG_TYPE,
                 "it is float64, and the matrix is float32");
    assert_fails(opreg_banded_insert(&a, 1, &longer), OPREG_INVALID_ARGUMENT, "shape [4], and must have [3]");
    assert_fails(insert(&csr, 0, 1, 1, 1), OPREG_WRONG_TYPE, "the matrix is csr");
#ifdef ALLOCATIONS_CAN_FAIL
    for (long failing = 1; failing <= 2; failing++) {
        failing_allocation = allocations + failing;
        const opreg_status status = insert(&a, 1, 1, 1, 1);
        assert_fails(status, OPREG_OUT_OF_MEMORY, "cannot insert the band");
    }
#endif
    a.flags = OPREG_READ_ONLY;
    assert_fails(insert(&a, 1, 1, 1, 1), OPREG_INVALID_ARGUMENT, "read-only");
    assert_product(&a, 201, 0, 30);
    assert_fails(opreg_banded_create(OPREG_FLOAT32, OPREG_INT16, 3, 4, 1, &a), OPREG_WRONG_TYPE, "not int16");
    assert_fails(opreg_banded_create(OPREG_FLOAT32, OPREG_INT32, 3, -4, 1, &a), OPREG_INVALID_ARGUMENT,
                 "[3, -4]");
    assert_blank(a);
}
END_TEST

START_TEST(a_managed_matrix_is_a_validated_copy_and_comes_back) {
    const opreg_sparse given = example_matrix(_i, OPREG_INT32, &memory);
    opreg_sparse a, refused;
    assert_ok(opreg_sparse_manage(&given, &a));
    ck_assert_uint_eq(a.flags, OPREG_VALIDATED);
    ck_assert_int_eq(a.parts[1].device, OPREG_MANAGED);
    opreg_tensor_set(&given.parts[1], 0, opreg_scalar_int(9));
    assert_fails(opreg_sparse_manage(&given, &refused), OPREG_INVALID_ARGUMENT, "malformed");
    assert_blank(refused);
    assert_product(&a, 201, 0, 30);
    assert_ok(opreg_sparse_unmanage(ctx, &a));
    ck_assert_int_eq(a.parts[1].device, OPREG_HOST);
    assert_product(&a, 201, 0, 30);
    opreg_sparse_release(&a);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_matrix_of_the_callers_arrays_is_validated_and_not_copied, 0, 2 * ROWS);
    tcase_add_test(tests, counted_parts_last_as_long_as_the_matrix);
    tcase_add_loop_test(tests, bands_are_added_and_replaced_with_or_without_room, 0, 4);
    tcase_add_test(tests, inserting_changes_no_memory_that_another_sees);
    tcase_add_test(tests, a_band_that_does_not_suit_leaves_the_matrix_as_it_was);
    tcase_add_loop_test(tests, a_managed_matrix_is_a_validated_copy_and_comes_back, 0, ROWS);
}
