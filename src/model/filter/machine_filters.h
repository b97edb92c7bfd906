/* Filters by what held on the machine when a sample was taken: how many threads ran, which marking
 * event came last, and on which socket. */
#pragma once

#include "model/filter/filter_class.h"

extern const struct filter_syntax parallelism_syntax, switch_syntax, socket_syntax;

/* These take a value of either of the first two. */
bool is_in_steps(const void *value, const struct sample_facts *sample);
void cut_to_steps(const void *value, struct wait_cut *cut);
bool is_on_socket(const void *value, const struct sample_facts *sample);

bool input_has_switches(const char *text, const struct input *input, struct error *error);
bool input_has_event(const char *name, const struct input *input, struct error *error);
bool input_has_sockets(const char *text, const struct input *input, struct error *error);
