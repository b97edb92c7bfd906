/* The fields that read a program: its instructions, and their source. */
#pragma once

#include "script/fields/sample_line.h"

field_appender append_instruction_length, append_instruction, append_disassembly,
    append_branch_code;
/* The line of source at PLACE, unless it was the thread's last one. */
void append_source_code(const struct sample_line *line, const struct place *place);
