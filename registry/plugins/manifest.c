// Checks a plugin's manifest before its library is opened. docs/plugins.md has the format.
#include "registry/plugins/loader.h"

#ifdef OPREG_CJSON
#include "base/spelling.h"
#include "registry/settings/document.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NEWEST_VERSION = 1 };

#ifdef __x86_64__
#define X86(name) __builtin_cpu_supports(name)
#else
#define X86(name) false
#endif
#ifdef __aarch64__
#define ARM(word, bit) (getauxval(word) >> (bit)&1)
#else
#define ARM(word, bit) false
#endif

static opreg_status check_feature(opreg_plugin *plugin, const char *name) {
    // The bits for Arm are those of Linux's asm/hwcap.h.
    const struct {
        const char *name;
        bool present;
    } features[] = {
        {"sse2", X86("sse2")},
        {"sse3", X86("sse3")},
        {"ssse3", X86("ssse3")},
        {"sse4.1", X86("sse4.1")},
        {"sse4.2", X86("sse4.2")},
        {"popcnt", X86("popcnt")},
        {"avx", X86("avx")},
        {"avx2", X86("avx2")},
        {"fma", X86("fma")},
        {"bmi2", X86("bmi2")},
        {"avx512f", X86("avx512f")},
        {"avx512bw", X86("avx512bw")},
        {"avx512dq", X86("avx512dq")},
        {"avx512vl", X86("avx512vl")},
        {"avx512vnni", X86("avx512vnni")},
        {"avx512bf16", X86("avx512bf16")},
        {"neon", ARM(AT_HWCAP, 1)},
        {"dotprod", ARM(AT_HWCAP, 20)},
        {"sve", ARM(AT_HWCAP, 22)},
        {"sve2", ARM(AT_HWCAP2, 1)},
    };
    opr_nearest nearest = {.wanted = name};
    for (int64_t i = 0; i < OPREG_COUNT(features); i++) {
        opr_nearest_offer(&nearest, features[i].name);
        if (!opr_same_letters(name, features[i].name))
            continue;
        if (features[i].present)
            return OPREG_OK;
        opr_plugin_advise_or_disable(plugin, "use a build of it for this processor");
        return opr_fail(OPREG_INCOMPATIBLE, "it needs %s, which this processor lacks", name);
    }
    if (nearest.count == 0)
        opr_plugin_advise(plugin, "correct the manifest, or upgrade opreg");
    return opr_fail(OPREG_INCOMPATIBLE, "it needs the unknown CPU feature '%s'%s", name,
                    opr_nearest_hint(&nearest));
}

static opreg_status check_root(opreg_plugin *plugin, const cJSON *root) {
    static const char *const keys[] = {"version", "name", "abi", "cpu_features", NULL};
    const cJSON *name = opr_document_get(root, "name"), *features = opr_document_get(root, "cpu_features");
    int64_t abi;
    OPREG_TRY(opr_document_object(root, "the file", keys, false));
    OPREG_TRY(opr_document_text(name, "name"));
    OPREG_TRY(opr_document_blame(name, opr_plugin_set_name(plugin, name->valuestring)));
    plugin->manifest_name = plugin->name;
    OPREG_TRY(opr_document_integer(opr_document_get(root, "abi"), "abi", 1, INT32_MAX, &abi));
    OPREG_TRY(opr_plugin_check_abi(plugin, abi));
    if (!features)
        return OPREG_OK;
    OPREG_TRY(opr_document_texts(features, "cpu_features"));
    for (const cJSON *feature = features->child; feature; feature = feature->next)
        OPREG_TRY(opr_document_blame(feature, check_feature(plugin, feature->valuestring)));
    return OPREG_OK;
}

enum { PATH_BYTES = PATH_MAX + sizeof ".json" };

/// Writes the path of the manifest beside `library`. False if there is none; a broken link counts as one.
static bool find_beside(const char *library, char path[PATH_BYTES]) {
    size_t length = strlen(library);
    if (length > 3 && strcmp(library + length - 3, ".so") == 0)
        length -= 3;
    snprintf(path, PATH_BYTES, "%.*s.json", (int)length, library);
    return lstat(path, &(struct stat){0}) == 0;
}

static opreg_status check_file(opreg_plugin *plugin, const char *path) {
    int file;
    int64_t size;
    OPREG_TRY(opr_access_open(plugin, path, &file, &size));
    close(file);
    cJSON *root;
    opreg_status status = opr_document_read(path, NEWEST_VERSION, &root);
    if (status == OPREG_INCOMPATIBLE)
        opr_plugin_advise(plugin, "upgrade opreg");
    if (status == OPREG_OK)
        status = check_root(plugin, root);
    cJSON_Delete(root);
    if (status != OPREG_OK && status != OPREG_OUT_OF_MEMORY && !plugin->remedy)
        opr_plugin_advise(plugin, "correct the manifest, or install the plugin again");
    return status;
}

opreg_status opr_manifest_check(opreg_plugin *plugin) {
    char path[PATH_BYTES], target[PATH_MAX];
    if (!find_beside(plugin->path, path) && !(realpath(plugin->path, target) && find_beside(target, path)))
        return OPREG_OK;
    opreg_status status = check_file(plugin, path);
    return status == OPREG_OK ? OPREG_OK : opr_blame(status, "manifest %s: ", path);
}
#else
opreg_status opr_manifest_check(opreg_plugin *plugin) {
    (void)plugin;
    return OPREG_OK;
}
#endif
