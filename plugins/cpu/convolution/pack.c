// Packs a convolution's filters into panels, in which the same term of neighbouring filters is adjacent.
#include "convolution.h"
#include "parallel.h"

/// The weights that pay for one more thread.
enum { GRAIN = 1 << 15 };

typedef struct packing {
    const convolution *c;
    const char *from;
    char *to;
    int64_t taps;
} packing;

/// By groups, all filters are packed as if they were those of one.
static int64_t packed_together(const convolution *c) {
    return c->way == BY_GROUPS ? c->groups : c->members;
}

static int64_t panel_count(const convolution *c) {
    return c->way == BY_GROUPS ? 1 : c->groups * cpu_groups(c->members, packed_width(c));
}

int64_t cpu_convolution_packed_size(const convolution *c) {
    return panel_count(c) * packed_width(c) * c->terms;
}

static void pack_panels(void *argument, int64_t begin, int64_t end) {
    const packing *work = argument;
    const convolution *c = work->c;
    const int64_t width = packed_width(c), filters = packed_together(c), panels = cpu_groups(filters, width);
    const int64_t bytes = c->terms * c->kernels->size;
    for (int64_t panel = begin; panel < end; panel++) {
        const int64_t first = panel % panels * width;
        c->kernels->pack(work->from + (panel / panels * filters + first) * bytes,
                         cpu_min(width, filters - first), c->terms, work->taps, width,
                         work->to + panel * width * bytes);
    }
}

void cpu_convolution_pack(const opreg_context *ctx, const convolution *c, const char *filters,
                          bool interleaved, char *to) {
    packing work = {c, filters, to, interleaved ? 1 : c->down.taps * c->across.taps};
    const int64_t parts = cpu_parts(ctx, cpu_convolution_packed_size(c), GRAIN);
    cpu_parallel_range(ctx, parts, panel_count(c), 1, pack_panels, &work);
}

CPU_NO_KERNELS
