#include "cli/color_option.h"

#include <unistd.h>

enum { NEVER, ALWAYS, AUTOMATIC };

const char *const color_choices[] = {"never", "always", "auto", NULL};

bool option_colors(void *field, const char *value, struct error *error)
{
    int choice = option_pick(color_choices, value, error);
    *(bool *)field = choice == ALWAYS ||
                     (choice == AUTOMATIC && isatty(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: ""));
    return choice >= 0;
}
