/* -D, for the commands that then print nothing else of their own. */
#pragma once

#include "cli/settings.h"

#define DUMP_OPTION(type, field)                                                                   \
    {                                                                                              \
        "dump-raw-trace", 'D', NULL, "print every record with its offset and bytes, and no more",  \
            OPTION_FIELD(option_bool, type, field), .is_unsaid = true                              \
    }

/* Prints the records of each input, and how many there were. Returns the exit status. */
int dump_inputs(struct settings *settings);
