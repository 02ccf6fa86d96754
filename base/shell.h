// Writes text into commands that a user is to paste.
#ifndef OPREG_BASE_SHELL_H
#define OPREG_BASE_SHELL_H

#include "base/arena.h"

/// `text` as one word of the shell. It is `text` itself where that needs no quotes, or memory runs out.
const char *opr_shell_word(opr_arena *arena, const char *text);

#endif
