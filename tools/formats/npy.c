// Reads and writes NumPy's .npy files: a magic string, a Python dictionary, and the elements' bytes.
#include "npy.h"

#include "dense.h"
#include "number.h"

#include <opreg/kit/shape.h>
#include <opreg/opreg.h>

#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = sizeof MAGIC - 1, HEADER_LIMIT = 1 << 20, HEADER_ALIGNMENT = 64, FIRST_ROOM = 1 << 20 };
static const bool host_is_big = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

static const char type_codes[OPREG_DTYPE_END][4] = {
    [OPREG_BOOL] = "b1",      [OPREG_INT8] = "i1",        [OPREG_INT16] = "i2",   [OPREG_INT32] = "i4",
    [OPREG_INT64] = "i8",     [OPREG_UINT8] = "u1",       [OPREG_UINT16] = "u2",  [OPREG_UINT32] = "u4",
    [OPREG_UINT64] = "u8",    [OPREG_FLOAT16] = "f2",     [OPREG_FLOAT32] = "f4", [OPREG_FLOAT64] = "f8",
    [OPREG_COMPLEX64] = "c8", [OPREG_COMPLEX128] = "c16",
};

typedef struct header {
    const char *text, *at;
    opreg_tensor tensor;
    bool is_swapped, is_fortran;
    opr_problem *problem;
} header;

static bool accept(header *h, const char *token) {
    h->at += strspn(h->at, " \t\r\n");
    bool found = strncmp(h->at, token, strlen(token)) == 0;
    h->at += found ? strlen(token) : 0;
    return found;
}

static bool refuse_header(header *h, const char *wanted) {
    return opr_refuse(h->problem, "the header is malformed at its character %d: expected %s, not \"%s\"",
                      (int)(h->at - h->text) + 1, wanted, opr_excerpt(h->at, strcspn(h->at, " \n")).text);
}

static bool read_string(header *h, opr_excerpt_text *string) {
    const char *end = accept(h, "'") || accept(h, "\"") ? strchr(h->at, h->at[-1]) : NULL;
    if (!end)
        return refuse_header(h, "a string in quotes");
    *string = opr_excerpt(h->at, (size_t)(end - h->at));
    h->at = end + 1;
    return true;
}

static const char *describe_unread_type(const char *code) {
    if (*code == 'O')
        return "pickled Python objects, which are never loaded; save an array of numbers";
    if (*code == 'U' || *code == 'S' || *code == 'a')
        return "strings, not numbers";
    if (*code == 'M' || *code == 'm')
        return "dates or durations; save x.astype('int64')";
    if (*code == 'V' || strcmp(code, "f1") == 0)
        return "raw bytes, which is how NumPy saves bfloat16 and 8-bit floats; save x.astype('float32'), and "
               "pass --dtype";
    if (strcmp(code, "f12") == 0 || strcmp(code, "f16") == 0 || strcmp(code, "c24") == 0 ||
        strcmp(code, "c32") == 0)
        return "long doubles; save x.astype('float64') or x.astype('complex128')";
    return "elements of an unknown type";
}

static bool read_descr(header *h) {
    opr_excerpt_text descr;
    if (accept(h, "[") || accept(h, "("))
        return opr_refuse(h->problem, "it holds a structured array; save one field at a time, as x['name']");
    if (!read_string(h, &descr))
        return false;
    const char *code = descr.text + (*descr.text && strchr("<>|=", *descr.text));
    h->is_swapped = *descr.text == (host_is_big ? '<' : '>');
    for (h->tensor.dtype = OPREG_BOOL; *code && h->tensor.dtype < OPREG_DTYPE_END; h->tensor.dtype++)
        if (strcmp(code, type_codes[h->tensor.dtype]) == 0)
            return true;
    return opr_refuse(h->problem, "its dtype is '%s': it holds %s", descr.text, describe_unread_type(code));
}

static bool read_order(header *h) {
    h->is_fortran = accept(h, "True");
    return h->is_fortran || accept(h, "False") || refuse_header(h, "True or False");
}

static bool read_shape(header *h) {
    if (!accept(h, "("))
        return refuse_header(h, "'(' to start the shape");
    for (h->tensor.rank = 0; !accept(h, ")");) {
        opreg_scalar size;
        const char *end = opr_number_read(h->at, &size);
        if (!end || size.dtype != OPREG_INT64 || size.integer < 0)
            return refuse_header(h, "a size from 0 to 2^63 - 1");
        if (h->tensor.rank == OPREG_MAX_RANK)
            return opr_refuse(h->problem, "it has more than the %d axes that a tensor may", OPREG_MAX_RANK);
        h->tensor.shape[h->tensor.rank++] = size.integer;
        h->at = end + (*end == 'L'); // Python 2's long integers.
        if (!accept(h, ",") && *h->at != ')')
            return refuse_header(h, "',' or ')'");
    }
    return true;
}

