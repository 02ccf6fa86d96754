// Finds a user's own files. A set-uid program has none.
#include "base/places.h"

#include <stdio.h>
#include <stdlib.h>

static bool under(const char *variable, const char *in_home, const char *tail, char path[PATH_MAX]) {
    const char *base = secure_getenv(variable), *home = secure_getenv("HOME");
    if (base && *base == '/')
        return snprintf(path, PATH_MAX, "%s/%s", base, tail) < PATH_MAX;
    return home && *home == '/' && snprintf(path, PATH_MAX, "%s/%s/%s", home, in_home, tail) < PATH_MAX;
}

bool opr_usual_settings(char path[PATH_MAX]) {
    return under("XDG_CONFIG_HOME", ".config", "opreg/settings.json", path);
}

bool opr_usual_plugins(char path[PATH_MAX]) {
    return under("XDG_DATA_HOME", ".local/share", "opreg/plugins", path);
}
