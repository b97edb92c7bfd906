/* The fields that print what a sample holds, with no address to look up. */
#pragma once

#include "script/fields/sample_line.h"

field_appender append_trace, append_data_source, append_weight, append_instruction_latency,
    append_retire_latency, append_cgroup, append_interrupt_registers, append_user_registers,
    append_bpf_output, append_physical_address, append_data_page_size, append_code_page_size;

/* "   AX:0x1    BX:0x2 ". */
void describe_registers(const struct arch *arch, const struct sample_regs *registers,
                        struct text *out);
