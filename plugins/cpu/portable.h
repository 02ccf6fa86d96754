// The kernels that the cpu plugin gets from kernels/.
#ifndef CPU_PORTABLE_H
#define CPU_PORTABLE_H

#include <opreg/plugin.h>

opreg_plugin_entry_function cpu_add_portable;

#endif
