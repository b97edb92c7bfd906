/* --help and --version, written from the tables of commands and options. */
#pragma once

#include "cli/command.h"

#include <stdio.h>

void help_print_command(const struct command *command, FILE *out);
void help_print_version(FILE *out);

/* Whether help lists ROW: it has words for it, and no earlier row has its name. */
bool help_lists(const struct option_set *set, const struct option_spec *row);
/* Whether ROW's --no- form is worth listing. */
bool help_negates(const struct option_spec *row);
/* Appends the way to type ROW, such as "-i, --input FILE". */
void help_append_flag(const struct option_set *set, const struct option_spec *row,
                      struct text *out);
