// How much memory the process can have.
#ifndef OPREG_BASE_MEMORY_H
#define OPREG_BASE_MEMORY_H

/// The machine's bytes, or its container's if those are fewer. It reads files, so ask only before a large
/// allocation.
double opr_usable_memory(void);

#endif
