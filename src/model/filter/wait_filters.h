/* The syntaxes and predicates of the filters that ask about waiting. */
#pragma once

#include "model/filter/filters.h"
#include "model/waiting/windows.h"

extern const struct filter_syntax state_syntax, span_syntax, length_syntax, origin_syntax;
extern const struct filter_subject span_subject;

/* The lengths that --slower-than and --no-slower-than allow. */
struct call_choice filters_call_choice(const struct filters *filters);

bool is_in_state(const void *states, const struct thread_facts *thread);
bool is_not_idle(const void *value, const struct thread_facts *thread);
bool is_in_calls(const void *calls, const struct sample_facts *sample);
bool is_any_sample(const void *value, const struct sample_facts *sample);
void cut_to_calls(const void *value, struct wait_cut *cut);
void cut_to_thread(const void *windows, struct wait_cut *cut);
/* Whether some input has the thread that --path-of names. */
bool origin_was_recorded(const struct profile *profile, const char *text);
