// The checks of sparse tensors, in each format.
#include "support/describe.h"
#include "support/matrices.h"

static const opreg_dtype index_dtypes[] = {OPREG_INT32, OPREG_INT64};
static matrix_memory memory;

static void assert_malformed(opreg_sparse a, opreg_status status, const char *words) {
    a.flags = OPREG_VALIDATED | OPREG_CONSTANT;
    assert_fails(opreg_sparse_validate(&a), status, words);
    ck_assert_uint_eq(a.flags, OPREG_CONSTANT);
}

START_TEST(a_sound_matrix_is_marked) {
    opreg_sparse a = example_matrix(_i / 2, index_dtypes[_i % 2], &memory);
    a.flags = OPREG_READ_ONLY;
    assert_ok(opreg_sparse_validate(&a));
    ck_assert_uint_eq(a.flags, OPREG_READ_ONLY | OPREG_VALIDATED);
    opreg_sparse_release(&a);
    assert_blank(a);
}
END_TEST

START_TEST(every_index_is_held_to_its_range) {
    static const struct {
        int format, part;
        const char *name;
        int64_t least, most;
    } ranges[] = {
        {CSR, 1, "columns", 0, 3},
        {COO, 1, "columns", 0, 3},
        {COO, 2, "rows", 0, 2},
        {ELL, 1, "columns", -1, 3},
        {HYBRID, 1, "in its ELL half, columns", -1, 3},
        {HYBRID, 3, "in its COO half, columns", 0, 3},
        {HYBRID, 4, "in its COO half, rows", 0, 2},
        {BANDED, 1, "offsets", -3, 4},
        {ROWS, 1, "ids", 0, 2},
    };
    for (int i = 0; i < OPREG_COUNT(ranges); i++) {
        opreg_sparse a = example_matrix(ranges[i].format, index_dtypes[_i], &memory);
        const opreg_tensor *part = &a.parts[ranges[i].part];
        const int64_t last = opreg_tensor_count(part) - 1, least = ranges[i].least, most = ranges[i].most;
        const int64_t tried[] = {least,
                                 most,
                                 least - 1,
                                 most + 1,
                                 _i ? INT64_MIN : INT32_MIN,
                                 _i ? INT64_MAX : INT32_MAX,
                                 _i ? INT64_C(1) << 32 : 1 << 16};
        for (int t = 0; t < OPREG_COUNT(tried); t++) {
            char words[200];
            (void)snprintf(words, sizeof words,
                           "%s[%" PRId64 "] is %" PRId64 ", and must be from %" PRId64 " to %" PRId64,
                           ranges[i].name, last, tried[t], least, most);
            opreg_tensor_set(part, last, opreg_scalar_int(tried[t]));
            if (t < 2)
                assert_ok(opreg_sparse_validate(&a));
            else
                assert_malformed(a, OPREG_INVALID_ARGUMENT, words);
        }
    }
}
END_TEST

START_TEST(narrow_indices_may_reach_their_limit_in_a_wider_matrix) {
    opreg_sparse a = example_matrix(_i ? ELL : CSR, OPREG_INT32, &memory);
    a.shape[1] = INT64_C(1) << 40;
    opreg_tensor_set(&a.parts[1], 0, opreg_scalar_int(INT32_MAX));
    assert_ok(opreg_sparse_validate(&a));
    opreg_tensor_set(&a.parts[1], 0, opreg_scalar_int(INT32_MIN));
    assert_malformed(a, OPREG_INVALID_ARGUMENT, "columns[0] is -2147483648");
    a = example_matrix(CSR, OPREG_INT32, &memory);
    a.shape[1] = 0;
    assert_malformed(a, OPREG_INVALID_ARGUMENT, "columns[0] is 0");
}
END_TEST

START_TEST(row_starts_rise_from_zero_to_the_number_of_values) {
    static const struct {
        int64_t row, start;
        const char *words;
    } cases[] = {{0, 1, "its row starts run from 1 to 3, and must run from 0 to the number of values, 3"},
                 {3, 4, "run from 0 to 4"},
                 {1, 9, "row 1 starts at 9 and ends before that, at 2"},
                 {1, -1, "row 0 starts at 0 and ends before that, at -1"}};
    for (int i = 0; i < OPREG_COUNT(cases); i++) {
        opreg_sparse a = example_matrix(CSR, index_dtypes[_i], &memory);
        opreg_tensor_set(&a.parts[OPREG_CSR_STARTS], cases[i].row, opreg_scalar_int(cases[i].start));
        assert_malformed(a, OPREG_INVALID_ARGUMENT, cases[i].words);
    }
}
END_TEST

