// Checks a library's headers against its length, since dlopen dies of SIGBUS on a truncated one.
#include "registry/plugins/elf_file.h"

#include <byteswap.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>

/// The linker's name for the header of the file that holds this code.
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

#define refuse(elf, advice, status, ...) ((elf)->remedy = (advice), opr_fail(status, __VA_ARGS__))

static const char *const copy_again = "copy, install or build it again";
static const char *const link_shared = "link it with -shared -fPIC, or with opreg_add_plugin in CMake";
static const char *const build_here = "use a build of it for this machine";

static bool holds(const opr_elf *elf, uint64_t offset, uint64_t length) {
    return offset <= elf->size && length <= elf->size - offset;
}

/// Copies item `index` of the table at `offset`. False where the file ends first.
static bool read_item(const opr_elf *elf, uint64_t offset, uint64_t index, void *item, size_t size) {
    if (!holds(elf, offset, (index + 1) * size))
        return false;
    memcpy(item, elf->bytes + offset + index * size, size);
    return true;
}

static const char *text_at(const opr_elf *elf, uint64_t table, uint64_t offset) {
    bool whole =
        holds(elf, table, offset) && memchr(elf->bytes + table + offset, 0, elf->size - table - offset);
    return whole ? elf->bytes + table + offset : NULL;
}

static opreg_status check_within(opr_elf *elf, uint64_t offset, uint64_t length) {
    if (holds(elf, offset, length))
        return OPREG_OK;
    return refuse(elf, copy_again, OPREG_BAD_FILE,
                  "it is truncated: it has %" PRIu64 " bytes, and its headers call for at least %" PRIu64,
                  elf->size, offset + length);
}

static bool begins_with(const opr_elf *elf, const char *magic) {
    return holds(elf, 0, strlen(magic)) && memcmp(elf->bytes, magic, strlen(magic)) == 0;
}

static opreg_status refuse_other_format(opr_elf *elf) {
    static const char unpack[] = "unpack it, and use the library inside";
    static const struct {
        const char *magic, *kind, *remedy;
    } kinds[] = {
        {"!<arch>\ndebian", "a Debian package", "install it with dpkg -i, and remove this file"},
        {"!<arch>\n", "a static archive", NULL},
        {"!<thin>\n", "a static archive", NULL},
        {"BC\xc0\xde", "LLVM bitcode", NULL},
        {"MZ", "a file for Windows", "use a build of it for Linux"},
        {"\xcf\xfa\xed\xfe", "a file for macOS", "use a build of it for Linux"},
        {"\xca\xfe\xba\xbe", "a file for macOS", "use a build of it for Linux"},
        {"\x1f\x8b", "a gzip file", unpack},
        {"PK\x03\x04", "a zip file", unpack},
        {"\xfd\x37zXZ", "an xz file", unpack},
        {"\x28\xb5\x2f\xfd", "a zstd file", unpack},
        {"version https://git-lfs", "a pointer of Git LFS", "run git lfs pull in its repository"},
    };
    for (int64_t i = 0; i < OPREG_COUNT(kinds); i++)
        if (begins_with(elf, kinds[i].magic))
            return refuse(elf, kinds[i].remedy ? kinds[i].remedy : link_shared, OPREG_BAD_FILE,
                          "it is not a shared library, but %s", kinds[i].kind);
    return refuse(elf, "put the plugin's library in its place, or remove it", OPREG_BAD_FILE,
                  "it is not a shared library: it has no ELF header");
}

static const char *processor_name(int machine) {
    static const struct {
        int machine;
        const char *name;
    } names[] = {{EM_X86_64, "x86-64"}, {EM_AARCH64, "aarch64"},    {EM_386, "x86"},
                 {EM_ARM, "Arm"},       {EM_RISCV, "RISC-V"},       {EM_PPC64, "POWER"},
                 {EM_S390, "IBM Z"},    {EM_CUDA, "an NVIDIA GPU"}, {EM_AMDGPU, "an AMD GPU"}};
    for (int64_t i = 0; i < OPREG_COUNT(names); i++)
        if (names[i].machine == machine)
            return names[i].name;
    return "another processor";
}

/// The fields that this reads are in the same places in 32-bit headers.
static opreg_status check_machine(opr_elf *elf, const ElfW(Ehdr) * theirs) {
    const ElfW(Ehdr) *ours = &__ehdr_start;
    bool swapped = theirs->e_ident[EI_DATA] != ours->e_ident[EI_DATA];
    bool resized = theirs->e_ident[EI_CLASS] != ours->e_ident[EI_CLASS];
    if (!swapped && !resized && theirs->e_machine == ours->e_machine)
        return OPREG_OK;
    const char *width = theirs->e_ident[EI_CLASS] == ELFCLASS32 ? "32-bit " : "64-bit ";
    const char *order = theirs->e_ident[EI_DATA] == ELFDATA2MSB ? "big-endian " : "little-endian ";
    return refuse(elf, build_here, OPREG_INCOMPATIBLE, "it was built for %s%s%s, and this program for %s",
                  resized ? width : "", swapped ? order : "",
                  processor_name(swapped ? bswap_16(theirs->e_machine) : theirs->e_machine),
                  processor_name(ours->e_machine));
}

