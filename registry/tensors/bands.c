// Fills a banded matrix one band at a time.
#include "registry/tensors/tensor.h"

#include <opreg/kit/element.h>
#include <opreg/kit/shape.h>
#include <opreg/opreg.h>

static void set_band_count(opreg_sparse *banded, int64_t bands) {
    banded->parts[OPREG_BANDED_VALUES].shape[0] = banded->parts[OPREG_BANDED_OFFSETS].shape[0] = bands;
}

static opreg_status create(opreg_dtype dtype, opreg_dtype index_dtype, const int64_t shape[2], int64_t room,
                           opreg_sparse *banded) {
    *banded = (opreg_sparse){.format = "banded",
                             .shape = {shape[0], shape[1]},
                             .parts = {opreg_tensor_wrap(NULL, dtype, 2, (const int64_t[]){room, shape[0]}),
                                       opreg_tensor_wrap(NULL, index_dtype, 1, &room)}};
    opreg_status status = opr_sparse_check(banded, false, false);
    for (int part = 0; status == OPREG_OK && part < 2; part++)
        status = opr_tensor_allocate(&banded->parts[part]);
    set_band_count(banded, 0);
    banded->flags = OPREG_VALIDATED;
    if (status != OPREG_OK)
        opreg_sparse_release(banded);
    return status;
}

opreg_status opreg_banded_create(opreg_dtype dtype, opreg_dtype index_dtype, int64_t row_count,
                                 int64_t column_count, int64_t bands, opreg_sparse *banded) {
    OPR_REQUIRE(banded);
    const opreg_status status =
        create(dtype, index_dtype, (const int64_t[]){row_count, column_count}, bands, banded);
    return status == OPREG_OK ? OPREG_OK : opr_blame(status, "cannot create the banded matrix: ");
}

static opreg_status check_band(const opreg_sparse *banded, int64_t offset, const opreg_tensor *band) {
    if (!banded->format || strcmp(banded->format, "banded") != 0)
        return opr_fail(OPREG_WRONG_TYPE, "the matrix is %s, and must be banded",
                        banded->format ? banded->format : "blank");
    const opreg_tensor *values = &banded->parts[OPREG_BANDED_VALUES],
                       *offsets = &banded->parts[OPREG_BANDED_OFFSETS];
    OPREG_TRY(opr_tensor_check_on_host(values));
    OPREG_TRY(opr_tensor_check_on_host(offsets));
    OPREG_TRY(opr_sparse_check(banded, true, !(banded->flags & OPREG_VALIDATED)));
    OPREG_TRY(opr_tensor_check_on_host(band));
    if ((banded->flags | values->flags | offsets->flags) & OPREG_READ_ONLY)
        return opr_fail(OPREG_INVALID_ARGUMENT, "the matrix is read-only");
    if (band->dtype != values->dtype)
        return opr_fail(OPREG_WRONG_TYPE, "it is %s, and the matrix is %s", opreg_dtype_name(band->dtype),
                        opreg_dtype_name(values->dtype));
    if (band->rank != 1 || band->shape[0] != banded->shape[0])
        return opr_fail(OPREG_INVALID_ARGUMENT, "it has shape %s, and must have %s: an element for each row",
                        opreg_shape_text(band).text, opreg_sizes_text(1, banded->shape).text);
    if (offset < -banded->shape[0] || offset > banded->shape[1])
        return opr_fail(OPREG_INVALID_ARGUMENT,
                        "its offset is %" PRId64 ", and must be from %" PRId64 " to %" PRId64, offset,
                        -banded->shape[0], banded->shape[1]);
    if (offsets->dtype == OPREG_INT32 && offset != (int32_t)offset)
        return opr_fail(OPREG_INVALID_ARGUMENT, "its offset %" PRId64 " needs int64 indices", offset);
    return OPREG_OK;
}

/// Whether the part's memory is opreg's, is seen by nobody else, and holds `count` elements.
static bool has_room(const opreg_tensor *part, int64_t count) {
    int64_t bytes;
    return part->storage && part->offset == 0 &&
           !__builtin_mul_overflow(count, opreg_dtype_size(part->dtype), &bytes) &&
           bytes <= part->storage->bytes && atomic_load(&part->storage->count) == 1;
}

/// Gives `grown` the same bands, and room for `bands`.
static opreg_status copy_bands(const opreg_sparse *banded, int64_t bands, opreg_sparse *grown) {
    OPREG_TRY(create(banded->parts[0].dtype, banded->parts[1].dtype, banded->shape, bands, grown));
    set_band_count(grown, banded->parts[OPREG_BANDED_OFFSETS].shape[0]);
    for (int part = 0; part < 2; part++)
        opr_tensor_copy(&banded->parts[part], &grown->parts[part]);
    grown->flags |= banded->flags;
    return OPREG_OK;
}

static opreg_tensor band_at(const opreg_sparse *banded, int64_t place) {
    const opreg_tensor *values = &banded->parts[OPREG_BANDED_VALUES];
    opreg_tensor band = opreg_tensor_wrap(values->memory, values->dtype, 1, banded->shape);
    band.offset = place * banded->shape[0] * opreg_dtype_size(values->dtype);
    return band;
}

/// An offset may be there several times, and those bands add, so all but the last become zeros.
static void write_band(const opreg_sparse *banded, int64_t place, int64_t offset, const opreg_tensor *band) {
    const opreg_tensor *offsets = &banded->parts[OPREG_BANDED_OFFSETS];
    for (int64_t i = 0; i < place; i++) {
        const opreg_tensor earlier = band_at(banded, i);
        if (opreg_tensor_get(offsets, i).integer == offset)
            memset(opreg_tensor_data(&earlier), 0,
                   (size_t)(banded->shape[0] * opreg_dtype_size(band->dtype)));
    }
    const opreg_tensor target = band_at(banded, place);
    opr_tensor_copy(band, &target);
    opreg_tensor_set(offsets, place, opreg_scalar_int(offset));
}

static opreg_status insert(opreg_sparse *banded, int64_t offset, const opreg_tensor *band) {
    OPREG_TRY(check_band(banded, offset, band));
    const opreg_tensor *values = &banded->parts[OPREG_BANDED_VALUES],
                       *offsets = &banded->parts[OPREG_BANDED_OFFSETS];
    const int64_t had = offsets->shape[0];
    int64_t place = had;
    for (int64_t i = 0; i < had; i++)
        place = opreg_tensor_get(offsets, i).integer == offset ? i : place;
    const int64_t bands = had + (place == had);
    const bool stays = has_room(values, bands * banded->shape[0]) && has_room(offsets, bands) &&
                       !opr_extents_meet(opr_tensor_extent(band), opr_tensor_extent(values));
    opreg_sparse result = *banded;
    if (!stays)
        OPREG_TRY(copy_bands(banded, bands + (bands - had) * had / 2, &result));
    set_band_count(&result, bands);
    write_band(&result, place, offset, band);
    if (!stays)
        opreg_sparse_release(banded);
    *banded = result;
    return OPREG_OK;
}

opreg_status opreg_banded_insert(opreg_sparse *banded, int64_t offset, const opreg_tensor *band) {
    OPR_REQUIRE(banded);
    OPR_REQUIRE(band);
    const opreg_status status = insert(banded, offset, band);
    return status == OPREG_OK ? OPREG_OK : opr_blame(status, "cannot insert the band: ");
}
