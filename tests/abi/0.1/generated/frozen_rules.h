// For the plugin that declares these operations. Written by opreg-declc.
#ifndef OPREG_RULES_frozen_H
#define OPREG_RULES_frozen_H

#include <opreg/kit/shape.h>

/// Declares the operations. The plugin's entry calls it.
OPREG_EXTERN opreg_status opreg_declare_frozen(const opreg_host *host, opreg_plugin *plugin);

#endif
