// Says why the dynamic linker refused a library or found no entry in it, and what to do.
#include "registry/plugins/loader.h"

#include <fnmatch.h>
#include <sys/statvfs.h>

static const char *symbol_remedy(const char *symbol) {
    static const char cxx[] = "link it with c++ in place of cc";
    static const struct {
        const char *pattern, *remedy;
    } kinds[] = {
        {"opreg_declare_*", "compile the C file that opreg-declc wrote into it"},
        {"opreg_*_rule_*", "define that shape rule in it, as the header that opreg-declc wrote declares it"},
        {"opreg_*",
         "a plugin does not link libopreg: call what its headers define, and its host's functions"},
        {"_ZS*", cxx},
        {"_ZNS*", cxx},
        {"_ZNKS*", cxx},
        {"_Z[nd][awl]*", cxx},
        {"_ZT[IV]S*", cxx},
        {"_ZTVN10__cxxabi*", cxx},
        {"__cxa_*", cxx},
        {"__gxx_*", cxx},
        {"GOMP_*", "link it with -fopenmp"},
        {"omp_*", "link it with -fopenmp"},
        {"__[atm]san_*", "build it without -fsanitize, or the program with it"},
        {"__ubsan_*", "build it without -fsanitize, or the program with it"},
    };
    for (int64_t i = 0; i < OPREG_COUNT(kinds); i++)
        if (fnmatch(kinds[i].pattern, symbol, 0) == 0)
            return kinds[i].remedy;
    return "link it with the source or library that defines the symbol, and with -Wl,--no-undefined to find "
           "any others";
}

static bool forbids_execution(const char *path) {
    struct statvfs mount;
    return statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOEXEC);
}

/// The texts are glibc's. Any other, a translated one among them, is passed on as it is.
opreg_status opr_linking_refuse(opreg_plugin *plugin, const char *error) {
    static const char undefined[] = "undefined symbol: ";
    size_t length = strlen(plugin->path);
    if (strncmp(error, plugin->path, length) == 0 && strncmp(error + length, ": ", 2) == 0)
        error += length + 2;
    const char *absent = strstr(error, ": cannot open shared object file: No such file");
    if (absent) {
        opr_plugin_advise(plugin,
                          "install that library for this machine, or add its folder to LD_LIBRARY_PATH");
        return opr_fail(OPREG_INCOMPATIBLE, "it needs %.*s, which was not found", (int)(absent - error),
                        error);
    }
    if (strncmp(error, undefined, sizeof undefined - 1) == 0)
        opr_plugin_advise(plugin, "%s", symbol_remedy(error + sizeof undefined - 1));
    else if (strstr(error, undefined))
        opr_plugin_advise(
            plugin,
            "install a version of that library which is whole, or link the plugin with what it lacks");
    else if (strstr(error, ": version `"))
        opr_plugin_advise(plugin,
                          "install a newer version of that library, or rebuild the plugin on this system");
    else if (strstr(error, "wrong ELF class"))
        opr_plugin_advise(plugin, "install that library for this machine");
    else if (forbids_execution(plugin->path))
        opr_plugin_advise(plugin, "its file system is mounted noexec, so move it to another");
    else
        opr_plugin_advise(plugin, "see what it needs with ldd, or rebuild it on this system");
    return opr_fail(OPREG_INCOMPATIBLE, "%s", error);
}

opreg_status opr_linking_refuse_entry(opreg_plugin *plugin, const opr_elf *elf) {
    const char *like = opr_elf_function(elf, OPR_ENTRY);
    if (!like) {
        opr_plugin_advise(
            plugin,
            "define and export one with OPREG_PLUGIN, or if it is no plugin, move it out of this folder");
        return opr_fail(OPREG_INCOMPATIBLE, "it exports no " OPR_ENTRY);
    }
    if (strcmp(like, OPR_ENTRY) == 0) {
        opr_plugin_advise(plugin,
                          "define it with OPREG_PLUGIN, and let any version script list it as global");
        return opr_fail(OPREG_INCOMPATIBLE, "it exports no " OPR_ENTRY ": it has one, but hidden");
    }
    if (strncmp(like, "_Z", 2) == 0) {
        opr_plugin_advise(plugin, "define it with OPREG_PLUGIN, which makes it extern \"C\"");
        return opr_fail(OPREG_INCOMPATIBLE, "it exports no " OPR_ENTRY ": C++ mangled the name to %s", like);
    }
    opr_plugin_advise(plugin, "rebuild it without OPREG_STATIC_PLUGIN");
    return opr_fail(OPREG_INCOMPATIBLE, "it exports no " OPR_ENTRY ": it has %s, for static linking", like);
}
