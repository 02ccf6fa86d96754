// Where a user's own files are, by the XDG rules. Each function fails where the user has no such place.
#ifndef OPREG_BASE_PLACES_H
#define OPREG_BASE_PLACES_H

#include <limits.h>
#include <stdbool.h>

bool opr_usual_settings(char path[PATH_MAX]);
bool opr_usual_plugins(char path[PATH_MAX]);

#endif
