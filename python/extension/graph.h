// What the files of opreg._core.Graph share. It runs the PyTorch backend's programs.
//
// A step names no size and no address. It has places in a table of numbers and in a list of buffers, both of
// which each run is given, so one graph serves every shape.
#ifndef OPREG_PYTHON_GRAPH_H
#define OPREG_PYTHON_GRAPH_H

#include "extension.h"

/// Places in the table of numbers.
typedef struct opy_places {
    int32_t count;
    int32_t items[1 + 2 * OPREG_MAX_RANK];
} opy_places;

/// Its places are those of its offset, its sizes and its strides, all in elements.
typedef struct opy_window {
    int32_t buffer;
    opreg_dtype dtype;
    opy_places places;
} opy_window;

/// At most one of the three is used. With none, the parameter is left out.
typedef struct opy_argument {
    const char *text;
    opy_places places;
    opy_window *windows;
    int32_t window_count;
    bool given;
} opy_argument;

typedef struct opy_step {
    const opreg_op *op;
    const opreg_schema *schema;
    bool on_host;
    int32_t count;
    int64_t window_count;
    opy_argument *arguments;
    opreg_prepared *prepared;
    int64_t run; ///< The last one that `prepared` was brought up to date for.
} opy_step;

/// `run` is the last one that gave it another value.
typedef struct opy_cell {
    opreg_value value;
    int64_t run;
} opy_cell;

typedef struct opy_buffer {
    opreg_tensor bytes;
    int64_t run;
} opy_buffer;

typedef struct opy_tables {
    opy_cell *numbers;
    opy_buffer *buffers; ///< NULL where steps are only checked.
    int64_t number_count, buffer_count;
} opy_tables;

/// A step's arguments, as a call takes them. `tensors` has room for the step's windows.
typedef struct opy_values {
    opreg_value items[OPREG_MAX_PARAMS];
    opreg_tensor_list lists[OPREG_MAX_PARAMS];
    int64_t integers[OPREG_MAX_PARAMS][OPREG_MAX_RANK];
    opreg_tensor *tensors;
} opy_values;

/// Fills a step of all zeros, which borrows the texts of `description`. opy_step_free follows in any case.
bool opy_step_read(PyObject *description, const opy_tables *tables, opy_step *step);
void opy_step_free(opy_step *step);
/// Reads a tuple of numbers into the table, and marks those that changed with `run`.
bool opy_numbers_read(PyObject *numbers, const opy_tables *tables, int64_t run);
/// Whether every window lies within its buffer. It needs no GIL, and raises nothing.
bool opy_step_values(const opy_step *step, const opy_tables *tables, opy_values *values);

// graph_memory.c

PyObject *opy_borrow(PyObject *module, PyObject *args);
PyObject *opy_fingerprints(PyObject *module, PyObject *args);

/// A fingerprint reads up to this many bytes whole.
enum { OPY_WHOLE_BYTES = 64 << 10 };

#endif
