// Checks a library's headers against its length, since dlopen dies of SIGBUS on a truncated one.
#include "registry/plugins/loader.h"

#include <link.h>
#include <unistd.h>

/// The linker's name for the header of the file that holds this code.
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static const char *machine_name(int machine) {
    switch (machine) {
    case EM_X86_64:
        return "x86-64";
    case EM_AARCH64:
        return "aarch64";
    case EM_386:
        return "32-bit x86";
    case EM_RISCV:
        return "RISC-V";
    default:
        return "another processor";
    }
}

static opreg_status check_within(uint64_t offset, uint64_t length, int64_t size) {
    if (offset <= (uint64_t)size && length <= (uint64_t)size - offset)
        return OPREG_OK;
    return opr_fail(OPREG_BAD_FILE,
                    "it is truncated: it has %" PRId64 " bytes, and its headers call for at least %" PRIu64,
                    size, offset + length);
}

opreg_status opr_elf_check(int file, int64_t size) {
    ElfW(Ehdr) header = {0};
    if (size == 0)
        return opr_fail(OPREG_BAD_FILE, "it is empty");
    if (pread(file, &header, sizeof header, 0) < SELFMAG || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return opr_fail(OPREG_BAD_FILE, "it is not a shared library: it has no ELF header");
    OPREG_TRY(check_within(0, sizeof header, size));
    if (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
        header.e_ident[EI_DATA] != __ehdr_start.e_ident[EI_DATA] ||
        header.e_machine != __ehdr_start.e_machine)
        return opr_fail(OPREG_INCOMPATIBLE, "it was built for %s, and this program for %s",
                        machine_name(header.e_machine), machine_name(__ehdr_start.e_machine));
    if (header.e_type != ET_DYN || header.e_phentsize != sizeof(ElfW(Phdr)))
        return opr_fail(OPREG_BAD_FILE, "it is not a shared library; link it with -shared");
    OPREG_TRY(check_within(header.e_phoff, header.e_phnum * sizeof(ElfW(Phdr)), size));
    ElfW(Phdr) segments[16];
    for (size_t done = 0; done < header.e_phnum;) {
        ssize_t bytes =
            pread(file, segments, sizeof segments, (off_t)(header.e_phoff + done * sizeof *segments));
        if (bytes < (ssize_t)sizeof *segments)
            return opr_fail(OPREG_BAD_FILE, "cannot read its headers");
        for (size_t i = 0; i < (size_t)bytes / sizeof *segments && done < header.e_phnum; i++, done++)
            OPREG_TRY(check_within(segments[i].p_offset, segments[i].p_filesz, size));
    }
    return OPREG_OK;
}
