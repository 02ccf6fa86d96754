// HIP, as a vendor of the shared GPU backend.
#ifndef OPREG_PLUGIN_HIP_VENDOR_H
#define OPREG_PLUGIN_HIP_VENDOR_H

#include "gpu.h"

extern gpu_vendor hip_vendor;

opreg_status hip_compile(const gpu_device *device, const char *source, void **image, int64_t *bytes,
                         opreg_sink *log);

#endif
