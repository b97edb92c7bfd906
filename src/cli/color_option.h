/* --stdio-color, for the commands whose text has shares in it. */
#pragma once

#include "base/options.h"

extern const char *const color_choices[];
option_parser option_colors; /* bool */

#define COLOR_OPTION(type, field)                                                                  \
    {                                                                                              \
        "stdio-color", 0, "WHEN", "colour the large shares in text",                               \
            OPTION_FIELD(option_colors, type, field), .implied = "always", .detached = true,       \
                                                      .values = color_choices                      \
    }
