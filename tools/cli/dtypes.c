// Writes sets of dtypes, as declarations do and as JSON.
#include "inspect.h"

dtypes_text text_of_dtypes(opreg_dtypes dtypes) {
    static const struct {
        const char *name;
        opreg_dtypes dtypes;
    } sets[] = {
        {"all", OPREG_DTYPES_ALL},         {"numeric", OPREG_DTYPES_NUMERIC},
        {"integer", OPREG_DTYPES_INTEGER}, {"floating", OPREG_DTYPES_FLOATING},
        {"complex", OPREG_DTYPES_COMPLEX}, {"float8", OPREG_DTYPES_FLOAT8},
    };
    dtypes_text result = {"-"};
    size_t used = 0;
    for (dtypes &= OPREG_DTYPES_ALL; dtypes;) {
        opreg_dtypes taken = dtypes & (0 - dtypes);
        const char *name = opreg_dtype_name(__builtin_ctzll(taken));
        for (int64_t i = 0; i < OPREG_COUNT(sets); i++) {
            if ((sets[i].dtypes & taken) && !(sets[i].dtypes & ~dtypes)) {
                name = sets[i].name;
                taken = sets[i].dtypes;
                break;
            }
        }
        used +=
            (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%s", used ? " " : "", name);
        dtypes &= ~taken;
    }
    return result;
}

void write_dtypes(opr_json *json, const char *key, opreg_dtypes dtypes) {
    opr_json_open(json, key, '[');
    for (opreg_dtype dtype = 1; dtype < OPREG_DTYPE_END; dtype++)
        if (opreg_dtype_in(dtype, dtypes))
            opr_json_text(json, NULL, opreg_dtype_name(dtype));
    opr_json_close(json, ']');
}
