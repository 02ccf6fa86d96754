// Makes a graph's buffers of PyTorch's memory, and samples that memory to notice changes.
#include "graph.h"

enum {
    /// The lines that are read of more than OPY_WHOLE_BYTES, the first and the last among them.
    SAMPLES = 64,
    LINE_WORDS = 8,
    LINE_BYTES = LINE_WORDS * sizeof(uint64_t),
};

static void leave_to_owner(void *Py_UNUSED(owner)) {}

PyObject *opy_borrow(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *address, *device;
    long long size;
    int constant;
    if (!PyArg_ParseTuple(args, "OLOp:borrow", &address, &size, &device, &constant))
        return NULL;
    opreg_tensor bytes = opreg_tensor_wrap(PyLong_AsVoidPtr(address), OPREG_UINT8, 1, (int64_t[]){size});
    if (PyErr_Occurred())
        return NULL;
    if (device != Py_None) {
        opreg_tensor host = bytes;
        host.flags = OPREG_CONSTANT; // So it is not copied.
        if (!opy_ok(opreg_tensor_manage(&host, &bytes)))
            return NULL;
        bytes.flags = OPREG_READ_ONLY;
    } else if (constant && !opy_ok(opreg_tensor_adopt(&bytes, leave_to_owner, NULL))) {
        return NULL;
    }
    if (constant)
        bytes.flags = OPREG_READ_ONLY | OPREG_CONSTANT | OPREG_IMMUTABLE;
    return opy_tensor_take(&bytes, device);
}

/// Fletcher's sums, a pair for each word of a line, which compilers keep in vectors.
typedef struct sums {
    uint64_t plain[LINE_WORDS], weighted[LINE_WORDS];
} sums;

static inline void add_line(sums *so_far, const char *line) {
    for (int i = 0; i < LINE_WORDS; i++) {
        uint64_t word;
        memcpy(&word, line + i * sizeof word, sizeof word);
        // Without the shift, an even number of changes to a word's top bit, a sign, could cancel.
        so_far->plain[i] += word ^ word >> 29;
        so_far->weighted[i] += so_far->plain[i];
    }
}

static uint64_t fingerprint(const char *data, int64_t size) {
    sums so_far = {{0}, {0}};
    if (size > OPY_WHOLE_BYTES) {
        const int64_t step = (size - LINE_BYTES) / (SAMPLES - 1) / LINE_BYTES * LINE_BYTES;
        for (int64_t i = 0; i < SAMPLES - 1; i++)
            add_line(&so_far, data + i * step);
        add_line(&so_far, data + size - LINE_BYTES);
    } else if (size > 0) {
        for (; size > LINE_BYTES; data += LINE_BYTES, size -= LINE_BYTES)
            add_line(&so_far, data);
        char rest[LINE_BYTES] = {0};
        add_line(&so_far, memcpy(rest, data, (size_t)size));
    }
    const uint64_t odd = 0x9e3779b97f4a7c15; // 2^64 over the golden ratio.
    uint64_t mixed = 0;
    for (int i = 0; i < LINE_WORDS; i++)
        mixed = ((mixed ^ mixed >> 32) + so_far.plain[i]) * odd + so_far.weighted[i];
    return mixed;
}

PyObject *opy_fingerprints(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *addresses, *sizes;
    if (!PyArg_ParseTuple(args, "O!O!:fingerprints", &PyList_Type, &addresses, &PyList_Type, &sizes))
        return NULL;
    PyObject *result = PyList_New(PyList_Size(addresses));
    for (Py_ssize_t i = 0; result && i < PyList_Size(result); i++) {
        PyObject *size = PyList_GetItem(sizes, i);
        const int64_t bytes = size ? PyLong_AsLongLong(size) : 0;
        const char *data = PyErr_Occurred() ? NULL : PyLong_AsVoidPtr(PyList_GetItem(addresses, i));
        PyObject *item =
            PyErr_Occurred() ? NULL : PyLong_FromUnsignedLongLong(data ? fingerprint(data, bytes) : 0);
        if (!item || PyList_SetItem(result, i, item) < 0)
            Py_CLEAR(result);
    }
    return result;
}