static bool read_dictionary(header *h) {
    static const struct {
        const char *name;
        bool (*read)(header *h);
    } keys[] = {{"descr", read_descr}, {"fortran_order", read_order}, {"shape", read_shape}};
    bool seen[OPREG_COUNT(keys)] = {false};
    if (!accept(h, "{"))
        return refuse_header(h, "'{'");
    while (!accept(h, "}")) {
        opr_excerpt_text key;
        if (!read_string(h, &key))
            return false;
        int64_t i = 0;
        while (i < OPREG_COUNT(keys) && strcmp(key.text, keys[i].name) != 0)
            i++;
        if (i == OPREG_COUNT(keys))
            return opr_refuse(h->problem, "the header has the unknown key '%s'", key.text);
        if (!accept(h, ":"))
            return refuse_header(h, "':'");
        seen[i] = true;
        if (!keys[i].read(h))
            return false;
        if (!accept(h, ",") && *h->at != '}')
            return refuse_header(h, "',' or '}'");
    }
    for (int64_t i = 0; i < OPREG_COUNT(keys); i++)
        if (!seen[i])
            return opr_refuse(h->problem, "the header lacks '%s'", keys[i].name);
    return (accept(h, "") && !*h->at) || refuse_header(h, "its end");
}

static bool take_header_bytes(opr_source *source, void *bytes, size_t count, opr_problem *problem) {
    size_t taken;
    return opr_source_bytes(source, bytes, count, &taken, problem) &&
           (taken == count || opr_refuse(problem, "%s: it is cut short inside its header", source->path));
}

static bool read_header(opr_source *source, header *h) {
    unsigned char start[MAGIC_BYTES + 2], size[4] = {0};
    if (!take_header_bytes(source, start, sizeof start, h->problem))
        return false;
    int major = start[MAGIC_BYTES], minor = start[MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0)
        return opr_refuse(h->problem, "%s: it is .npy version %d.%d, and only 1.0, 2.0 and 3.0 are known",
                          source->path, major, minor);
    if (!take_header_bytes(source, size, major == 1 ? 2 : 4, h->problem))
        return false;
    size_t length = size[0] | (size_t)size[1] << 8 | (size_t)size[2] << 16 | (size_t)size[3] << 24;
    if (length > HEADER_LIMIT)
        return opr_refuse(h->problem,
                          "%s: its header claims %zu bytes, so it is damaged or a structured array",
                          source->path, length);
    char *text = calloc(length + 1, 1);
    if (!text)
        return opr_source_refuse_memory(source, h->problem);
    h->text = h->at = text;
    bool read = take_header_bytes(source, text, length, h->problem) &&
                (read_dictionary(h) || opr_refuse(h->problem, "%s: %s", source->path, h->problem->text));
    free(text);
    return read;
}

/// Memory grows only as bytes arrive, whatever the header promises. The caller frees it in any case.
static bool read_elements(opr_source *source, opreg_tensor *tensor, size_t bytes, opr_problem *problem) {
    size_t filled = 0, taken;
    do {
        size_t room = filled ? 2 * filled : FIRST_ROOM;
        room = room < bytes ? room : bytes;
        if (!opr_memory_allows((double)room, problem))
            return opr_refuse(problem, "%s: reading it %s", source->path, problem->text);
        char *grown = realloc(tensor->memory, room + 1);
        if (!grown)
            return opr_source_refuse_memory(source, problem);
        tensor->memory = grown;
        if (!opr_source_bytes(source, grown + filled, room - filled, &taken, problem))
            return false;
        filled += taken;
        if (filled < room)
            return opr_refuse(
                problem, "%s: it is cut short: %s of shape %s takes %zu bytes, and there are %zu",
                source->path, opreg_dtype_name(tensor->dtype), opreg_shape_text(tensor).text, bytes, filled);
    } while (filled < bytes);
    char extra;
    return opr_source_bytes(source, &extra, 1, &taken, problem) &&
           (taken == 0 ||
            opr_refuse(problem, "%s: bytes follow the %zu that %s of shape %s takes; a file holds one array",
                       source->path, bytes, opreg_dtype_name(tensor->dtype), opreg_shape_text(tensor).text));
}

