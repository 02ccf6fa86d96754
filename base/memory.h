// How much memory the process can have, and large blocks of it.
#ifndef OPREG_BASE_MEMORY_H
#define OPREG_BASE_MEMORY_H

#include <stddef.h>

enum { OPR_ALIGNMENT = 64 };

/// As malloc, but aligned, and in huge pages where it is large.
void *opr_allocate_aligned(size_t bytes);

/// The machine's bytes, or its container's if those are fewer. It reads files, so ask only before a large
/// allocation.
double opr_usable_memory(void);

#endif
