// What all the registries of a process share: two locks, and what a fork does to every lock.
#ifndef OPREG_REGISTRY_PROCESS_H
#define OPREG_REGISTRY_PROCESS_H

#include <opreg/opreg.h>

/// In the order that they may be taken. A registry's own lock comes after both.
typedef enum opr_process_lock {
    OPR_STARTING, ///< Held while the global registry starts.
    OPR_SHARING,  ///< Held briefly, for any other state of the process.
} opr_process_lock;

void opr_process_take(opr_process_lock which);
void opr_process_drop(opr_process_lock which);

/// A fork waits for the changes of the registries that are added, so that its child inherits none half made.
void opr_process_add(opreg_registry *registry);
void opr_process_remove(const opreg_registry *registry);

/// 1 in the first process, and one more in each child than in its parent.
uint32_t opr_process_generation(void);

#endif
