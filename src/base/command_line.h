/* Writes a command line that a shell reads back as it was meant. */
#pragma once

#include "base/text.h"

/* Appends WORD, quoted if need be. */
void command_add_word(struct text *command, const char *word);
/* Appends " --FLAG" or " --FLAG=VALUE". */
void command_add_flag(struct text *command, const char *flag, const char *value);
