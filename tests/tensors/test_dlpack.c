// DLPack in both directions, written and read here through its own header, which the library never sees.
#include "support/describe.h"

#include <stdlib.h>

#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif

// The 8-bit floats came with version 1.1.
#if defined(DLPACK_MAJOR_VERSION) && DLPACK_MAJOR_VERSION == 1 && DLPACK_MINOR_VERSION >= 1

enum { VERSIONED, LEGACY, KINDS };

static float data[] = {0, 1, 2, 3, 4, 5, 6};
static int64_t shape[17] = {3, 2};
static int deletions;
static DLManagedTensorVersioned versioned;
static DLManagedTensor legacy;

static void delete_versioned(DLManagedTensorVersioned *self) {
    ck_assert(self == &versioned && self->manager_ctx == data);
    deletions++;
}

static void delete_legacy(DLManagedTensor *self) {
    ck_assert(self == &legacy && self->manager_ctx == data);
    deletions++;
}

static DLTensor plain(void) {
    return (DLTensor){
        .data = data, .device = {kDLCPU, 0}, .ndim = 2, .dtype = {kDLFloat, 32, 1}, .shape = shape};
}

static opreg_status import_as(int kind, DLTensor tensor, opreg_tensor *x) {
    versioned = (DLManagedTensorVersioned){.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
                                           .manager_ctx = data,
                                           .deleter = delete_versioned,
                                           .dl_tensor = tensor};
    legacy = (DLManagedTensor){.dl_tensor = tensor, .manager_ctx = data, .deleter = delete_legacy};
    return kind == LEGACY ? opreg_dlpack_import_legacy(&legacy, x) : opreg_dlpack_import(&versioned, x);
}

/// One of the two is set.
typedef struct exported {
    DLManagedTensorVersioned *versioned;
    DLManagedTensor *legacy;
} exported;

static const DLTensor *export_as(int kind, const opreg_tensor *x, exported *made) {
    *made = (exported){0};
    assert_ok(kind == LEGACY ? opreg_dlpack_export_legacy(x, &made->legacy)
                             : opreg_dlpack_export(x, &made->versioned));
    return kind == LEGACY ? &made->legacy->dl_tensor : &made->versioned->dl_tensor;
}

static void consume(exported made) {
    if (made.legacy)
        made.legacy->deleter(made.legacy);
    if (made.versioned)
        made.versioned->deleter(made.versioned);
}

START_TEST(an_import_is_the_producers_memory_until_its_last_view_goes) {
    DLTensor theirs = plain();
    theirs.strides = (int64_t[]){1, 3};
    theirs.byte_offset = sizeof(float);
    opreg_tensor x, row;
    assert_ok(import_as(_i, theirs, &x));
    assert_tensor(x, "float32[3, 2]{1,4,2,5,3,6}");
    ck_assert(opreg_tensor_data(&x) == data + 1 && x.flags == 0);
    assert_ok(opreg_tensor_slice(&x, 0, 1, 2, 1, &row));
    opreg_tensor_release(&x);
    assert_ok(opreg_ops_add(ctx, &row, &row, &row));
    ck_assert(data[2] == 4 && data[5] == 10 && deletions == 0);
    opreg_tensor_release(&row);
    ck_assert_int_eq(deletions, 1);
}
END_TEST

START_TEST(an_import_needs_no_strides_axes_elements_or_deleter) {
    DLTensor theirs = plain();
    opreg_tensor x;
    assert_ok(import_as(_i, theirs, &x));
    assert_tensor(x, "float32[3, 2]{0,1,2,3,4,5}");
    opreg_tensor_release(&x);
    theirs.ndim = 0;
    theirs.shape = NULL;
    theirs.device.device_type = kDLCUDAHost;
    assert_ok(import_as(_i, theirs, &x));
    assert_tensor(x, "float32[]{0}");
    opreg_tensor_release(&x);
    theirs =
        (DLTensor){.device = {kDLROCMHost, 0}, .ndim = 1, .dtype = theirs.dtype, .shape = (int64_t[]){0}};
    assert_ok(import_as(_i, theirs, &x));
    assert_tensor(x, "float32[0]");
    versioned.deleter = NULL;
    legacy.deleter = NULL;
    opreg_tensor_release(&x);
    ck_assert_int_eq(deletions, 2);
}
END_TEST

