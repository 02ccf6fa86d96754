// Reads text files whole, and writes files by rename so that a failure leaves the old one.
#ifndef OPREG_BASE_FILE_H
#define OPREG_BASE_FILE_H

#include <stdio.h>

/// Reads a UTF-8 file of up to 16 MiB, less its byte-order mark, into `text`, which the caller frees.
/// Returns NULL, or the reason why not.
const char *opr_read_text(const char *path, char **text);

/// A file being written under a temporary name. A device or a pipe is written directly.
typedef struct opr_output {
    FILE *stream;
    char *path, *temporary;
} opr_output;

// These return 0 or an errno value, and abandon the output when they fail.

int opr_output_open(opr_output *output, const char *path);
/// Makes the bytes durable and closes the stream. With several files, finish all before committing any.
int opr_output_finish(opr_output *output);
/// Finishes the output if need be, and puts it in place.
int opr_output_commit(opr_output *output);
/// Harmless on an output that is zeroed, committed or abandoned.
void opr_output_abandon(opr_output *output);

#endif
