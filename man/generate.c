/* Usage: generate < TEMPLATE > FILE. Copies the template, filling in each line that is a marker. */
#include "generate.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *line;
    void (*print)(void);
} markers[] = {
    {"@TITLE@\n", manual_title},
    {"@COMMANDS@\n", manual_commands},
    {"@SHARED_OPTIONS@\n", manual_shared_options},
    {"@KEYS@\n", manual_keys},
    {"@SORT_KEYS@\n", manual_sort_keys},
    {"@PERF_SETTINGS@\n", manual_perf_settings},
    {"@BASH_COMMANDS@\n", bash_commands},
    {"@BASH_OPTIONS@\n", bash_options},
    {"@ZSH_COMMANDS@\n", zsh_commands},
    {"@ZSH_OPTIONS@\n", zsh_options},
};

int main(void)
{
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        size_t i = 0;
        while (i < ARRAY_SIZE(markers) && strcmp(line, markers[i].line))
            i++;
        if (i < ARRAY_SIZE(markers))
            markers[i].print();
        else
            fputs(line, stdout);
    }
    free(line);
    return fflush(stdout) || ferror(stdout);
}
