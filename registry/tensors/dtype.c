// Reads the names of dtypes.
#include "base/spelling.h"
#include "registry/error.h"

static const struct {
    char name[8];
    opreg_dtype dtype;
} short_names[] = {
    {"i8", OPREG_INT8},          {"i16", OPREG_INT16},
    {"i32", OPREG_INT32},        {"i64", OPREG_INT64},
    {"u8", OPREG_UINT8},         {"u16", OPREG_UINT16},
    {"u32", OPREG_UINT32},       {"u64", OPREG_UINT64},
    {"f16", OPREG_FLOAT16},      {"fp16", OPREG_FLOAT16},
    {"half", OPREG_FLOAT16},     {"bf16", OPREG_BFLOAT16},
    {"f32", OPREG_FLOAT32},      {"fp32", OPREG_FLOAT32},
    {"f64", OPREG_FLOAT64},      {"fp64", OPREG_FLOAT64},
    {"double", OPREG_FLOAT64},   {"c64", OPREG_COMPLEX64},
    {"c128", OPREG_COMPLEX128},  {"e4m3fn", OPREG_FLOAT8_E4M3FN},
    {"e5m2", OPREG_FLOAT8_E5M2},
};

opreg_status opreg_dtype_parse(const char *name, opreg_dtype *dtype) {
    OPR_REQUIRE(name);
    OPR_REQUIRE(dtype);
    for (int64_t i = 0; i < OPREG_COUNT(short_names); i++) {
        if (opr_same_letters(name, short_names[i].name)) {
            *dtype = short_names[i].dtype;
            return OPREG_OK;
        }
    }
    for (opreg_dtype each = 1; each < OPREG_DTYPE_END; each++) {
        if (opr_same_letters(name, opreg_dtype_name(each))) {
            *dtype = each;
            return OPREG_OK;
        }
    }
    opr_nearest nearest = {.wanted = name};
    for (opreg_dtype each = 1; each < OPREG_DTYPE_END; each++)
        opr_nearest_offer(&nearest, opreg_dtype_name(each));
    opr_error_set("unknown dtype '%s'%s\n  the dtypes are ", name, opr_nearest_hint(&nearest));
    opr_error_append_dtypes(OPREG_DTYPES_ALL);
    return OPREG_NOT_FOUND;
}
