// Reads the JSON files that people write: settings and manifests. Only builds with cJSON have this.
//
// Messages have no file name: the caller puts it before them. `where` names a value, as in "kernels[2].op".
#ifndef OPREG_REGISTRY_DOCUMENT_H
#define OPREG_REGISTRY_DOCUMENT_H

#include "registry/error.h"

#include <cjson/cJSON.h>

/// Parses a file whose root is an object with a "version" from 1 to `newest`. The caller deletes `root`.
opreg_status opr_document_read(const char *path, int64_t newest, cJSON **root);

/// Checks that `value` is an object without a repeated key. With `known`, which ends in NULL, another key is
/// an error: always if `strict`, and otherwise where it looks like a misspelling.
opreg_status opr_document_object(const cJSON *value, const char *where, const char *const *known,
                                 bool strict);
/// Checks that `value` is an array of texts that are not empty.
opreg_status opr_document_texts(const cJSON *value, const char *where);
opreg_status opr_document_text(const cJSON *value, const char *where);
opreg_status opr_document_integer(const cJSON *value, const char *where, int64_t least, int64_t most,
                                  int64_t *number);
/// Says that `value` is not `wanted`, such as "an array".
opreg_status opr_document_refuse(const cJSON *value, const char *where, const char *wanted);
/// Puts the line of `value` before the message of a failure. The functions above do that themselves.
opreg_status opr_document_blame(const cJSON *value, opreg_status status);

static inline const cJSON *opr_document_get(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

#endif