static void swap_bytes(unsigned char *bytes, size_t count, size_t width) {
    for (unsigned char *word = bytes; word < bytes + count; word += width) {
        for (size_t i = 0; i < width / 2; i++) {
            unsigned char byte = word[i];
            word[i] = word[width - 1 - i];
            word[width - 1 - i] = byte;
        }
    }
}

/// Sets the strides and counts the bytes, or returns false where they overflow.
static bool lay_out(opreg_tensor *tensor, bool is_fortran, size_t *bytes) {
    int64_t size = opreg_dtype_size(tensor->dtype), span = size, stride = 1;
    for (int32_t i = 0; i < tensor->rank; i++) {
        int32_t axis = is_fortran ? i : tensor->rank - 1 - i;
        tensor->strides[axis] = stride;
        if (tensor->shape[axis] <= 1)
            continue;
        if (__builtin_mul_overflow(span, tensor->shape[axis], &span))
            return false;
        stride *= tensor->shape[axis];
    }
    *bytes = (size_t)(opreg_tensor_count(tensor) * size);
    return true;
}

bool opr_npy_is_next(const opr_source *source) {
    return opr_source_starts_with(source, MAGIC) || opr_source_starts_with(source, "PK") ||
           opr_source_starts_with(source, "\x80");
}

bool opr_npy_read(opr_source *source, opreg_tensor *tensor, opr_problem *problem) {
    *tensor = (opreg_tensor){0};
    if (opr_source_starts_with(source, "PK"))
        return opr_refuse(problem,
                          "%s: it is a zip archive, such as .npz; unzip it, and give one of its files",
                          source->path);
    if (opr_source_starts_with(source, "\x80"))
        return opr_refuse(problem, "%s: it is a Python pickle, which is never loaded; use numpy.save",
                          source->path);
    if (!opr_source_starts_with(source, MAGIC))
        return opr_refuse(problem,
                          "%s: it does not start with \\x93NUMPY, as a .npy file does; use numpy.save",
                          source->path);
    header h = {.problem = problem};
    if (!read_header(source, &h))
        return false;
    size_t bytes;
    if (!lay_out(&h.tensor, h.is_fortran, &bytes))
        return opr_refuse(problem, "%s: the shape %s is too large for any machine", source->path,
                          opreg_shape_text(&h.tensor).text);
    bool read = read_elements(source, &h.tensor, bytes, problem);
    unsigned char *data = h.tensor.memory;
    if (read && opreg_tensor_adopt(&h.tensor, free, data) != OPREG_OK)
        read = opr_refuse(problem, "%s: %s", source->path, opreg_last_error());
    if (!read) {
        free(data);
        return false;
    }
    if (h.is_swapped)
        swap_bytes(data, bytes, (size_t)opreg_dtype_size(opreg_dtype_real(h.tensor.dtype)));
    for (size_t i = 0; h.tensor.dtype == OPREG_BOOL && i < bytes; i++)
        data[i] = data[i] != 0; // To NumPy any other byte is true, but kernels count on 1.
    *tensor = h.tensor;
    return true;
}

static void write_packed(FILE *stream, const opreg_tensor *tensor) {
    opreg_shape_string sizes = opreg_shape_text(tensor);
    char text[sizeof sizes + 80];
    int64_t size = opreg_dtype_size(tensor->dtype);
    char order = host_is_big ? '>' : '<';
    int length = snprintf(text, sizeof text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (%.*s%s), }",
                          size == 1 ? '|' : order, type_codes[tensor->dtype], (int)strlen(sizes.text) - 2,
                          sizes.text + 1, tensor->rank == 1 ? "," : "");
    const int before = MAGIC_BYTES + 4;
    int padded = (before + length + HEADER_ALIGNMENT) / HEADER_ALIGNMENT * HEADER_ALIGNMENT - before;
    fprintf(stream, "%s%c%c%c%c%-*s\n", MAGIC, 1, 0, padded & 0xff, padded >> 8, padded - 1, text);
    if (opreg_tensor_count(tensor) > 0)
        fwrite(opreg_tensor_data(tensor), (size_t)size, (size_t)opreg_tensor_count(tensor), stream);
}

bool opr_npy_write(FILE *stream, const opreg_tensor *tensor, opr_problem *problem) {
    opreg_dtype dtype = *type_codes[tensor->dtype] ? tensor->dtype : OPREG_FLOAT32;
    if (dtype == tensor->dtype && opreg_tensor_is_contiguous(tensor)) {
        write_packed(stream, tensor);
        return true;
    }
    opreg_tensor copy;
    if (!opr_dense_convert(tensor, dtype, &copy, problem))
        return false;
    write_packed(stream, &copy);
    opreg_tensor_release(&copy);
    return true;
}
