/* The fields that only samples from a hardware trace have. */
#pragma once

#include "script/fields/sample_line.h"

field_appender append_flags, append_synth, append_ipc;

/* A branch's IP_FLAG_ bits in words, such as "call" or "tr end  syscall"; and as letters. */
void describe_branch_flags(uint32_t flags, struct text *out);
void spell_branch_flags(uint32_t flags, struct text *out);