static bool find_entry(const opr_elf *elf, int64_t tag, int64_t index, uint64_t *value) {
    ElfW(Dyn) entry;
    for (uint64_t i = 0; i < elf->dynamic_size / sizeof entry; i++) {
        if (!read_item(elf, elf->dynamic, i, &entry, sizeof entry) || entry.d_tag == DT_NULL)
            break;
        if (entry.d_tag == tag && index-- == 0) {
            *value = entry.d_un.d_val;
            return true;
        }
    }
    return false;
}

static opreg_status check_segments(opr_elf *elf, const ElfW(Ehdr) * header) {
    ElfW(Phdr) segment;
    OPREG_TRY(check_within(elf, header->e_phoff, header->e_phnum * sizeof segment));
    for (uint64_t i = 0; i < header->e_phnum && read_item(elf, header->e_phoff, i, &segment, sizeof segment);
         i++) {
        if (segment.p_filesz > 0)
            OPREG_TRY(check_within(elf, segment.p_offset, segment.p_filesz));
        if (segment.p_type == PT_DYNAMIC)
            elf->dynamic = segment.p_offset, elf->dynamic_size = segment.p_filesz;
    }
    if (elf->dynamic_size == 0)
        return refuse(elf, "use the library that it describes", OPREG_BAD_FILE,
                      "it has no dynamic section, like a file of debugging symbols");
    // A download that set the file's length first, and then broke off, leaves zeros here.
    uint64_t address;
    if (!find_entry(elf, DT_STRTAB, 0, &address))
        return refuse(elf, copy_again, OPREG_BAD_FILE, "it is damaged: its dynamic section is blank");
    for (uint64_t i = 0; i < header->e_phnum && read_item(elf, header->e_phoff, i, &segment, sizeof segment);
         i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            elf->texts = segment.p_offset + (address - segment.p_vaddr);
    return OPREG_OK;
}

opreg_status opr_elf_check(opr_elf *elf) {
    ElfW(Ehdr) header = {0};
    if (!begins_with(elf, ELFMAG))
        return refuse_other_format(elf);
    if (!read_item(elf, 0, 0, &header, sizeof header))
        return check_within(elf, 0, sizeof header);
    OPREG_TRY(check_machine(elf, &header));
    if (header.e_type == ET_REL)
        return refuse(elf, link_shared, OPREG_BAD_FILE, "it is not a shared library, but an object file");
    if (header.e_type != ET_EXEC && (header.e_type != ET_DYN || header.e_phentsize != sizeof(ElfW(Phdr))))
        return refuse(elf, copy_again, OPREG_BAD_FILE, "it is damaged: its ELF header is not a library's");
    uint64_t flags = 0;
    if (header.e_type == ET_DYN)
        OPREG_TRY(check_segments(elf, &header));
    if (header.e_type == ET_EXEC || (find_entry(elf, DT_FLAGS_1, 0, &flags) && (flags & DF_1_PIE)))
        return refuse(elf, link_shared, OPREG_BAD_FILE, "it is not a shared library, but a program");
    return OPREG_OK;
}

opreg_status opr_elf_open(int file, int64_t size, opr_elf *elf) {
    *elf = (opr_elf){0};
    if (size == 0)
        return refuse(elf, copy_again, OPREG_BAD_FILE, "it is empty");
    void *bytes = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        return refuse(elf, "copy it to a local disk", OPREG_BAD_FILE, "cannot map it: %s", strerror(errno));
    *elf = (opr_elf){.bytes = bytes, .size = (uint64_t)size};
    return opr_elf_check(elf);
}

void opr_elf_close(opr_elf *elf) {
    if (elf->bytes)
        munmap((void *)elf->bytes, elf->size);
}

const char *opr_elf_text(const opr_elf *elf, int64_t tag, int64_t index) {
    uint64_t offset;
    return find_entry(elf, tag, index, &offset) ? text_at(elf, elf->texts, offset) : NULL;
}

static const char *find_function(const opr_elf *elf, const ElfW(Shdr) * symbols, uint64_t names,
                                 const char *part) {
    ElfW(Sym) symbol;
    for (uint64_t i = 0; i < symbols->sh_size / sizeof symbol &&
                         read_item(elf, symbols->sh_offset, i, &symbol, sizeof symbol);
         i++) {
        const char *name = text_at(elf, names, symbol.st_name);
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF && name &&
            strstr(name, part))
            return name;
    }
    return NULL;
}

const char *opr_elf_function(const opr_elf *elf, const char *part) {
    ElfW(Ehdr) header = {0};
    ElfW(Shdr) section, names;
    const char *found = NULL;
    read_item(elf, 0, 0, &header, sizeof header);
    for (uint64_t i = 0; !found && i < header.e_shnum; i++)
        if (read_item(elf, header.e_shoff, i, &section, sizeof section) &&
            (section.sh_type == SHT_DYNSYM || section.sh_type == SHT_SYMTAB) &&
            read_item(elf, header.e_shoff, section.sh_link, &names, sizeof names))
            found = find_function(elf, &section, names.sh_offset, part);
    return found;
}
