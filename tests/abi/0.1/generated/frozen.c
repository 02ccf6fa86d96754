// Schemas. Written by opreg-declc: edit the declarations instead.
#include "frozen.h"
#include "frozen_rules.h"

#include <opreg/kit/half.h>

// frozen.stretch

static const opreg_param param_0_0 = {
    .struct_size = sizeof(opreg_param),
    .flags = 0,
    .name = "x",
    .type = "tensor<T>",
    .kind = 0,
    .dtype = 0,
    .variable = 0,
    .index_variable = -1,
    .dtype_attribute = -1,
    .axis_of = -1,
    .dtypes = 0x0,
    .low = 0.0,
    .high = 0.0,
    .default_text = NULL,
};
static const opreg_param param_0_1 = {
    .struct_size = sizeof(opreg_param),
    .flags = 2,
    .name = "factor",
    .type = "float64",
    .kind = 9,
    .dtype = 0,
    .variable = -1,
    .index_variable = -1,
    .dtype_attribute = -1,
    .axis_of = -1,
    .dtypes = 0x0,
    .low = 0.0,
    .high = 0.0,
    .default_text = "2",
    .default_value = {.tag = 8, .as.real = 2.0},
};
static const opreg_param param_0_2 = {
    .struct_size = sizeof(opreg_param),
    .flags = 0,
    .name = "out",
    .type = "tensor<T>",
    .kind = 0,
    .dtype = 0,
    .variable = 0,
    .index_variable = -1,
    .dtype_attribute = -1,
    .axis_of = -1,
    .dtypes = 0x0,
    .low = 0.0,
    .high = 0.0,
    .default_text = NULL,
};
static const opreg_variable variable_0_0 = {sizeof(opreg_variable), 0, "T", 0x1000};
static const opreg_schema schema_0;
static opreg_status infer_0(opreg_context *ctx, const opreg_arg *args) {
    const opreg_schema *own = &schema_0;
    (void)ctx, (void)own;
    opreg_shape_like(((const opreg_tensor *)args[0].pointer), ((opreg_tensor *)args[2].pointer));
    return OPREG_OK;
}
static const opreg_schema schema_0 = {
    .struct_size = sizeof(opreg_schema),
    .flags = 1,
    .signature = &opreg_signature_frozen_stretch,
    .doc = "`x` times `factor`, plus the launch parameter `step`.",
    .text = "frozen.stretch(x: tensor<T>; factor: float64 = 2) -> (out: tensor<T>)\n    T: float32\n    "
            "shape: like(x)",
    .family = "0.1",
    .input_count = 1,
    .attribute_count = 1,
    .output_count = 1,
    .variable_count = 1,
    .dtype_param = 0,
    .format_param = -1,
    .infer = infer_0,
    .tolerance = 0.0,
    .case_count = 0,
    .prototype = "const opreg_tensor *x, double factor, opreg_tensor *out",
    .complex_tolerance = 0.0,
    .params =
        (const opreg_param *const[]){
            &param_0_0,
            &param_0_1,
            &param_0_2,
        },
    .variables =
        (const opreg_variable *const[]){
            &variable_0_0,
        },
};

opreg_status opreg_declare_frozen(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_schema *const schemas[] = {
        &schema_0,
    };
    return host->add_operations(plugin, schemas, OPREG_COUNT(schemas));
}
