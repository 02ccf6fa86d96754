// The check of a library's headers, and all that the loader reads of a file that passes it.
#include "fuzz.h"

#include "registry/plugins/elf_file.h"

#include <elf.h>

static void check_text(const opr_elf *elf, const char *text) {
    insist(!text || (text >= elf->bytes && text + strlen(text) < elf->bytes + elf->size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    opr_elf elf = {.bytes = (const char *)data, .size = size};
    if (opr_elf_check(&elf) != OPREG_OK) {
        insist(elf.remedy && *opreg_last_error());
        return 0;
    }
    const char *name;
    for (int64_t i = 0; (name = opr_elf_text(&elf, DT_NEEDED, i)); i++)
        check_text(&elf, name);
    check_text(&elf, opr_elf_text(&elf, DT_RUNPATH, 0));
    check_text(&elf, opr_elf_text(&elf, DT_RPATH, 0));
    check_text(&elf, opr_elf_function(&elf, "opreg_plugin_entry"));
    return 0;
}
