// Brings images to the form that the vector code takes: float32 or float64, and each one contiguous.
#ifndef CPU_CONVOLUTION_STAGE_H
#define CPU_CONVOLUTION_STAGE_H

#include "movement/convert.h"

#include <opreg/kit/window.h>

/// Half types are computed in float32.
static inline opreg_dtype working_dtype(opreg_dtype dtype) {
    return dtype == OPREG_FLOAT64 ? OPREG_FLOAT64 : OPREG_FLOAT32;
}

/// Images of that shape in `memory`, with adjacent channels or else in planes.
static inline opreg_tensor working_images(const opreg_tensor *like, bool interleaved, void *memory) {
    const int64_t *shape = like->shape;
    const int64_t last[] = {shape[OPREG_BATCH], shape[OPREG_HEIGHT], shape[OPREG_WIDTH],
                            shape[OPREG_CHANNELS]};
    const opreg_tensor images =
        opreg_tensor_wrap(memory, working_dtype(like->dtype), OPREG_IMAGE_RANK, interleaved ? last : shape);
    return interleaved ? opreg_image_of(&images, OPREG_NHWC) : images;
}

/// Whether each image is contiguous in that order.
static inline bool lies_as(const opreg_tensor *images, bool interleaved) {
    static const int32_t fastest_first[2][3] = {{OPREG_WIDTH, OPREG_HEIGHT, OPREG_CHANNELS},
                                                {OPREG_CHANNELS, OPREG_WIDTH, OPREG_HEIGHT}};
    int64_t count = 1;
    for (int i = 0; i < 3; i++) {
        const int32_t axis = fastest_first[interleaved][i];
        if (images->shape[axis] > 1 && images->strides[axis] != count)
            return false;
        count *= images->shape[axis];
    }
    return true;
}

/// The order that is nearer to that of `images`.
static inline bool is_interleaved(const opreg_tensor *images) {
    const int64_t *shape = images->shape, *strides = images->strides;
    const int32_t pixels = shape[OPREG_WIDTH] > 1 ? OPREG_WIDTH : OPREG_HEIGHT;
    return shape[OPREG_CHANNELS] > 1 &&
           (shape[pixels] == 1 || cpu_abs(strides[OPREG_CHANNELS]) < cpu_abs(strides[pixels]));
}

static inline bool has_working_form(const opreg_tensor *images, bool interleaved) {
    return images->dtype == working_dtype(images->dtype) && lies_as(images, interleaved);
}

/// Replaces `images` by scratch space of the working form. With `reads`, that gets their values.
static inline opreg_status restage_images(opreg_context *ctx, opreg_tensor *images, bool interleaved,
                                          bool reads) {
    void *memory =
        opreg_scratch(ctx, opreg_tensor_count(images), opreg_dtype_size(working_dtype(images->dtype)));
    if (!memory)
        return OPREG_OUT_OF_MEMORY;
    const opreg_tensor staged = working_images(images, interleaved, memory);
    if (reads)
        cpu_convert(ctx, &staged, images);
    *images = staged;
    return OPREG_OK;
}

/// The same, unless they have that form.
static inline opreg_status stage_images(opreg_context *ctx, opreg_tensor *images, bool interleaved,
                                        bool reads) {
    return has_working_form(images, interleaved) ? OPREG_OK : restage_images(ctx, images, interleaved, reads);
}

#endif
