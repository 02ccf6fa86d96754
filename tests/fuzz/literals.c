// Literals, after a byte that picks a dtype and a kind of attribute: each is read as both, or has a reason.
#include "fuzz.h"

#include "tools/formats/literal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    char *text = text_of(data + 1, size - 1);
    opr_arena arena = {0};
    opr_problem problem = {0};
    opr_literal literal;
    opreg_tensor tensor = {0};
    if (opr_literal_read(text, &arena, &literal, &problem) &&
        opr_literal_to_tensor(&literal, 1 + *data % (OPREG_DTYPE_END - 1), &tensor, &problem))
        insist(opreg_tensor_count(&tensor) == literal.count);
    else
        insist(*problem.text);
    opreg_tensor_release(&tensor);

    const opreg_param param = {
        .name = "a", .type = "a type", .kind = OPREG_KIND_BOOL + *data % (OPREG_KIND_END - OPREG_KIND_BOOL)};
    opreg_value value;
    *problem.text = '\0';
    if (!opr_attribute_read(&param, text, &arena, &value, &problem))
        insist(*problem.text);
    else if (value.tag == OPREG_TAG_STRING_LIST)
        for (int64_t i = 0; i < value.as.list.count; i++)
            insist(strlen(((const char *const *)value.as.list.items)[i]) < size);
    opr_arena_free(&arena);
    free(text);
    return 0;
}
