/* What must hold however the process was started and however it ends: signals run the cleanups, and
 * the standard descriptors are never a file of ours. */
#pragma once

#include <stdbool.h>

void process_prepare(void);

/* When the reader of standard output leaves, we normally end at once, with success. A command that
 * owes more than its text, such as a file or a verdict, calls this to carry on instead. */
void process_outlive_reader(void);
/* The same for a command that writes PATH, unless that is standard output by another name. */
void process_owes_file(const char *path);

/* Flushes standard output. False, with a message, if that lost text which somebody wanted. */
bool process_finish_output(void);
