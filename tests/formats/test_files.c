// The functions of <opreg/files.h>.
#include "support/matrices.h"
#include "support/peak.h"

#include <opreg/files.h>

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define BANNER "%%MatrixMarket matrix coordinate real general\n"

/// The example matrix, as it is written.
static const char example[] = BANNER "3 4 3\n1 1 1.0\n1 3 2.0\n3 2 3.0\n";

static char folder[] = "/tmp/opreg-files-XXXXXX";
static opreg_reason reason;

static void enter_folder(void) {
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
}

/// Fails where a temporary file is left.
static void leave_folder(void) {
    unlink("a");
    ck_assert_int_eq(rmdir(folder), 0);
}

static void save(const char *text) {
    FILE *file = fopen("a", "we");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void assert_file_holds(const char *text) {
    char held[256] = "";
    FILE *file = fopen("a", "re");
    ck_assert(file && fread(held, 1, sizeof held - 1, file) > 0 && fclose(file) == 0);
    ck_assert_str_eq(held, text);
}

static void assert_refused(opreg_status got, opreg_status wanted, const char *words) {
    ck_assert_msg(got == wanted && strstr(reason.text, words), "status %d: %s", got, reason.text);
}

static void assert_same(const opreg_tensor *got, const opreg_tensor *wanted) {
    ck_assert_int_eq(got->dtype, wanted->dtype);
    ck_assert_str_eq(opreg_shape_text(got).text, opreg_shape_text(wanted).text);
    for (int64_t i = 0; wanted->dtype && i < opreg_tensor_count(wanted); i++)
        ck_assert(opreg_tensor_get(got, i).real == opreg_tensor_get(wanted, i).real);
}

START_TEST(a_file_becomes_each_format) {
    opreg_dtype index_dtype = _i % 2 ? OPREG_INT64 : OPREG_INT32;
    matrix_memory memory;
    opreg_sparse wanted = example_matrix(_i / 2, index_dtype, &memory), got;
    if (_i / 2 == HYBRID) { // A third of the rows have two entries, so the ell half holds all.
        wanted = example_matrix(ELL, index_dtype, &memory);
        wanted.format = "hybrid";
        for (int part = 0; part < 3; part++)
            wanted.parts[OPREG_HYBRID_COO + part] = TENSOR(NULL, part ? index_dtype : OPREG_FLOAT32, 0);
    }
    save(BANNER "3 4 4\n3 2 1\n1 3 2\n3 2 2\n1 1 1\n");
    assert_ok(
        opreg_mtx_read(_i % 2 ? ctx : NULL, "a", wanted.format, OPREG_FLOAT32, index_dtype, &got, NULL));
    ck_assert_str_eq(got.format, wanted.format);
    ck_assert(got.shape[0] == 3 && got.shape[1] == 4 && got.flags == OPREG_VALIDATED);
    for (int part = 0; part < OPREG_MAX_PARTS; part++)
        assert_same(&got.parts[part], &wanted.parts[part]);
    opreg_sparse_release(&got);
}
END_TEST

START_TEST(each_format_is_written_from_the_host_or_managed) {
    matrix_memory memory;
    opreg_sparse matrix = example_matrix(_i, OPREG_INT32, &memory), managed = matrix;
    assert_ok(opreg_mtx_write(NULL, "a", &matrix, NULL));
    assert_file_holds(example);
    save("old");
    for (int part = 0; matrix.parts[part].dtype; part++)
        assert_ok(opreg_tensor_manage(&matrix.parts[part], &managed.parts[part]));
    assert_ok(opreg_mtx_write(ctx, "a", &managed, &reason));
    assert_file_holds(example);
    opreg_tensor view;
    assert_ok(opreg_tensor_lock(ctx, &managed.parts[1], OPREG_HOST, OPREG_WRITE, &view));
    assert_refused(opreg_mtx_write(ctx, "a", &managed, &reason), OPREG_BUSY, "cannot write a: ");
    opreg_tensor_unlock(&view);
    assert_ok(opreg_tensor_lock(ctx, &managed.parts[0], OPREG_HOST, OPREG_WRITE, &view));
    opreg_tensor_unlock(&view);
    opreg_sparse_release(&managed);
}
END_TEST

START_TEST(a_dense_tensor_goes_through_both_kinds_of_file) {
    int64_t numbers[] = {1, 2, 3, 4, 5, -6};
    opreg_tensor tensor = TENSOR(numbers, OPREG_INT64, 2, 3), managed, loaded;
    assert_ok(opreg_tensor_manage(&tensor, &managed));
    opreg_sparse dense = opreg_sparse_of_dense(&managed), got;
    assert_ok(opreg_mtx_write(ctx, "a", &dense, &reason));
    assert_file_holds("%%MatrixMarket matrix array integer general\n2 3\n1\n4\n2\n5\n3\n-6\n");
    assert_ok(opreg_mtx_read(ctx, "a", "dense", OPREG_NO_DTYPE, OPREG_NO_DTYPE, &got, &reason));
    assert_same(got.parts, &tensor);
    assert_ok(opreg_npy_write(ctx, "a", &managed, &reason));
    assert_ok(opreg_npy_read("a", &loaded, &reason));
    assert_same(&loaded, &tensor);
    opreg_sparse_release(&got);
    opreg_tensor_release(&loaded);
    opreg_tensor_release(&managed);
}
END_TEST

START_TEST(a_failure_to_read_has_its_status_and_reason) {
    static const struct {
        const char *text, *format;
        opreg_dtype dtype, index_dtype;
        opreg_status status;
        const char *words;
    } failures[] = {
        {BANNER "1 1 1\n1 2 1\n", "csr", 0, OPREG_INT32, OPREG_BAD_FILE, "a:3: the column 2 is outside"},
        {example, "csc", 0, OPREG_INT32, OPREG_INVALID_ARGUMENT, "the format is 'csc'"},
        {example, "csr", 99, OPREG_INT32, OPREG_WRONG_TYPE, "99 is no dtype"},
        {example, "csr", 0, OPREG_INT16, OPREG_WRONG_TYPE, "not int16"},
        {"%%MatrixMarket matrix array complex general\n1 1\n1 2\n", "coo", OPREG_FLOAT64, OPREG_INT32,
         OPREG_WRONG_TYPE, "a: it is complex"},
        {BANNER "1 4000000000 0\n", "coo", 0, OPREG_INT32, OPREG_INVALID_ARGUMENT, "needs int64 indices"},
        {BANNER "1e15 1 0\n", "csr", 0, OPREG_INT64, OPREG_OUT_OF_MEMORY, "a: as csr, this matrix"},
        {BANNER "1e15 1 0\n", "dense", 0, 0, OPREG_OUT_OF_MEMORY, "a: a dense float64 tensor"},
    };
    for (int64_t i = 0; i < OPREG_COUNT(failures); i++) {
        opreg_sparse matrix = {.format = "stale"};
        save(failures[i].text);
        assert_refused(opreg_mtx_read(ctx, "a", failures[i].format, failures[i].dtype,
                                      failures[i].index_dtype, &matrix, &reason),
                       failures[i].status, failures[i].words);
        ck_assert(!matrix.format && !matrix.parts[0].dtype);
    }
    opreg_tensor tensor;
    assert_refused(opreg_npy_read("a", &tensor, &reason), OPREG_BAD_FILE, "a: it does not start with");
    assert_refused(opreg_npy_read("b", &tensor, &reason), OPREG_BAD_FILE, "b: No such file");
    assert_refused(opreg_npy_read(NULL, &tensor, &reason), OPREG_INVALID_ARGUMENT, "NULL");
}
END_TEST

START_TEST(a_failure_to_write_leaves_the_old_file) {
    matrix_memory memory;
    opreg_sparse matrix = example_matrix(CSR, OPREG_INT64, &memory);
    save("old");
    assert_refused(opreg_mtx_write(ctx, "none/a", &matrix, &reason), OPREG_BAD_FILE, "cannot write none/a: ");
    memory.parts[OPREG_CSR_COLUMNS][0] = 4;
    assert_refused(opreg_mtx_write(ctx, "a", &matrix, &reason), OPREG_INVALID_ARGUMENT, "columns[0] is 4");
    opreg_tensor cube = TENSOR(&memory, OPREG_FLOAT32, 2, 2, 2);
    matrix = opreg_sparse_of_dense(&cube);
    assert_refused(opreg_mtx_write(ctx, "a", &matrix, &reason), OPREG_INVALID_ARGUMENT, "has two axes");
    assert_refused(opreg_mtx_write(ctx, "a", &(opreg_sparse){0}, &reason), OPREG_INVALID_ARGUMENT, "blank");
    ck_assert_int_ne(opreg_npy_write(ctx, "a", &(opreg_tensor){0}, NULL), OPREG_OK);
    assert_file_holds("old");
}
END_TEST

#ifndef __SANITIZE_ADDRESS__ // Its allocator holds on to what is freed.
enum { MANY = 500000, ENTRY_BYTES = 32, FIXED_BYTES = 6 << 20, LINE_BYTES = 80 };

/// A huge shape, in no order, and with lines that are much longer than their entries.
static void save_scattered(int64_t count, int64_t promised) {
    FILE *file = fopen("a", "we");
    ck_assert(file && fprintf(file, "%s2000000000 2000000000 %" PRId64 "\n", BANNER, promised) > 0);
    for (int64_t i = 0; i < count; i++)
        (void)fprintf(file, "%10" PRId64 " %10" PRId64 " %*s\n", i * 1234567891 % 1999999973 + 1, i + 1,
                      LINE_BYTES - 23, "0.12345678901234568");
    ck_assert(!ferror(file) && fclose(file) == 0);
}

START_TEST(memory_follows_the_entries_and_not_the_text_the_shape_or_the_size_line) {
    const int64_t count = _i == 0 ? MANY : MANY / 100;
    const bool lies = _i == 2;
    save_scattered(count, lies ? 400 * (int64_t)MANY : count);
    assert_ok(opreg_context_set_threads(ctx, 2));
    opreg_sparse got;
    const int64_t before = peak_kib();
    const opreg_status status = opreg_mtx_read(ctx, "a", "coo", OPREG_FLOAT64, OPREG_INT32, &got, &reason);
    ck_assert_int_le((peak_kib() - before) * 1024, count * ENTRY_BYTES + FIXED_BYTES);
    if (lies) {
        assert_refused(status, OPREG_BAD_FILE, "ends after 5000 of the 200000000 entries");
        return;
    }
    assert_ok(status);
    ck_assert_int_eq(got.parts[OPREG_COO_VALUES].shape[0], count);
    opreg_sparse_release(&got);
}
END_TEST
#endif

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_loop_test(tests, a_file_becomes_each_format, 0, 2 * FORMATS);
    tcase_add_loop_test(tests, each_format_is_written_from_the_host_or_managed, 0, FORMATS);
    tcase_add_test(tests, a_dense_tensor_goes_through_both_kinds_of_file);
    tcase_add_test(tests, a_failure_to_read_has_its_status_and_reason);
    tcase_add_test(tests, a_failure_to_write_leaves_the_old_file);
#ifndef __SANITIZE_ADDRESS__
    tcase_add_loop_test(tests, memory_follows_the_entries_and_not_the_text_the_shape_or_the_size_line, 0, 3);
#endif
}