START_TEST(an_export_is_the_same_memory_and_keeps_it_until_its_deleter_is_called) {
    opreg_tensor x;
    exported made;
    assert_ok(import_as(VERSIONED, plain(), &x));
    assert_ok(opreg_tensor_slice(&x, 0, INT64_MAX, INT64_MIN, -2, &x));
    const DLTensor *theirs = export_as(_i, &x, &made);
    opreg_tensor_release(&x);
    ck_assert(theirs->data == data + 4 && theirs->byte_offset == 0 && theirs->ndim == 2);
    ck_assert(theirs->device.device_type == kDLCPU && theirs->device.device_id == 0);
    ck_assert(theirs->shape[0] == 2 && theirs->shape[1] == 2 && theirs->strides[0] == -4 &&
              theirs->strides[1] == 1);
    ck_assert(!made.versioned ||
              (made.versioned->version.major == DLPACK_MAJOR_VERSION && made.versioned->flags == 0));
    ck_assert_int_eq(deletions, 0);
    consume(made);
    ck_assert_int_eq(deletions, 1);
}
END_TEST

START_TEST(every_dtype_has_its_code_in_both_directions) {
    static const DLDataType types[OPREG_DTYPE_END] = {[OPREG_BOOL] = {kDLBool, 8, 1},
                                                      [OPREG_INT8] = {kDLInt, 8, 1},
                                                      [OPREG_INT16] = {kDLInt, 16, 1},
                                                      [OPREG_INT32] = {kDLInt, 32, 1},
                                                      [OPREG_INT64] = {kDLInt, 64, 1},
                                                      [OPREG_UINT8] = {kDLUInt, 8, 1},
                                                      [OPREG_UINT16] = {kDLUInt, 16, 1},
                                                      [OPREG_UINT32] = {kDLUInt, 32, 1},
                                                      [OPREG_UINT64] = {kDLUInt, 64, 1},
                                                      [OPREG_FLOAT16] = {kDLFloat, 16, 1},
                                                      [OPREG_BFLOAT16] = {kDLBfloat, 16, 1},
                                                      [OPREG_FLOAT32] = {kDLFloat, 32, 1},
                                                      [OPREG_FLOAT64] = {kDLFloat, 64, 1},
                                                      [OPREG_COMPLEX64] = {kDLComplex, 64, 1},
                                                      [OPREG_COMPLEX128] = {kDLComplex, 128, 1},
                                                      [OPREG_FLOAT8_E4M3FN] = {kDLFloat8_e4m3fn, 8, 1},
                                                      [OPREG_FLOAT8_E5M2] = {kDLFloat8_e5m2, 8, 1}};
    for (opreg_dtype dtype = OPREG_BOOL; dtype < OPREG_DTYPE_END; dtype++) {
        opreg_tensor x = TENSOR((double[2]){0}, dtype, 1), back;
        exported made;
        ck_assert_mem_eq(&export_as(_i, &x, &made)->dtype, &types[dtype], sizeof(DLDataType));
        assert_ok(_i == LEGACY ? opreg_dlpack_import_legacy(made.legacy, &back)
                               : opreg_dlpack_import(made.versioned, &back));
        ck_assert(back.dtype == dtype && back.memory == x.memory);
        opreg_tensor_release(&back);
    }
}
END_TEST

START_TEST(read_only_travels_where_it_can_be_said) {
    opreg_tensor x = TENSOR(data, OPREG_FLOAT32, 2), back;
    exported made;
    x.flags = OPREG_READ_ONLY;
    export_as(VERSIONED, &x, &made);
    ck_assert_uint_eq(made.versioned->flags, DLPACK_FLAG_BITMASK_READ_ONLY);
    assert_ok(opreg_dlpack_import(made.versioned, &back));
    assert_fails(opreg_ops_exp(ctx, &x, &back), OPREG_INVALID_ARGUMENT, "out: it is read-only");
    assert_fails(opreg_dlpack_export_legacy(&back, &made.legacy), OPREG_INVALID_ARGUMENT,
                 "use opreg_dlpack_export");
    opreg_tensor_release(&back);
    versioned = (DLManagedTensorVersioned){
        .version = {1, 99}, .flags = DLPACK_FLAG_BITMASK_IS_COPIED, .dl_tensor = plain()};
    assert_ok(opreg_dlpack_import(&versioned, &back));
    ck_assert_uint_eq(back.flags, 0);
    opreg_tensor_release(&back);
}
END_TEST

