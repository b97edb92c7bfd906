/* The parts of the manual page and of the completions that come from the program's tables. Each
 * function prints what takes the place of one line of a template. */
#pragma once

void manual_title(void);
void manual_commands(void);
void manual_shared_options(void);
void manual_keys(void);
void manual_sort_keys(void);
void manual_perf_settings(void);

void bash_commands(void);
void bash_options(void);
void zsh_commands(void);
void zsh_options(void);
