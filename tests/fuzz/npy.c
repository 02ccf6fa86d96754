// .npy files: each is refused with its name, or gives a tensor that can be written and reads back the same.
#include "fuzz.h"

#include "tools/formats/npy.h"

#include <opreg/files.h>
#include <opreg/kit/element.h>

static bool same_numbers(double a, double b) {
    return a == b || (a != a && b != b);
}

static void check_copy(const opreg_tensor *tensor) {
    char *bytes;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    insist(opr_npy_write(out, tensor, &(opr_problem){0}) && fclose(out) == 0);
    opreg_tensor copy;
    insist(opreg_npy_read(file_of((uint8_t *)bytes, size), &copy, NULL) == OPREG_OK);
    insist(copy.rank == tensor->rank &&
           memcmp(copy.shape, tensor->shape, (size_t)copy.rank * sizeof(int64_t)) == 0);
    for (int64_t i = 0; i < opreg_tensor_count(tensor); i++) {
        const opreg_scalar a = opreg_tensor_get(tensor, i), b = opreg_tensor_get(&copy, i);
        insist(same_numbers(a.real, b.real) && same_numbers(a.imag, b.imag));
    }
    opreg_tensor_release(&copy);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = file_of(data, size);
    opreg_tensor tensor;
    opreg_reason reason;
    if (opreg_npy_read(path, &tensor, &reason) != OPREG_OK)
        insist(strstr(reason.text, path) && !tensor.storage);
    else if (opreg_tensor_count(&tensor) < 10000)
        check_copy(&tensor);
    opreg_tensor_release(&tensor);
    return 0;
}
