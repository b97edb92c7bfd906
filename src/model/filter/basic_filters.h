/* The predicates of the filters by thread, code, CPU and time. */
#pragma once

#include "model/filter/filter_class.h"

bool has_command(const void *names, const struct thread_facts *thread);
bool has_pid(const void *numbers, const struct thread_facts *thread);
bool has_tid(const void *numbers, const struct thread_facts *thread);
bool has_label(const void *names, const struct thread_facts *thread);

bool is_in_function(const void *names, const struct code_facts *code);
bool is_in_object(const void *names, const struct code_facts *code);
bool is_in_kernel(const void *value, const struct code_facts *code);
bool has_name(const void *value, const struct code_facts *code);

bool is_listed_cpu(const void *numbers, uint32_t cpu);

extern const struct filter_syntax time_syntax;
bool is_in_time(const void *times, const struct sample_facts *sample);
void cut_to_time(const void *times, struct wait_cut *cut);
void mask_by_time(const void *value, const uint64_t *times, size_t count, uint8_t *kept);
