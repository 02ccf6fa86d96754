// The three kinds of project. Each function adds all the files of one, for names that have been checked.
#ifndef OPREG_NEW_KINDS_H
#define OPREG_NEW_KINDS_H

#include "project.h"

/// The key that a new kernel holds, and its place there.
typedef struct new_key {
    const opreg_schema *schema;
    const char *device;
    opreg_dtype dtype;
    int32_t priority;
} new_key;

void new_device(new_project *project, const char *name);
void new_kernel(new_project *project, const char *name, const new_key *key);
/// `like` may be NULL.
void new_operation(new_project *project, const char *op, const opreg_schema *like);

#endif