START_TEST(every_part_must_be_there_with_its_shape_dtype_and_memory) {
    const opreg_sparse sound = example_matrix(_i, OPREG_INT32, &memory);
    int part = 0;
    for (; part < OPREG_MAX_PARTS && sound.parts[part].dtype; part++) {
        opreg_sparse a = sound;
        opreg_tensor *spoilt = &a.parts[part];
        *spoilt = (opreg_tensor){0};
        assert_malformed(a, OPREG_INVALID_ARGUMENT, "is blank");
        *spoilt = sound.parts[part];
        spoilt->shape[0]--;
        assert_malformed(a, OPREG_INVALID_ARGUMENT, "and must have [");
        *spoilt = opreg_tensor_wrap(memory.parts[part], spoilt->dtype, 3,
                                    (int64_t[]){sound.parts[part].shape[0], 1, 1});
        assert_malformed(a, OPREG_INVALID_ARGUMENT, ", 1, 1], and must have [");
        *spoilt = sound.parts[part];
        spoilt->memory = NULL;
        assert_malformed(a, OPREG_INVALID_ARGUMENT, "it has elements but no memory");
        *spoilt = sound.parts[part];
        spoilt->strides[0] = 0;
        if (spoilt->shape[0] > 1)
            assert_malformed(a, OPREG_INVALID_ARGUMENT, "it must be contiguous");
        *spoilt = sound.parts[part];
        spoilt->dtype = OPREG_UINT32;
        if (part > 0)
            assert_malformed(a, OPREG_WRONG_TYPE,
                             sound.parts[part].dtype == OPREG_INT32
                                 ? "indices are int32 or int64, not uint32"
                                 : "it is uint32, and must be float32 like part 0");
    }
    opreg_sparse a = sound;
    a.parts[part] = a.parts[1];
    assert_malformed(a, OPREG_INVALID_ARGUMENT, "has no such part, so it must be blank");
}
END_TEST

START_TEST(a_matrix_has_one_dtype_of_indices_a_format_and_a_shape) {
    opreg_sparse a = example_matrix(CSR, OPREG_INT32, &memory);
    a.parts[OPREG_CSR_STARTS] = TENSOR(((int64_t[]){0, 2, 2, 3}), OPREG_INT64, 4);
    assert_malformed(a, OPREG_WRONG_TYPE,
                     "the sparse tensor is malformed: part 2: it is int64, and must be int32 like part 1");
    a.shape[1] = -1;
    assert_malformed(a, OPREG_INVALID_ARGUMENT, "its shape [3, -1] is out of range");
    a.format = NULL;
    assert_malformed(a, OPREG_INVALID_ARGUMENT, "it has no format");
    assert_fails(opreg_sparse_validate(NULL), OPREG_INVALID_ARGUMENT, "sparse is NULL");
}
END_TEST

START_TEST(an_empty_matrix_needs_no_memory_but_that_of_its_row_starts) {
    opreg_tensor values = TENSOR(NULL, OPREG_FLOAT64, 0), indices = TENSOR(NULL, OPREG_INT64, 0);
    opreg_sparse coo = {"coo", .shape = {5, 0}, .parts = {values, indices, indices}};
    opreg_sparse csr = {"csr", .parts = {values, indices, TENSOR((int64_t[]){0}, OPREG_INT64, 1)}};
    opreg_sparse ell = {"ell", .shape = {5, 5},
                        .parts = {TENSOR(NULL, OPREG_FLOAT64, 5, 0), TENSOR(NULL, OPREG_INT32, 5, 0)}};
    assert_ok(opreg_sparse_validate(&coo));
    assert_ok(opreg_sparse_validate(&csr));
    assert_ok(opreg_sparse_validate(&ell));
    coo.format = "csr";
    assert_malformed(coo, OPREG_INVALID_ARGUMENT, "its row starts have shape [0], and must have [6]");
}
END_TEST

START_TEST(a_plugins_format_needs_only_values_and_indices) {
    opreg_sparse a = {
        "acme.tiles", .shape = {2, 2},
        .parts = {TENSOR((float[3]){0}, OPREG_FLOAT32, 3),
                  TENSOR((int32_t[]){99}, OPREG_INT32, 1), [5] = TENSOR((bool[2]){0}, OPREG_BOOL, 2)}};
    assert_ok(opreg_sparse_validate(&a));
    a.parts[1] = (opreg_tensor){0};
    assert_malformed(a, OPREG_INVALID_ARGUMENT, "part 1 is blank; in every format");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_sound_matrix_is_marked, 0, 2 * FORMATS);
    tcase_add_loop_test(tests, every_index_is_held_to_its_range, 0, 2);
    tcase_add_loop_test(tests, narrow_indices_may_reach_their_limit_in_a_wider_matrix, 0, 2);
    tcase_add_loop_test(tests, row_starts_rise_from_zero_to_the_number_of_values, 0, 2);
    tcase_add_loop_test(tests, every_part_must_be_there_with_its_shape_dtype_and_memory, 0, FORMATS);
    tcase_add_test(tests, a_matrix_has_one_dtype_of_indices_a_format_and_a_shape);
    tcase_add_test(tests, an_empty_matrix_needs_no_memory_but_that_of_its_row_starts);
    tcase_add_test(tests, a_plugins_format_needs_only_values_and_indices);
}
