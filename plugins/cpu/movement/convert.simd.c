// copy and astype.
// @replaces copy astype: all
#include "movement/convert.h"
#include "elementwise/map.h"

#include <string.h>

enum {
    /// Items that take a route's steps together, in the first-level cache.
    CHUNK = 512,
    LARGEST_ITEM = 16,
    /// A matrix of this size is copied without being cut into tiles.
    TILE_BYTES = 16 << 10,
};

static const opreg_dtypes whole = OPREG_DTYPES_INTEGER | OPREG_DTYPE_BIT(OPREG_BOOL);
static const opreg_dtypes narrow = OPREG_DTYPE_RANGE(OPREG_FLOAT16, OPREG_BFLOAT16) | OPREG_DTYPES_FLOAT8;

static void add_step(cpu_route *route, cpu_cast *cast, opreg_dtype dtype) {
    route->steps[route->count].cast = cast;
    route->steps[route->count++].dtype = dtype;
}

/// The step that `cast32` or `cast64` makes, whichever suits the float32 or float64 `real`.
static void add_real_step(cpu_route *route, opreg_dtype real, cpu_cast *cast32, cpu_cast *cast64,
                          opreg_dtype dtype) {
    add_step(route, real == OPREG_FLOAT32 ? cast32 : cast64, dtype);
}

#define BOTH_CASTS(name) CPU_CAST(name, float32), CPU_CAST(name, float64)

/// From any real dtype to float32 or float64.
static void route_to_real(cpu_route *route, opreg_dtype to, opreg_dtype from) {
    if (opreg_dtype_in(from, whole)) {
        add_real_step(route, to, BOTH_CASTS(cpu_integer_to), from);
        return;
    }
    if (opreg_dtype_in(from, narrow)) {
        add_step(route, CPU_TIERED(cpu_narrow_to_float32), from);
        from = OPREG_FLOAT32;
    }
    if (from != to)
        add_real_step(route, to, BOTH_CASTS(cpu_other_real_to), from);
}

static void route_to_narrow(cpu_route *route, opreg_dtype to, opreg_dtype from) {
    if (from == OPREG_FLOAT32 || opreg_dtype_size(from) <= 2) {
        route_to_real(route, OPREG_FLOAT32, from);
    } else {
        if (from == OPREG_INT64 || from == OPREG_UINT64)
            add_step(route, CPU_TIERED(cpu_integer_to_odd_float64), from);
        else
            route_to_real(route, OPREG_FLOAT64, from);
        add_step(route, CPU_TIERED(cpu_float64_to_odd_float32), OPREG_FLOAT64);
    }
    add_step(route, CPU_TIERED(cpu_narrow_from_float32), to);
}

static void route_to_whole(cpu_route *route, opreg_dtype to, opreg_dtype from) {
    if (!opreg_dtype_in(from, whole)) {
        opreg_dtype real = from == OPREG_FLOAT64 ? OPREG_FLOAT64 : OPREG_FLOAT32;
        route_to_real(route, real, from);
        add_real_step(route, real, BOTH_CASTS(cpu_integer_from), to);
    } else if (to == OPREG_BOOL) {
        add_step(route, CPU_TIERED(cpu_integer_to_bool), from);
    } else if (route->from_size != route->to_size) {
        if (route->from_size < 8)
            add_step(route, CPU_TIERED(cpu_integer_to_int64), from);
        if (route->to_size < 8)
            add_step(route, CPU_TIERED(cpu_integer_from_int64), to);
    }
}

void cpu_find_route(opreg_dtype to, opreg_dtype from, cpu_route *route) {
    opreg_dtype real = opreg_dtype_real(to);
    route->count = 0;
    route->from_size = opreg_dtype_size(from);
    route->to_size = opreg_dtype_size(to);
    if (from == to)
        return;
    if (opreg_dtype_in(from, OPREG_DTYPES_COMPLEX) && to == OPREG_BOOL) {
        add_real_step(route, opreg_dtype_real(from), BOTH_CASTS(cpu_bool_from_pairs), from);
    } else if (opreg_dtype_in(from, OPREG_DTYPES_COMPLEX)) {
        add_real_step(route, real, BOTH_CASTS(cpu_other_real_to), from);
    } else if (opreg_dtype_in(to, whole)) {
        route_to_whole(route, to, from);
    } else if (opreg_dtype_in(to, narrow)) {
        route_to_narrow(route, to, from);
    } else {
        route_to_real(route, real, from);
        if (real != to)
            add_real_step(route, real, BOTH_CASTS(cpu_complex_from), to);
    }
}

