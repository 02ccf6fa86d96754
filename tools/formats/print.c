// Prints host tensors as literals, and as JSON.
#include "print.h"

#include "number.h"

#include <opreg/kit/element.h>

#include <math.h>

/// An empty tensor is printed as `[]` where its shape would take more lists than this.
enum { MOST_EMPTY_LISTS = 1000 };

/// The tensor, or an empty vector in place of a vast number of empty lists.
static opreg_tensor printable(const opreg_tensor *tensor) {
    double lists = 1;
    for (int32_t axis = 0; axis < tensor->rank; axis++) {
        if (tensor->shape[axis] == 0 && lists > MOST_EMPTY_LISTS)
            return (opreg_tensor){.dtype = tensor->dtype, .rank = 1};
        lists *= (double)tensor->shape[axis];
    }
    return *tensor;
}

/// Prints what starts `index` elements in, and spans the axes from `axis` on.
static void print_items(FILE *stream, const opreg_tensor *tensor, int32_t axis, int64_t index, int indent) {
    if (axis == tensor->rank) {
        fputs(opr_number_text(opreg_element_get(tensor->dtype, opreg_tensor_data(tensor), index)).text,
              stream);
        return;
    }
    fputc('[', stream);
    for (int64_t i = 0; i < tensor->shape[axis]; i++) {
        if (i > 0 && indent >= 0 && axis + 1 < tensor->rank)
            fprintf(stream, ",\n%*s", indent + axis + 1, "");
        else if (i > 0)
            fputs(", ", stream);
        print_items(stream, tensor, axis + 1, index + i * tensor->strides[axis], indent);
    }
    fputc(']', stream);
}

void opr_print_tensor(FILE *stream, const opreg_tensor *tensor, int indent) {
    opreg_tensor shown = printable(tensor);
    print_items(stream, &shown, 0, 0, indent);
}

/// JSON's readers make doubles, so a narrower number gets the digits that make it exact as one.
static void print_json_number(opr_json *json, const char *key, opreg_scalar number) {
    if (opreg_dtype_in(number.dtype, OPREG_DTYPES_COMPLEX)) {
        opr_json_open(json, key, '[');
        print_json_number(json, NULL, opreg_scalar_real(number.real));
        print_json_number(json, NULL, opreg_scalar_real(number.imag));
        opr_json_close(json, ']');
        return;
    }
    opr_number_string string =
        opr_number_text(opreg_scalar_is_integer(number) ? number : opreg_scalar_real(number.real));
    (isfinite(number.real) ? opr_json_raw : opr_json_text)(json, key, string.text);
}

static void print_json_items(opr_json *json, const char *key, const opreg_tensor *tensor, int32_t axis,
                             int64_t index) {
    if (axis == tensor->rank) {
        print_json_number(json, key, opreg_element_get(tensor->dtype, opreg_tensor_data(tensor), index));
        return;
    }
    opr_json_open(json, key, '[');
    for (int64_t i = 0; i < tensor->shape[axis]; i++)
        print_json_items(json, NULL, tensor, axis + 1, index + i * tensor->strides[axis]);
    opr_json_close(json, ']');
}

void opr_print_tensor_json(opr_json *json, const opreg_tensor *tensor, bool with_data) {
    opr_json_text(json, "dtype", opreg_dtype_name(tensor->dtype));
    opr_json_open(json, "shape", '[');
    for (int32_t axis = 0; axis < tensor->rank; axis++)
        opr_json_int(json, NULL, tensor->shape[axis]);
    opr_json_close(json, ']');
    opreg_tensor shown = printable(tensor);
    if (with_data)
        print_json_items(json, "data", &shown, 0, 0);
}
