/* One object's unwind tables: .eh_frame, then .debug_frame, then .ARM.exidx. They are found on
 * first use, belong to the object and serve any thread. */
#pragma once

#include "symbols/cfi/exidx.h"
#include "symbols/objects/object_elf.h"

#include <pthread.h>

struct address_range {
    uint64_t start, size;
};

struct unwind_tables {
    struct object *object;
    const struct arch *arch; /* NULL without a file that we can unwind */
    uint64_t entry_point;
    struct address_range frameless[6]; /* code that has made no frame, and may have no rules */
    struct cfi_table eh_frame;
    struct exidx_table exidx;
    /* Private. */
    struct elf_handle binary, debug;
    struct cfi_table debug_frame;
    atomic_bool debug_frame_sought;
    pthread_mutex_t lock;
};

struct unwind_tables *unwind_tables_of(struct object *object);

enum rule_search {
    RULE_FOUND,
    RULE_OUTERMOST, /* the program's entry point, which has no caller */
    RULE_ABSENT,
    RULE_NO_BINARY,
};

/* The rule for the frame at file OFFSET. Where the tables are silent it knows signal trampolines
 * and PLT stubs. */
enum rule_search unwind_tables_rule(struct unwind_tables *tables, uint64_t offset, bool is_return,
                                    struct unwind_rule *rule);