static void follow_in_chunks(const cpu_route *route, char *to, const char *from, int64_t count, bool stream) {
    _Alignas(CPU_CACHE_LINE) char buffers[2][CHUNK * LARGEST_ITEM];
    // The first chunk ends on a cache line of the output, so that the others stream whole lines.
    int64_t items = CHUNK - (int64_t)((uintptr_t)to % CPU_CACHE_LINE) / route->to_size;
    for (int64_t done = 0; done < count; done += items, items = CHUNK) {
        items = cpu_min(items, count - done);
        const char *source = from + done * route->from_size;
        char *last = to + done * route->to_size;
        for (int32_t step = 0; step < route->count; step++) {
            char *target = step + 1 == route->count && !stream ? last : buffers[step % 2];
            route->steps[step].cast(target, source, items, route->steps[step].dtype);
            source = target;
        }
        if (!stream)
            continue;
        // Otherwise nothing would be read from memory while this chunk is written.
        int64_t ahead = done + 2 * CHUNK, end = cpu_min(ahead + CHUNK, count) * route->from_size;
        for (int64_t at = ahead * route->from_size; at < end; at += CPU_CACHE_LINE)
            __builtin_prefetch(from + at);
        cpu_copy_bytes(last, source, items * route->to_size, true);
    }
}

/// The route has at least one step.
static inline void follow(const cpu_route *route, char *to, const char *from, int64_t count, bool stream) {
    if (route->count == 1 && !stream)
        route->steps[0].cast(to, from, count, route->steps[0].dtype);
    else
        follow_in_chunks(route, to, from, count, stream);
}

void cpu_follow_route(const cpu_route *route, char *to, const char *from, int64_t count) {
    if (route->count == 0)
        memcpy(to, from, (size_t)(count * route->to_size));
    else
        follow(route, to, from, count, false);
}

static void convert_loop(const cpu_tile *tile) {
    const cpu_route *route = tile->argument;
    const cpu_block *out = &tile->operands[0], *x = &tile->operands[1];
    for (int64_t row = 0; row < tile->rows; row++) {
        char *to = out->data + row * out->row_step;
        const char *from = x->data + row * x->row_step;
        if (x->step != 0) {
            follow(route, to, from, tile->length, tile->stream);
            continue;
        }
        _Alignas(LARGEST_ITEM) char item[LARGEST_ITEM];
        follow(route, item, from, 1, false);
        cpu_copy_block(&(cpu_block){to, 0, out->step}, &(cpu_block){item, 0, 0}, 1, tile->length, out->step);
    }
}

static cpu_block block_of_matrix(const opreg_tensor *matrix, int64_t size) {
    return (cpu_block){opreg_tensor_data(matrix), matrix->strides[0] * size, matrix->strides[1] * size};
}

void cpu_convert(const opreg_context *ctx, const opreg_tensor *to, const opreg_tensor *from) {
    if (opreg_tensor_data(to) == opreg_tensor_data(from))
        return;
    int64_t count = opreg_tensor_count(to), size = opreg_dtype_size(to->dtype);
    bool small = count * (opreg_dtype_size(from->dtype) + size) < CPU_GRAIN_BYTES;
    cpu_route route;
    cpu_find_route(to->dtype, from->dtype, &route);
    if (small && opreg_tensor_is_contiguous(to) && opreg_tensor_is_contiguous(from)) {
        cpu_follow_route(&route, opreg_tensor_data(to), opreg_tensor_data(from), count);
    } else if (route.count > 0) {
        cpu_map(ctx, &(cpu_mapping){convert_loop, &route, 1, route.count, {to, from}});
    } else if (count * size <= TILE_BYTES && to->rank == 2 && to->shape[0] > 1 && to->shape[1] > 1) {
        cpu_block target = block_of_matrix(to, size), source = block_of_matrix(from, size);
        cpu_copy_block(&target, &source, to->shape[0], to->shape[1], size);
    } else {
        cpu_map(ctx, &(cpu_mapping){NULL, NULL, 1, 1, {to, from}});
    }
}

static opreg_status copy(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    int64_t bytes = ctx->flat * opreg_dtype_size(x->dtype);
    if (bytes > 0 && bytes < CPU_GRAIN_BYTES && opreg_tensor_data(out) != opreg_tensor_data(x))
        cpu_copy_bytes(opreg_tensor_data(out), opreg_tensor_data(x), bytes, false);
    else
        cpu_convert(ctx, out, x);
    return OPREG_OK;
}

static opreg_status astype(opreg_context *ctx, const opreg_tensor *x, opreg_dtype dtype, opreg_tensor *out) {
    (void)dtype; // It is the output's.
    cpu_convert(ctx, out, x);
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(copy, OPREG_DECLARED(copy), copy, .flags = OPREG_STRIDED),
            CPU_KERNEL(astype, OPREG_DECLARED(astype), astype, .flags = OPREG_STRIDED))
