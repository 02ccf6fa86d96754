// Checks indices, and moves elements by their positions.
#ifndef OPREG_REFERENCE_INDICES_H
#define OPREG_REFERENCE_INDICES_H

#include <opreg/kit/element.h>
#include <opreg/kit/indices.h>

static inline opreg_status reference_check_indices(opreg_context *ctx, const char *name,
                                                   const opreg_tensor *indices, int64_t least, int64_t most) {
    for (int64_t i = 0, count = opreg_tensor_count(indices); i < count; i++) {
        const int64_t index = opreg_tensor_get(indices, i).integer;
        if (index < least || index > most)
            return opreg_refuse_index(ctx, name, index, least, most);
    }
    return OPREG_OK;
}

/// The address of the element that is `position`th in row-major order.
static inline void *reference_address(const opreg_tensor *x, int64_t position) {
    return (char *)opreg_tensor_data(x) + opreg_dtype_size(x->dtype) * opreg_element_index(x, position);
}

/// Copies bytes, so that the payloads of NaNs are kept.
static inline void reference_move(const opreg_tensor *from, int64_t source, const opreg_tensor *to,
                                  int64_t target) {
    memmove(reference_address(to, target), reference_address(from, source),
            (size_t)opreg_dtype_size(to->dtype));
}

#endif
