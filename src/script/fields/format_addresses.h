/* The fields that name addresses: the sampled one, its callers, its target and its branches. */
#pragma once

#include "script/fields/sample_line.h"

field_appender append_ip, append_addr, append_call_indent, append_branch_stack;

/* STYLE is of enum frame_style. */
const struct frame_text *append_address(const struct sample_line *line, uint64_t address,
                                        unsigned style);