static void assert_not_imported(int kind, DLTensor *theirs, opreg_status status, const char *words) {
    opreg_tensor x = {0};
    assert_fails(import_as(kind, *theirs, &x), status, words);
    assert_blank(x);
    ck_assert_int_eq(deletions, 0);
    *theirs = plain();
}

START_TEST(an_import_that_fails_leaves_the_tensor_to_its_producer) {
    DLTensor theirs = plain();
    theirs.device.device_type = kDLCUDA;
    assert_not_imported(_i, &theirs, OPREG_UNAVAILABLE,
                        "cannot import the DLPack tensor: it is on a device of type 2");
    theirs.dtype.lanes = 4;
    assert_not_imported(_i, &theirs, OPREG_WRONG_TYPE, "no dtype has the code 2, 32 bits and 4 lanes");
    theirs.dtype = (DLDataType){kDLInt, 4, 1};
    assert_not_imported(_i, &theirs, OPREG_WRONG_TYPE, "the code 0, 4 bits");
    theirs.dtype = (DLDataType){kDLFloat8_e4m3fnuz, 8, 1};
    assert_not_imported(_i, &theirs, OPREG_WRONG_TYPE, "the code 11, 8 bits");
    theirs.ndim = 17;
    assert_not_imported(_i, &theirs, OPREG_INVALID_ARGUMENT, "its rank is 17");
    theirs.ndim = -1;
    assert_not_imported(_i, &theirs, OPREG_INVALID_ARGUMENT, "its rank is -1");
    theirs.shape = NULL;
    assert_not_imported(_i, &theirs, OPREG_INVALID_ARGUMENT, "its shape is NULL");
    theirs.data = NULL;
    assert_not_imported(_i, &theirs, OPREG_INVALID_ARGUMENT, "it has elements but no memory");
    theirs.byte_offset = 1;
    assert_not_imported(_i, &theirs, OPREG_INVALID_ARGUMENT, "its memory is not aligned");
    theirs.strides = (int64_t[]){INT64_MAX, 1};
    assert_not_imported(_i, &theirs, OPREG_INVALID_ARGUMENT, "reach further than 64 bits can count");
}
END_TEST

START_TEST(another_major_version_a_blank_tensor_and_null_are_refused) {
    opreg_tensor x = {0};
    exported made = {0};
    versioned =
        (DLManagedTensorVersioned){.version = {2, 0}, .deleter = delete_versioned, .dl_tensor = plain()};
    assert_fails(opreg_dlpack_import(&versioned, &x), OPREG_INCOMPATIBLE, "its version is 2.0, and not 1.x");
    assert_fails(opreg_dlpack_import(NULL, &x), OPREG_INVALID_ARGUMENT, "managed is NULL");
    assert_fails(opreg_dlpack_import_legacy(&legacy, NULL), OPREG_INVALID_ARGUMENT, "tensor is NULL");
    assert_fails(opreg_dlpack_export(&x, &made.versioned), OPREG_WRONG_TYPE,
                 "cannot export the tensor: it has no dtype");
    assert_fails(opreg_dlpack_export_legacy(&x, NULL), OPREG_INVALID_ARGUMENT, "managed is NULL");
    ck_assert(deletions == 0 && !made.versioned);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_import_is_the_producers_memory_until_its_last_view_goes, 0, KINDS);
    tcase_add_loop_test(tests, an_import_needs_no_strides_axes_elements_or_deleter, 0, KINDS);
    tcase_add_loop_test(tests, an_export_is_the_same_memory_and_keeps_it_until_its_deleter_is_called, 0,
                        KINDS);
    tcase_add_loop_test(tests, every_dtype_has_its_code_in_both_directions, 0, KINDS);
    tcase_add_test(tests, read_only_travels_where_it_can_be_said);
    tcase_add_loop_test(tests, an_import_that_fails_leaves_the_tensor_to_its_producer, 0, KINDS);
    tcase_add_test(tests, another_major_version_a_blank_tensor_and_null_are_refused);
}

#else

void add_tests(TCase *tests) {
    enum { SKIPPED = 77 };
    (void)tests;
    puts("skipped: dlpack/dlpack.h, version 1.1 or later, is not on the include path; set "
         "OPREG_DLPACK_INCLUDE");
    exit(SKIPPED);
}

#endif
