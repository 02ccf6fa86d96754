// Reads a shared library's headers, without running any of it.
#ifndef OPREG_REGISTRY_ELF_FILE_H
#define OPREG_REGISTRY_ELF_FILE_H

#include "registry/error.h"

typedef struct opr_elf {
    const char *bytes;
    uint64_t size;
    uint64_t dynamic, dynamic_size, texts; ///< Places in the file: the dynamic section, and its strings.
    const char *remedy;                    ///< After a failure, what to do about it.
} opr_elf;

/// Maps the open file, and checks that it is a whole shared library for this machine. Fails with
/// OPREG_INCOMPATIBLE only for one of another machine. Close it whatever the outcome.
opreg_status opr_elf_open(int file, int64_t size, opr_elf *elf);
void opr_elf_close(opr_elf *elf);

/// The checks of opr_elf_open, for an image that has its `bytes` and `size`.
opreg_status opr_elf_check(opr_elf *elf);

/// The text of the dynamic section's entry `tag`, such as DT_NEEDED, counted from 0. NULL past the last.
const char *opr_elf_text(const opr_elf *elf, int64_t tag, int64_t index);
/// The name of a function that the library defines, exported or not, which contains `part`. NULL for none.
const char *opr_elf_function(const opr_elf *elf, const char *part);

#endif
