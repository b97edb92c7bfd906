/* One object's unwind tables: .eh_frame, then .debug_frame, then .ARM.exidx. They are found on
 * first use, belong to the object and serve any thread. */
#pragma once

#include "symbols/cfi/exidx.h"
#include "symbols/objects/object_elf.h"
#include "symbols/unwind/entrances.h"
#include "symbols/unwind/frame_from_code.h"
#include "symbols/unwind/function_edges.h"
#include "symbols/unwind/linkage.h"

#include <pthread.h>

struct address_range {
    uint64_t start, size;
};

struct unwind_tables {
    struct object_extension extension;
    struct object *object;
    const struct arch *arch; /* NULL without a file that we can unwind */
    uint64_t entry_point;
    bool is_program, is_go;
    bool is_fixed;                     /* it runs at the addresses that it was linked for */
    struct address_range frameless[6]; /* code that has made no frame, and may have no rules */
    struct cfi_table eh_frame;
    struct exidx_table exidx;
    /* Private. */
    struct elf_handle binary, debug;
    struct cfi_table debug_frame;
    atomic_bool debug_frame_sought;
    struct linkage linkage;
    struct address_range constant[4]; /* data that is not written once the file is loaded */
    struct edge_store edges;
    struct entrance_index entrances;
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
 * and PLT stubs, and reads the code. */
enum rule_search unwind_tables_rule(struct unwind_tables *tables, uint64_t offset, bool is_return,
                                    struct unwind_rule *rule);
/* Whether the function there has linked a frame into the chain that the kernel follows. */
enum frame_state unwind_tables_frame_state(struct unwind_tables *tables, uint64_t offset,
                                           bool is_return);
/* False if the function still has a frame at OFFSET, so that a jump from there is no tail call. */
bool unwind_tables_may_leave(struct unwind_tables *tables, uint64_t offset);

/* Of ELF addresses. These load no debug file. */
bool unwind_tables_starts_function(struct unwind_tables *tables, uint64_t address);
bool unwind_tables_is_constant(const struct unwind_tables *tables, uint64_t address);

/* As in linkage.h, for any thread. */
bool unwind_tables_export(struct unwind_tables *tables, const char *name, size_t length,
                          struct link_target *target);
bool unwind_tables_slot(struct unwind_tables *tables, uint64_t slot, struct link_target *target);
/* The same for any word of constant data, too. */
bool unwind_tables_constant(struct unwind_tables *tables, uint64_t address,
                            struct link_target *target);
