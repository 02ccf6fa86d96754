// The plugin that declares the built-in operations.
#include "ops_rules.h"

OPREG_PLUGIN(operations, opreg_declare_ops)
