// The outputs of a call: their blank descriptors, and the objects that they become.
#include "extension.h"

/// The four kinds of tensor have tags in the same order.
enum { KIND_TO_TAG = OPREG_TAG_TENSOR - OPREG_KIND_TENSOR };

PyObject *opy_map_tensors(opreg_kind kind, const void *tensors, opy_tensor_visitor *make,
                          const void *argument) {
    if (kind <= OPREG_KIND_SPARSE)
        return make(tensors, kind == OPREG_KIND_TENSOR, argument);
    const bool is_dense = kind == OPREG_KIND_TENSOR_LIST;
    const opreg_tensor_list *dense = tensors;
    const opreg_sparse_list *sparse = tensors;
    PyObject *list = PyList_New(is_dense ? dense->count : sparse->count);
    for (Py_ssize_t i = 0; list && i < PyList_Size(list); i++) {
        PyObject *item =
            make(is_dense ? (const void *)&dense->items[i] : &sparse->items[i], is_dense, argument);
        if (!item || PyList_SetItem(list, i, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *share_item(const void *item, bool is_dense, const void *home) {
    return is_dense ? opy_tensor_share(item, (PyObject *)home) : opy_sparse_share(item, (PyObject *)home);
}

PyObject *opy_result_share(const opreg_value *value, PyObject *home) {
    return opy_map_tensors(value->tag - KIND_TO_TAG, value->as.pointer, share_item, home);
}

bool opy_add_blanks(opy_call *call) {
    for (int32_t i = call->first_output; i < call->count; i++) {
        if (call->values[i].tag != OPREG_TAG_NONE)
            continue;
        const void *blank = opy_call_room(call, sizeof(opreg_sparse)); // The largest.
        if (!blank)
            return false;
        call->values[i] = opreg_value_pointer(call->schema->params[i]->kind + KIND_TO_TAG, blank);
    }
    return true;
}

void opy_release_blanks(const opy_call *call) {
    for (int32_t i = call->first_output; i < call->count; i++) {
        void *output = (void *)call->values[i].as.pointer;
        const opreg_tag tag = call->objects[i] ? OPREG_TAG_NONE : call->values[i].tag;
        if (tag == OPREG_TAG_TENSOR)
            opreg_tensor_release(output);
        else if (tag == OPREG_TAG_SPARSE)
            opreg_sparse_release(output);
        else if (tag == OPREG_TAG_TENSOR_LIST)
            opreg_tensor_list_release(output);
        else if (tag == OPREG_TAG_SPARSE_LIST)
            opreg_sparse_list_release(output);
    }
}

PyObject *opy_gather(const opy_call *call, PyObject *(*make)(const opy_call *call, int32_t index)) {
    if (call->schema->output_count == 1)
        return make(call, call->first_output);
    PyObject *results = PyTuple_New(call->schema->output_count);
    for (int32_t i = call->first_output; results && i < call->count; i++) {
        PyObject *result = make(call, i);
        if (!result || PyTuple_SetItem(results, i - call->first_output, result) < 0)
            Py_CLEAR(results);
    }
    return results;
}
