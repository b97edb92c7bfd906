/* Where an address takes several instructions to build (adrp and add, auipc and ld), only
 * following the registers tells which variable the last one touches. A value is known at an
 * instruction if every path to it agrees. */
#pragma once

#include "arch/backend.h"

enum { TRACKED_REGISTERS = 32 };

enum known_kind { KNOWN_NOTHING, KNOWN_NUMBER, KNOWN_PAGE, KNOWN_ADDRESS };

struct known_value {
    uint64_t value;
    uint32_t origin; /* the index of the instruction that began it */
    enum known_kind kind;
};

struct known_registers {
    struct known_value registers[TRACKED_REGISTERS];
    struct register_walk *walk;
};

void known_set(struct known_registers *known, unsigned number, enum known_kind kind,
               uint64_t value);
/* MASK has a bit for each register. */
void known_forget(struct known_registers *known, uint32_t mask);
/* If register BASE holds a page or an address, makes BASE + OFFSET the present instruction's
 * target, and stores it in *SUM unless that is NULL. */
bool known_refer(struct known_registers *known, unsigned base, uint64_t offset,
                 enum target_role role, uint64_t *sum);
/* Reads a four-byte literal that lies within the function. */
bool known_read_literal(const struct known_registers *known, uint64_t address, uint64_t *value);

void follow_registers(const struct arch_instructions *backend, bool big_endian,
                      const struct code *pieces, size_t count, struct disassembly *disassembly);
