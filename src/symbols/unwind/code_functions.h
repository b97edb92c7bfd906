/* Functions as stretches of a file's machine code, and the call before a return address. Places
 * are file offsets. Any thread may ask, and nothing is kept. */
#pragma once

#include "arch/code_flow.h"
#include "symbols/objects/object.h"

struct code_function {
    struct object *object; /* NULL if there is no function */
    uint64_t start, end;
    const struct symbol *symbol; /* NULL if only the unwind tables bound it */
};

struct code_function code_function_at(struct object *object, uint64_t offset);

static inline bool same_code_function(const struct code_function *a, const struct code_function *b)
{
    return a->object == b->object && a->start == b->start;
}

/* Whether its name says that it holds the seldom run blocks of another function. */
bool is_cold_part(const struct code_function *function);

/* Reads up to SIZE bytes from OFFSET into BUFFER; they run at the ELF file's addresses. SYMBOL,
 * which may be NULL, tells Arm from Thumb. The code is empty if it cannot be had or decoded. */
struct machine_code read_machine_code(struct object *object, const struct symbol *symbol,
                                      uint64_t offset, uint8_t *buffer, size_t size);

/* From the least known to the most. */
enum call_kind {
    CALL_UNREADABLE, /* there is no code to tell by */
    CALL_ABSENT,     /* so this is no return address */
    CALL_INDIRECT,
    CALL_DIRECT,
    CALL_BY_SLOT,
};

struct call_site {
    enum call_kind kind;
    uint64_t target; /* the start of the function called; the ELF address of the slot; or else the
                        return address */
};

/* The call that ends at OFFSET. */
struct call_site call_site_before(struct object *object, uint64_t offset);
