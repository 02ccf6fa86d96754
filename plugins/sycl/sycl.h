// What the C files of the sycl plugin share.
#ifndef OPREG_PLUGIN_SYCL_H
#define OPREG_PLUGIN_SYCL_H

#include "runtime.h"
#include "sycl_portable.h"

extern const opreg_backend sycl_backend;

opreg_plugin_entry_function sycl_add_statistics;

#endif
