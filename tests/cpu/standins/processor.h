// A processor in software, on which the provider `standin` runs the cpu plugin's products of half types.
#ifndef TESTS_CPU_STANDINS_PROCESSOR_H
#define TESTS_CPU_STANDINS_PROCESSOR_H

#include <opreg/plugin.h>

typedef enum standin_extension { STANDIN_AMX, STANDIN_AVX512_BF16, STANDIN_NEITHER } standin_extension;

/// What it has. The kernels ask once in a process.
extern standin_extension standin_has;
/// The instructions of that extension that have multiplied.
extern _Atomic int64_t standin_multiplications;
/// Whether this thread's tiles are configured.
bool standin_holds_tiles(void);

OPREG_API opreg_plugin_entry_function opreg_plugin_entry_standin;

#endif
