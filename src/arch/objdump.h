/* The disassembler of last resort: binutils' objdump, run on bytes that we hand it. It never sees
 * a file or a name from the recording. */
#pragma once

#include "arch/instruction.h"

struct objdump_request {
    const char *program, *machine;
    const char *options; /* for -M, or NULL */
    bool big_endian;
    const struct code *code;
    uint64_t start, stop; /* the addresses wanted */
    /* TEXT is "mnemonic operands", and may be changed. */
    void (*take)(void *context, uint64_t address, unsigned length, char *text);
    void *context;
};

/* Calls `take` for each instruction that objdump knows. */
bool objdump_run(const struct objdump_request *request, struct error *error);
