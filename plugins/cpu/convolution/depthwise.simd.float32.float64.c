// Depthwise convolution of interleaved channels. It reads x in place, through a table of pixels for each
// tile.
#include "convolution.h"
#include "vec.h"

depthwise_function CPU_NAME(cpu_depthwise);

/// The pixels of a tile. It divides the widths that networks on 224 pixels have, and leaves registers for
/// weights.
enum { TILE_PIXELS = 7, MOST_SHARED_TAPS = 5 };

/// A line is a row of the window, whose pixels neighbouring outputs share; or else a single tap.
typedef struct tile {
    int64_t lines, pixels;
    const number *sources[LONGEST_RUN * TILE_PIXELS]; ///< Line after line.
    number *out;
} tile;

/// `taps` is the width of a line. It and `stride` are constants in each use.
OPREG_INLINE void convolve_lanes(const convolution *c, const tile *t, int64_t channel, int64_t width,
                                 int taps, int stride) {
    const int span = (TILE_PIXELS - 1) * stride + taps;
    const number *filter = (const number *)c->filters + channel;
    vec sums[TILE_PIXELS];
    OPREG_UNROLL
    for (int i = 0; i < TILE_PIXELS; i++)
        sums[i] = (vec){0};
    for (int64_t line = 0; line < t->lines; line++) {
        vec weights[MOST_SHARED_TAPS];
        OPREG_UNROLL
        for (int tap = 0; tap < taps; tap++)
            weights[tap] = vec_load(filter + (line * taps + tap) * width);
        OPREG_UNROLL
        for (int place = 0; place < span; place++) {
            vec v = vec_load(t->sources[line * span + place] + channel);
            OPREG_UNROLL
            for (int tap = 0; tap < taps; tap++)
                if (place >= tap && (place - tap) % stride == 0 && (place - tap) / stride < TILE_PIXELS)
                    sums[(place - tap) / stride] = vec_fma(v, weights[tap], sums[(place - tap) / stride]);
        }
    }
    const vec bias = c->bias ? vec_load((const number *)c->bias + channel) : (vec){0};
    const int64_t pixels = t->pixels, channels = c->groups;
    number *out = t->out + channel;
    OPREG_UNROLL
    for (int i = 0; i < TILE_PIXELS; i++)
        if (i < pixels)
            vec_store(out + i * channels, sums[i] + bias);
}

/// Lists `span` pixels of `row`, which is NULL in the padding, from `first` on and `pace` apart.
OPREG_INLINE void list_pixels(const convolution *c, const number *row, const number *zeros, int64_t first,
                              int64_t pace, int span, const number **to) {
    const int64_t size = c->across.size, channels = c->groups;
    const bool inside = row && first >= 0 && first + (span - 1) * pace < size;
    for (int64_t i = 0, column = first; i < span; i++, column += pace)
        to[i] = inside || (row && column >= 0 && column < size) ? row + column * channels : zeros;
}

OPREG_INLINE void convolve_row(const convolution *c, const number *zeros, int64_t image, int64_t y, int taps,
                               int stride) {
    const int span = (TILE_PIXELS - 1) * stride + taps;
    const int64_t channels = c->groups, width = packed_width(c);
    const number *x = (const number *)c->x + image * c->x_step;
    tile t;
    for (int64_t left = 0; left < c->across.count; left += TILE_PIXELS) {
        t.pixels = c->across.count - left;
        t.out = (number *)c->out + image * c->out_step + (y * c->across.count + left) * channels;
        t.lines = 0;
        for (int64_t i = 0; i < c->down.taps; i++) {
            const int64_t place = opreg_window_place(&c->down, y, i);
            const number *row =
                place >= 0 && place < c->down.size ? x + place * c->across.size * channels : NULL;
            for (int64_t j = 0; j < c->across.taps; j += taps)
                list_pixels(c, row, zeros, opreg_window_place(&c->across, left, j),
                            taps > 1 ? 1 : c->across.stride, span, t.sources + t.lines++ * span);
        }
        // The last vector may overlap the one before.
        for (int64_t channel = 0; channel < channels; channel += LANES)
            convolve_lanes(c, &t, cpu_min(channel, channels - LANES), width, taps, stride);
    }
}

void CPU_NAME(cpu_depthwise)(const convolution *c, const void *zeros, int64_t begin, int64_t end) {
    const int64_t taps = c->across.dilation == 1 ? c->across.taps : 1, stride = c->across.stride;
    for (int64_t row = begin; row < end; row++) {
        const int64_t image = row / c->down.count, y = row % c->down.count;
        if (taps == 3 && stride == 1)
            convolve_row(c, zeros, image, y, 3, 1);
        else if (taps == 3 && stride == 2)
            convolve_row(c, zeros, image, y, 3, 2);
        else if (taps == MOST_SHARED_TAPS && stride == 1)
            convolve_row(c, zeros, image, y, MOST_SHARED_TAPS, 1);
        else
            convolve_row(c, zeros, image, y, 1, 1);
    }
}

CPU_NO_KERNELS
