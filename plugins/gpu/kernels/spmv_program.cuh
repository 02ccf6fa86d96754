// One program of spmv, in a namespace of its own. The build writes the list of its files, from their tags.
namespace JOINED(ENTRY_NAME, _program) {
#include "merge_spmv_files.h"
}
using JOINED(ENTRY_NAME, _program)::ENTRY_NAME;

#undef ENTRY_NAME
#undef VARIANT
