/* The records that our agent for the JVM adds to a jitdump. They give compiled code its lines and
 * inlined methods, and make each method's bytecodes a piece of code that has lines too. */
#pragma once

#include "symbols/jit/jit_lines.h"

/* Bytecodes lie among data, so their addresses are marked to pass for generated code. */
#define BYTECODE_MARK (1ULL << 60)

struct jvm_method {
    const char *name, *file; /* in the dump; the second may be NULL */
    uint64_t address;        /* of its bytecodes, marked; 0 if unknown */
    uint32_t size;
    struct jit_line_span lines; /* by the index of a bytecode */
};

/* One that was inlined. */
struct jvm_call {
    uint32_t callee;
    bool is_last; /* the caller is the compiled method; otherwise the next call's callee */
    struct source_line site;
};

/* Zeroed is empty. */
struct jvm_methods {
    VEC(struct jvm_method) all;
    struct intern_table ids;
    VEC(struct jvm_call) calls;
};

/* Reads a JITDUMP_JVM_METHOD. NULL if it is damaged or repeats an id. */
const struct jvm_method *jvm_method_read(struct jvm_methods *methods, struct jit_lines *lines,
                                         struct cursor record);
/* Reads a JITDUMP_JVM_PLACES. */
struct jit_line_span jvm_places_read(struct jvm_methods *methods, struct jit_lines *lines,
                                     struct cursor record);
/* What was inlined at LINE, which may be NULL; the innermost first. Origins index `all`. */
size_t jvm_inlines_at(const struct jvm_methods *methods, const struct jit_line *line,
                      struct inline_frame frames[MAX_INLINE_DEPTH]);
struct definition jvm_definition(const struct jvm_methods *methods, const struct jit_lines *lines,
                                 uint32_t origin);
void jvm_methods_deinit(struct jvm_methods *methods);
